package io.flussnative.flink.testing;

import static org.assertj.core.api.Assertions.assertThat;

import io.flussnative.flink.jni.DescriptorJson;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.fluss.shaded.jackson2.com.fasterxml.jackson.databind.ObjectMapper;

/** The files that hold Java and Rust to one contract. Each line is a JSON value. */
public final class Golden {
    /** The tests run in the folder of a jar's module. */
    public static final Path REPOSITORY = Path.of("../../..");

    private static final ObjectMapper JSON = new ObjectMapper();

    private Golden() {}

    /**
     * Checks that the file has the JSON of exactly these values, with their fields in any order.
     */
    public static void assertLines(String file, List<?> values) throws IOException {
        List<String> lines =
                Files.readAllLines(REPOSITORY.resolve("native/tests/golden").resolve(file));
        assertThat(lines).hasSameSizeAs(values);
        for (int line = 0; line < lines.size(); line++) {
            Object written = JSON.readTree(DescriptorJson.of(values.get(line)));
            assertThat(written)
                    .as("%s, line %d", file, line + 1)
                    .isEqualTo(JSON.readTree(lines.get(line)));
        }
    }
}
