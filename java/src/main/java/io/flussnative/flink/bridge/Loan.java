package io.flussnative.flink.bridge;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** The right to read one exported batch, for one thread and until it is closed. */
final class Loan implements AutoCloseable {
    private final long handle;
    private boolean open = true;

    Loan(long handle) {
        this.handle = handle;
    }

    ByteBuffer view(long address, int length) {
        checkOpen();
        return Jni.view(address, length).order(ByteOrder.nativeOrder());
    }

    void checkOpen() {
        if (!open) {
            throw new IllegalStateException("The native batch has been released.");
        }
    }

    @Override
    public void close() {
        open = false;
        Jni.release(handle);
    }
}
