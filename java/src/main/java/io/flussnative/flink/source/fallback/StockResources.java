package io.flussnative.flink.source.fallback;

import java.io.IOException;
import org.apache.flink.annotation.Internal;
import org.apache.flink.util.IOUtils;

/** Closes stock's objects, which declare any exception. */
@Internal
public final class StockResources {
    private StockResources() {}

    /** Skips nulls, and goes on after a failure. */
    public static void closeAll(AutoCloseable... resources) throws IOException {
        try {
            IOUtils.closeAll(resources);
        } catch (Exception e) {
            throw new IOException("Stock's reader failed to close.", e);
        }
    }
}
