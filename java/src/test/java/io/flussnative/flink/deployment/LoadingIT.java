package io.flussnative.flink.deployment;

import static io.flussnative.flink.testing.Rows.concat;
import static io.flussnative.flink.testing.Rows.numbered;
import static io.flussnative.flink.testing.Side.NATIVE;
import static org.assertj.core.api.Assertions.assertThat;

import io.flussnative.cluster.Command;
import io.flussnative.cluster.Directories;
import io.flussnative.flink.testing.IntegrationTest;
import io.flussnative.flink.testing.Job;
import io.flussnative.flink.testing.Logs;
import io.flussnative.flink.testing.Parity;
import io.flussnative.flink.testing.Rows;
import io.flussnative.flink.testing.TestTable;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.math.BigInteger;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.flink.types.Row;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A library that cannot be used is a fallback, and one that is in use holds nothing up. */
class LoadingIT extends IntegrationTest {
    private static final String LIBRARY = "libfluss_flink_native.so";
    private static final String ARCH = System.getProperty("os.arch").replace("amd64", "x86_64");
    private static final int ELF_MACHINE_POSITION = 18;
    private static final byte ELF_POWER_PC_64 = 21;

    @TempDir Path dir;

    @Test
    void aLibraryForANewerGlibc() throws Exception {
        String library = new String(staleLibrary(), StandardCharsets.ISO_8859_1);
        byte[] newer =
                library.replace("GLIBC_2.", "GLIBC_9.").getBytes(StandardCharsets.ISO_8859_1);

        assertThat(fallbackWith(newer, newer))
                .containsPattern("version `GLIBC_9[.0-9]+' not found");
    }

    @Test
    void aLibraryForAnotherProcessor() throws Exception {
        byte[] library = staleLibrary();
        library[ELF_MACHINE_POSITION] = ELF_POWER_PC_64;

        assertThat(fallbackWith(library, library)).contains("can't load Power PC 64");
        assertThat(load(List.of(), "-Dos.arch=riscv64"))
                .startsWith("this jar has no native library for linux-riscv64");
    }

    @Test
    void aDamagedLibraryIsNotLoaded() throws Exception {
        byte[] library = staleLibrary();

        assertThat(fallbackWith(Arrays.copyOf(library, library.length / 2), library))
                .contains("does not match its checksum");
    }

    @Test
    void aNoexecFolderIsNamedAndAnotherCanBeSet() {
        // The mount exists only for this one process.
        List<String> underNoexec =
                List.of(
                        "unshare",
                        "--map-root-user",
                        "--mount",
                        "sh",
                        "-c",
                        "mkdir \"$0\" && mount -t tmpfs -o noexec tmpfs \"$0\" && exec \"$@\"",
                        dir.resolve("unpacked").toString());

        assertThat(load(underNoexec))
                .contains("failed to map segment", "set 'scan.native.library-dir'");
        assertThat(load(List.of())).isEqualTo("loaded");
    }

    @Test
    void aStaleLibraryOnTheLibraryPathIsIgnoredOrRefused() throws Exception {
        Files.write(dir.resolve(LIBRARY), staleLibrary());
        String path = "-Djava.library.path=" + dir;

        assertThat(load(List.of(), path)).isEqualTo("loaded");
        assertThat(load(List.of(), path, "-Dos.arch=riscv64"))
                .contains("has interface version 0, and this jar needs");
    }

    @Test
    void theJvmExitsWithAReaderOpen() {
        TestTable table = table(ID_AND_VALUE).create();
        table.write(Rows.wide(0, 20_000));
        List<String> command =
                java(List.of(), ManagementFactory.getRuntimeMXBean().getInputArguments());
        command.addAll(
                List.of(
                        ExitInMidRead.class.getName(),
                        fluss().cluster().bootstrapServers(),
                        table.toString()));

        assertThat(Command.run(new ProcessBuilder(command).directory(dir.toFile())))
                .containsPattern("open readers: [1-9]");
    }

    @ParameterizedTest(name = "object reuse {0}")
    @ValueSource(booleans = {false, true})
    void oneSourceFeedsTwoConsumers(boolean reuse) {
        TestTable table = table(ID_AND_VALUE).buckets(2).create();
        List<Row> rows = table.writeInBatches(1000, numbered(0, 10_000));

        Parity parity =
                sql("SELECT id, v FROM %s UNION ALL SELECT id, MAX(v) FROM %1$s GROUP BY id", table)
                        .objectReuse(reuse)
                        .startBoth()
                        .expect(concat(rows, rows));

        assertThat(parity.ours.count("nativeRows")).as("read once").isEqualTo(rows.size());
    }

    /** A real library, whose interface version is 0. */
    private byte[] staleLibrary() throws IOException {
        Directories.write(
                dir.resolve("stale.c"),
                "#include <stdlib.h>\nint Java_io_flussnative_flink_jni_Jni_interfaceVersion() { return getenv(\"=\") != 0; }");
        Command.run(
                new ProcessBuilder("cc", "-shared", "-fPIC", "-o", "stale.so", "stale.c")
                        .directory(dir.toFile()));
        return Files.readAllBytes(dir.resolve("stale.so"));
    }

    /**
     * Runs a job whose jar has this library, with the checksum of another, and returns its reason.
     */
    private String fallbackWith(byte[] library, byte[] checksummed) throws Exception {
        Path front = dir.resolve("front");
        Path file = front.resolve("io/flussnative/lib/linux-" + ARCH).resolve(LIBRARY);
        byte[] checksum = MessageDigest.getInstance("SHA-256").digest(checksummed);
        Directories.write(
                file.resolveSibling(LIBRARY + ".sha256"), new BigInteger(1, checksum).toString(16));
        Files.write(file, library);
        TestTable table = table(ID_AND_VALUE).create();
        List<Row> rows = table.write(numbered(0, 20));

        Job job =
                selectAll(table)
                        .set("scan.native.library-dir", dir.toString())
                        .inOwnClassLoader(front)
                        .start(NATIVE);

        assertThat(job.expect(rows).count("fallbacks")).isEqualTo(1);
        return String.join("\n", Logs.containing("on stock code"));
    }

    private String load(List<String> launcher, String... jvmOptions) {
        List<String> command = java(launcher, List.of(jvmOptions));
        command.addAll(List.of(LoadLibrary.class.getName(), dir.resolve("unpacked").toString()));
        return Command.run(new ProcessBuilder(command).directory(dir.toFile())).strip();
    }

    private static List<String> java(List<String> launcher, List<String> options) {
        List<String> command = new ArrayList<>(launcher);
        command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        command.addAll(options);
        command.addAll(List.of("-cp", System.getProperty("java.class.path")));
        return command;
    }
}
