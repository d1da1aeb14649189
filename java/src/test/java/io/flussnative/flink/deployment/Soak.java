package io.flussnative.flink.deployment;

import static org.assertj.core.api.Assertions.assertThat;

import io.flussnative.cluster.Directories;
import io.flussnative.cluster.FlinkCluster;
import io.flussnative.cluster.FlussCluster;
import io.flussnative.cluster.Footprint;
import io.flussnative.cluster.S3Server;
import io.flussnative.cluster.TcpProxy;
import io.flussnative.cluster.Warehouse;
import io.flussnative.flink.testing.Fluss;
import io.flussnative.flink.testing.Jars;
import io.flussnative.flink.testing.Lake;
import io.flussnative.flink.testing.TestTable;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/**
 * Rounds of one job that reads a log, a KV snapshot and a lake from their start, also writes the
 * log to another table, and meets every fault. Its name keeps it out of `make test`.
 */
@Timeout(value = 1, unit = TimeUnit.DAYS)
class Soak extends DistributionTest {
    private static final Duration LENGTH = Duration.ofMinutes(Long.getLong("soak.minutes", 20));
    private static final Duration STALL = Duration.ofSeconds(4);
    private static final Duration BETWEEN_FAULTS = Duration.ofSeconds(4);
    private static final Duration CATCHING_UP = Duration.ofMinutes(5);
    private static final String LISTENER = "PROXIED";

    private final Random random = new Random(Long.getLong("fluss.test.seed", 0));
    private final S3Server store = Lake.store();
    private final Lake lake =
            new Lake(
                    FlussCluster.builder()
                            .tabletServers(2)
                            .proxiedListener(LISTENER)
                            .remoteDataOn(store)
                            .config("log.segment.file-size", "128kb")
                            .config("log.index.file-size", "16kb")
                            .config("remote.log.task-interval-duration", "3s")
                            .config("kv.snapshot.interval", "20s"),
                    Warehouse.on(store, Warehouse.Format.PAIMON));
    private final FlussCluster servers = lake.fluss.cluster();

    /** The ids in each partition, from old to new. */
    private final Map<String, List<Long>> partitions = new LinkedHashMap<>();

    @TempDir Path dir;
    private FlinkCluster flink;
    private SoakTable log;
    private SoakTable keyed;
    private SoakTable tiered;

    @Override
    protected Fluss fluss() {
        return lake.fluss;
    }

    @Test
    void noRowIsLostOrRepeatedAndNothingGrows() throws IOException {
        flink = startFlink(Jars.withPlugins(), FlinkCluster.SLOTS);
        log =
                new SoakTable(
                        table(ID_AND_VALUE + ", p STRING")
                                .partitionedBy("p")
                                .option("scan.partition.discovery.interval", "1s"),
                        random);
        keyed = new SoakTable(table(ID_AND_VALUE).primaryKey("id"), random);
        tiered = new SoakTable(lake.table(ID_AND_VALUE).primaryKey("id"), random);
        write("a", 3000);
        write("b", 3000);
        Path jar = Jars.add(CopyJob.class, dir.resolve("job.jar"));

        List<Footprint> footprints = new ArrayList<>();
        Instant start = Instant.now();
        while (Instant.now().isBefore(start.plus(LENGTH))) {
            long changes = round(jar, "round" + footprints.size());
            footprints.add(flink.footprint(0));
            System.out.printf(
                    "Round %d, after %d s: %d changes, each once. The TaskManager has %s.%n",
                    footprints.size(),
                    Duration.between(start, Instant.now()).toSeconds(),
                    changes,
                    footprints.get(footprints.size() - 1));
        }

        assertStaysFlat(flink, footprints.get(footprints.size() / 4));
        assertThat(exceptionsIn(flink.outputOfJobManager())).doesNotContain("io.flussnative");
        assertNoJniWarning(flink);
    }

