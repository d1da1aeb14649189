package io.flussnative.bench;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.flink.runtime.util.EnvironmentInformation;

/** Describes the machine and the options that figures were measured with. */
final class SetUp {
    private SetUp() {}

    static Map<String, String> describe(Options options) {
        Map<String, String> setUp = new LinkedHashMap<>();
        int cores = Runtime.getRuntime().availableProcessors();
        setUp.put(
                "Machine", cores + " cores, " + cpuModel() + ", " + System.getProperty("os.name"));
        setUp.put("Java", System.getProperty("java.version"));
        setUp.put("Flink", EnvironmentInformation.getVersion());
        setUp.put("Jars", options.stockJar.getFileName() + ", " + options.nativeJar.getFileName());
        setUp.put("Runs", options.runs + ", after " + options.warmUps + " to warm up");
        setUp.put("Seed", String.valueOf(options.seed));
        setUp.put("Flink settings", options.flinkSettings().toString());
        setUp.put("Table options", options.tableOptions.toString());
        setUp.put("JVM options", options.jvmOptions.toString());
        return setUp;
    }

    private static String cpuModel() {
        String architecture = System.getProperty("os.arch");
        try (Stream<String> lines = Files.lines(Path.of("/proc/cpuinfo"))) {
            return lines.filter(line -> line.startsWith("model name"))
                    .map(line -> line.substring(line.indexOf(':') + 1).strip())
                    .findFirst()
                    .orElse(architecture);
        } catch (IOException notLinux) {
            return architecture;
        }
    }
}
