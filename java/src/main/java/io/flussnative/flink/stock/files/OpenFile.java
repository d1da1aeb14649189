package io.flussnative.flink.stock.files;

import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import org.apache.flink.annotation.Internal;
import org.apache.flink.util.function.ThrowingConsumer;

/** A stream that can seek. Fluss, Paimon and Iceberg each have a class of their own for that. */
@Internal
public final class OpenFile implements Closeable {
    private final InputStream stream;
    private final ThrowingConsumer<Long, IOException> seek;
    private long position;

    public OpenFile(InputStream stream, ThrowingConsumer<Long, IOException> seek) {
        this.stream = stream;
        this.seek = seek;
    }

    public long position() {
        return position;
    }

    /** Returns how many bytes it has read, which is less than {@code length} only at the end. */
    public int read(long from, byte[] into, int length) throws IOException {
        if (from != position) {
            seek.accept(from);
        }
        int count = stream.readNBytes(into, 0, length);
        position = from + count;
        return count;
    }

    @Override
    public void close() throws IOException {
        stream.close();
    }
}