    private long round(Path jar, String name) {
        Path output = dir.resolve(name);
        lake.tier(tiered.table);
        TestTable copy =
                table(ID_AND_VALUE)
                        .buckets(4, "id")
                        .replicated()
                        .option("sink.native.mode", "require")
                        .create();
        submit(jar, output, copy);
        for (Runnable fault : faults()) {
            write(name, 200);
            LockSupport.parkNanos(BETWEEN_FAULTS.toNanos());
            fault.run();
        }
        String oldest = partitions.keySet().iterator().next();
        await("the partition " + oldest, () -> log.hasCommitted(partitions.get(oldest), output));
        await("its copy", () -> log.isCopied(partitions.get(oldest), copy));
        log.table.dropPartition(oldest);
        write(name, 2000);

        long changes = 0;
        for (SoakTable each : List.of(log, keyed, tiered)) {
            await("the rows of " + each.table, () -> each.differences(output) == 0);
            changes += each.committed(output).size();
        }
        await("the copy", () -> log.isCopiedWhole(copy));
        flink.cancelJobs();
        copy.drop();
        Stream.of(log, keyed, tiered)
                .forEach(each -> assertThat(each.differences(output)).isZero());
        log.forget(partitions.remove(oldest));
        Directories.delete(output);
        return changes;
    }

    private List<Runnable> faults() {
        List<TcpProxy> all = new ArrayList<>(servers.proxies());
        all.add(store.proxy());
        List<Runnable> faults =
                Arrays.asList(
                        // The other one lives through the whole soak, and so would show a leak.
                        () -> flink.replaceTaskManager(1),
                        () -> fluss().withoutTabletServer(random.nextInt(2), () -> {}),
                        () -> all.forEach(TcpProxy::resetConnections),
                        () -> stall(servers.proxies()),
                        () -> stall(List.of(store.proxy())));
        Collections.shuffle(faults, random);
        return faults;
    }

    private static void stall(List<TcpProxy> proxies) {
        proxies.forEach(TcpProxy::freeze);
        LockSupport.parkNanos(STALL.toNanos());
        proxies.forEach(TcpProxy::heal);
    }

    private void write(String partition, int count) {
        if (partitions.putIfAbsent(partition, new ArrayList<>()) == null) {
            log.table.createPartition(partition);
        }
        partitions.get(partition).addAll(log.append(count, partition));
        keyed.upsertOrDelete(count / 2);
        tiered.upsertOrDelete(count / 2);
    }

    private void submit(Path jar, Path output, TestTable copy) {
        StringBuilder catalog = new StringBuilder(catalog("c", servers.bootstrapServers(LISTENER)));
        lake.warehouse
                .catalogOptions()
                .forEach(
                        (key, value) ->
                                catalog.insert(
                                        catalog.length() - 1, ", '" + key + "'='" + value + "'"));
        flink.distribution.flink(
                "run",
                "--detached",
                "-Dparallelism.default=2",
                "-Dexecution.checkpointing.interval=1s",
                "-Dexecution.checkpointing.tolerable-failed-checkpoints=1000",
                "-Drestart-strategy.type=fixed-delay",
                "-Drestart-strategy.fixed-delay.attempts=1000",
                "--class",
                CopyJob.class.getName(),
                jar.toString(),
                catalog.toString(),
                output.toString(),
                "INSERT INTO c.fluss." + copy + " SELECT id, v FROM c.fluss." + log.table,
                log.table.toString(),
                keyed.table.toString(),
                tiered.table.toString());
    }

    private void await(String what, BooleanSupplier condition) {
        Instant deadline = Instant.now().plus(CATCHING_UP);
        while (!condition.getAsBoolean()) {
            if (Instant.now().isAfter(deadline)) {
                throw new AssertionError(
                        "Timed out waiting for "
                                + what
                                + ":\n"
                                + exceptionsIn(flink.outputOfJobManager()));
            }
            LockSupport.parkNanos(Duration.ofSeconds(1).toNanos());
        }
    }
}
