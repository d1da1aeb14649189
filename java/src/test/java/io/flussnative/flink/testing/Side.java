package io.flussnative.flink.testing;

/** Which connector reads. */
public enum Side {
    /** The bundled connector's own catalog or source, with none of our code on the way. */
    STOCK,
    /** What a user of our jar gets. */
    NATIVE
}
