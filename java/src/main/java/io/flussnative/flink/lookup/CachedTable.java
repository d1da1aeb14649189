package io.flussnative.flink.lookup;

import io.flussnative.flink.jni.Activity;
import io.flussnative.flink.jni.CacheDescriptor;
import io.flussnative.flink.jni.NativeReader;
import io.flussnative.flink.jni.ReaderDescriptor;
import io.flussnative.flink.source.files.FileService;
import io.flussnative.flink.stock.files.FlussFiles;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.fluss.config.Configuration;

/** A native reader that keeps a table in memory, and the thread that looks after it. */
final class CachedTable implements AutoCloseable {
    private static final long REFRESH_MILLIS = 250;
    private static final long READINESS_MILLIS = 5;

    final NativeReader reader;
    private final FileService files;
    private final Consumer<String> onRefusal;
    private volatile Activity figures;
    private volatile boolean hasGivenUp;
    private boolean isClosed;

    /** {@code onRefusal} hears why the reader has given up for good, on the watching thread. */
    CachedTable(
            ReaderDescriptor scan,
            CacheDescriptor cache,
            Configuration client,
            Consumer<String> onRefusal) {
        this.onRefusal = onRefusal;
        reader = new NativeReader(scan, false);
        files =
                new FileService(
                        reader,
                        () -> new FlussFiles(client),
                        () -> {
                            throw new IllegalStateException("A cache reads no lake.");
                        });
        try {
            reader.startCache(cache);
            figures = reader.takeActivity();
            Thread watcher =
                    new Thread(this::watch, "Native cache for " + Thread.currentThread().getName());
            watcher.setDaemon(true);
            watcher.start();
        } catch (RuntimeException | Error e) {
            close();
            throw e;
        }
    }

    /**
     * Waits until the cache has all that was written before {@code sinceNanos}, or cannot get it.
     */
    NativeReader.Readiness awaitLoaded(long sinceNanos) throws InterruptedException {
        while (!hasGivenUp) {
            NativeReader.Readiness readiness =
                    reader.cacheReadiness(System.nanoTime() - sinceNanos);
            if (readiness != NativeReader.Readiness.LOADING) {
                refresh();
                return readiness;
            }
            Thread.sleep(READINESS_MILLIS);
        }
        return NativeReader.Readiness.LOADING;
    }

    Activity figures() {
        return figures;
    }

    private void watch() {
        while (refresh()) {
            reader.await(REFRESH_MILLIS);
        }
    }

    /** Returns false once the reader is closed. */
    private synchronized boolean refresh() {
        if (!isClosed) {
            Optional<String> refusal = reader.pollCache();
            figures = reader.takeActivity();
            if (figures.waitingFileRequests > 0) {
                files.start();
            }
            refusal.ifPresent(onRefusal);
            hasGivenUp |= refusal.isPresent();
        }
        return !isClosed;
    }

    @Override
    public void close() {
        synchronized (this) {
            isClosed = true;
        }
        reader.close();
        files.close();
    }
}
