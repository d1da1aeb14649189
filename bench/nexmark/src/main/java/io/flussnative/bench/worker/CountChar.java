package io.flussnative.bench.worker;

import org.apache.flink.table.functions.ScalarFunction;

/** The function of Nexmark's q14: how often a character is in a text. */
public final class CountChar extends ScalarFunction {
    private static final long serialVersionUID = 1L;

    public long eval(String text, String character) {
        return text == null ? 0 : text.chars().filter(it -> it == character.charAt(0)).count();
    }
}
