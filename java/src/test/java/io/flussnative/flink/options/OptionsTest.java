package io.flussnative.flink.options;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.flussnative.flink.testing.Golden;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.table.api.ValidationException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class OptionsTest {
    @Test
    void valuesAreReadAsPeopleTypeThem() {
        NativeOptions options =
                NativeOptions.from(
                        Map.of(
                                "Scan.Native.MODE",
                                " Require ",
                                "scan.native.memory",
                                "2GB",
                                "scan.native.max-tail-size",
                                " 1 m",
                                "scan.native.filter-push-down",
                                "TRUE ",
                                "other",
                                "ignored"));

        assertThat(options.mode()).isEqualTo(NativeOptions.Mode.REQUIRE);
        assertThat(options.memoryBytes()).isEqualTo(2L << 30);
        assertThat(options.maxTailBytes()).isEqualTo(1L << 20);
        assertThat(options.pushesFiltersDown()).isTrue();
        assertThat(options.pushesNestedFieldsDown()).isFalse();
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "mode | always | Valid values: auto, require, off.",
                "mode | '' | Valid values: auto, require, off.",
                "nested-projection | yes | Valid values: false, true.",
                "memory | 1023 kb | at least 1 mb, such as '64 mb'",
                "memory | 99999999 tb | at least 1 mb",
                "max-tail-size | 1.5 gb | at least 1 mb, such as '16 gb'"
            })
    void aBadValueIsNamedWithTheValidOnes(String name, String value, String valid) {
        String key = "scan.native." + name;

        assertThatThrownBy(() -> NativeOptions.from(Map.of(key, value)))
                .isInstanceOf(ValidationException.class)
                .hasMessageContainingAll(key, "'" + value + "'", valid);
    }

    @Test
    void oneKeyInTwoSpellingsMustAgree() {
        assertThatThrownBy(
                        () ->
                                NativeOptions.from(
                                        Map.of(
                                                "scan.native.mode",
                                                "off",
                                                "SCAN.NATIVE.MODE",
                                                "auto")))
                .hasMessageContaining("is set twice");
    }

    @Test
    void aHintInAnotherSpellingStillGoesBeforeTheTable() {
        Map<String, String> stored = Map.of("scan.native.mode", "off");
        Map<String, String> hinted = Map.of("scan.native.mode", "off", "SCAN.NATIVE.MODE", "auto");

        assertThat(NativeOptions.fromHintedTable(hinted, () -> stored).mode())
                .isEqualTo(NativeOptions.Mode.AUTO);
    }

    @Test
    void aLowerLevelFillsOnlyWhatIsNotSet() {
        NativeOptions options =
                NativeOptions.from(Map.of("scan.native.mode", "auto"))
                        .orElse(
                                NativeOptions.from(
                                        Map.of(
                                                "scan.native.mode",
                                                "off",
                                                "scan.native.memory",
                                                "1 mb")));

        assertThat(options.mode()).isEqualTo(NativeOptions.Mode.AUTO);
        assertThat(options.memoryBytes()).isEqualTo(1L << 20);
    }

    @Test
    void theManualHasEachOptionWithItsDefault() throws IOException {
        List<String> manual = Files.readAllLines(Golden.REPOSITORY.resolve("docs/options.md"));

        assertThat(manual)
                .filteredOn(it -> it.matches("\\| `\\w+\\.native\\..*"))
                .hasSameSizeAs(NativeOptions.ALL);
        for (ConfigOption<?> option : NativeOptions.ALL) {
            Object value = option.hasDefaultValue() ? option.defaultValue() : "java.io.tmpdir";
            String row =
                    String.format("| `%s` | `%s` |", option.key(), value).toLowerCase(Locale.ROOT);
            assertThat(manual).as(row).anyMatch(it -> it.startsWith(row));
        }
        for (ConfigOption<?> option :
                List.of(
                        RemoteLogOptions.CHUNK_SIZE,
                        RemoteLogOptions.MAX_PREFETCH_CHUNKS,
                        RemoteLogOptions.PREFETCH_NUM)) {
            String row = String.format("| `%s` (%s) |", option.key(), option.defaultValue());
            assertThat(manual).as(row).anyMatch(it -> it.toLowerCase(Locale.ROOT).startsWith(row));
        }
    }
}
