package io.flussnative.flink.testing;

import io.flussnative.cluster.S3Server;
import java.time.Duration;

/** The one Fluss cluster on S3 of this JVM, as stock keeps its first S3 client for good. */
public final class S3Fluss {
    /** Just above the minute for which a server hands out the same token. */
    public static final Duration TOKEN_LIFETIME = Duration.ofSeconds(70);

    public static final S3Server STORE = S3Server.start(TOKEN_LIFETIME);
    public static final Fluss CLUSTER = new Fluss(Fluss.tiering().remoteDataOn(STORE));

    private S3Fluss() {}
}
