package org.apache.fluss.flink.adapter;

import java.util.Collection;
import java.util.Map;
import org.apache.flink.annotation.Internal;
import org.apache.flink.util.MultipleParameterTool;

/** The arguments of the connector's commands. Flink 2 has moved their parser to another package. */
@Internal
public final class MultipleParameterToolAdapter {
    private final MultipleParameterTool parsed;

    private MultipleParameterToolAdapter(String[] arguments) {
        parsed = MultipleParameterTool.fromArgs(arguments);
    }

    public static MultipleParameterToolAdapter fromArgs(String[] arguments) {
        return new MultipleParameterToolAdapter(arguments);
    }

    public boolean has(String name) {
        return parsed.has(name);
    }

    public String get(String name) {
        return parsed.get(name);
    }

    public Collection<String> getMultiParameter(String name) {
        return parsed.getMultiParameter(name);
    }

    public Map<String, String> toMap() {
        return parsed.toMap();
    }
}
