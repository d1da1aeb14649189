package io.flussnative.flink;

import org.apache.flink.annotation.Internal;
import org.apache.flink.annotation.PublicEvolving;

/** A read would fall back to stock code, which {@code scan.native.mode=require} forbids. */
@PublicEvolving
public final class NativeReadRequiredException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    /** Only the connector makes these. */
    @Internal
    public NativeReadRequiredException(String table, String reason) {
        super(
                "Cannot read "
                        + table
                        + " natively, as 'scan.native.mode' = 'require' demands: "
                        + reason);
    }
}
