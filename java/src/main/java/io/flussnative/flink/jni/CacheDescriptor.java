package io.flussnative.flink.jni;

import javax.annotation.Nullable;
import org.apache.flink.annotation.Internal;

/**
 * What a reader is to keep in memory. Rust's {@code CacheDescriptor} is the other end, and
 * documents the fields.
 */
@Internal
public final class CacheDescriptor {
    private final int[] output;
    private final int[] primaryKey;
    @Nullable private final int[] prefix;
    private final long memory;

    public CacheDescriptor(int[] output, int[] primaryKey, @Nullable int[] prefix, long memory) {
        this.output = output;
        this.primaryKey = primaryKey;
        this.prefix = prefix;
        this.memory = memory;
    }
}
