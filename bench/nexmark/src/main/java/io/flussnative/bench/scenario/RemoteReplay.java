package io.flussnative.bench.scenario;

import io.flussnative.bench.Bench;
import io.flussnative.bench.Clusters;
import io.flussnative.bench.data.Dataset;
import io.flussnative.bench.data.TieredBids;
import io.flussnative.cluster.FlussCluster;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** A whole log, most of which is in S3. */
class RemoteReplay extends ColdScan {
    private static final int FEWEST_SEGMENTS = 4;

    @Override
    final Dataset dataset(long size, int seed) {
        // By default just over four segments.
        return new TieredBids(size * 9 / 2, seed);
    }

    @Override
    public final void load(Bench bench) throws Exception {
        super.load(bench);
        Dataset dataset = dataset(bench);
        bench.clusters().awaitRemoteLog(dataset);
        long segments = Math.round(remoteRows(bench) * bytesPerRow(bench) / Clusters.SEGMENT_BYTES);
        System.out.printf(
                "%,d of %,d rows are in %d remote segments%n",
                remoteRows(bench), dataset.size(), segments);
        if (segments < FEWEST_SEGMENTS) {
            throw new IllegalArgumentException(
                    "That is fewer than " + FEWEST_SEGMENTS + "; raise --events");
        }
    }

    /** As the segment that is still on the server has them. */
    final double bytesPerRow(Bench bench) throws IOException {
        return (double) Files.size(localSegments(bench).get(0))
                / (dataset(bench).size() - remoteRows(bench));
    }

    private long remoteRows(Bench bench) {
        return cluster(bench).firstLocalOffset(Dataset.DATABASE, dataset(bench).table());
    }

    private List<Path> localSegments(Bench bench) {
        return cluster(bench).localSegments(Dataset.DATABASE, dataset(bench).table());
    }

    private static FlussCluster cluster(Bench bench) {
        return bench.clusters().cluster(Dataset.Home.REMOTE_LOG);
    }
}
