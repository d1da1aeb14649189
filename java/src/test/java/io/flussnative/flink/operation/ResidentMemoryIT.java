package io.flussnative.flink.operation;

import static io.flussnative.flink.testing.Side.NATIVE;
import static java.util.stream.Collectors.toList;

import io.flussnative.flink.testing.Diagnostics;
import io.flussnative.flink.testing.IntegrationTest;
import io.flussnative.flink.testing.Job;
import io.flussnative.flink.testing.Query;
import io.flussnative.flink.testing.TestTable;
import io.flussnative.flink.testing.Wait;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.flink.types.Row;
import org.junit.jupiter.api.Test;

class ResidentMemoryIT extends IntegrationTest {
    private static final long HELD = 80 << 20;

    /** The JVM puts a heap of the tests' size below this address, for its compressed pointers. */
    private static final long END_OF_HEAP = 32L << 30;

    @Test
    void memoryReturnsToTheSystemWhenTheLastReaderCloses() throws IOException {
        // A reader holds about two fetches for each bucket, and holds them compressed.
        TestTable table = table("noise BYTES").buckets(16).create();
        Random random = new Random(0);
        Supplier<Row> noise =
                () -> {
                    byte[] bytes = new byte[10_000];
                    random.nextBytes(bytes);
                    return Row.of((Object) bytes);
                };
        table.write(Stream.generate(noise).limit(4000).collect(toList()));
        Query query = selectAll(table.with("scan.native.memory", "128mb")).throttled(true);
        List<Job> jobs = Stream.generate(() -> query.start(NATIVE)).limit(6).collect(toList());
        Wait.until(
                () -> "the readers to fill, beyond " + Diagnostics.bytesHeld(),
                () -> Diagnostics.bytesHeld() > HELD);
        long peak = residentOutsideTheHeap();

        jobs.forEach(Job::end);
        Wait.until(
                () ->
                        "a fall from "
                                + peak
                                + ", which has reached only "
                                + Wait.call(this::residentOutsideTheHeap),
                () -> residentOutsideTheHeap() < peak - HELD * 3 / 4);
        System.out.printf(
                "Resident: %d MB, then %d MB%n", peak >> 20, residentOutsideTheHeap() >> 20);
    }

    private long residentOutsideTheHeap() throws IOException {
        long bytes = 0;
        boolean counts = false;
        for (String line : Files.readAllLines(Path.of("/proc/self/smaps"))) {
            String[] words = line.split("[- ]+");
            if (!words[0].endsWith(":")) {
                counts = Long.parseUnsignedLong(words[0], 16) > END_OF_HEAP;
            } else if (counts && words[0].equals("Rss:")) {
                bytes += Long.parseLong(words[1]) << 10;
            }
        }
        return bytes;
    }
}
