package io.flussnative.bench;

import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.flussnative.bench.worker.Measurement;
import io.flussnative.bench.worker.Tally;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class BenchTest {
    private static final long ROWS = 10;

    @Test
    void acceptsTheRightResultFromTheRightCode() {
        assertThatCode(() -> check(Side.NATIVE, measured(ROWS, 0, tally(3, 42))))
                .doesNotThrowAnyException();
        assertThatCode(() -> check(Side.STOCK, measured(0, 0, tally(3, 42))))
                .doesNotThrowAnyException();
    }

    @ParameterizedTest
    @CsvSource({"2, 42", "4, 42", "3, 43"})
    void refusesAnotherResult(long rows, long checksum) {
        assertThatThrownBy(() -> check(Side.STOCK, measured(0, 0, tally(rows, checksum))))
                .hasMessageContaining("call for 3 rows");
    }

    @ParameterizedTest
    @CsvSource({"NATIVE, 0, 0", "NATIVE, 9, 1", "NATIVE, 10, 1", "STOCK, 10, 0"})
    void refusesRowsFromTheWrongCode(Side side, long nativeRows, long fallbackRows) {
        assertThatThrownBy(() -> check(side, measured(nativeRows, fallbackRows, tally(3, 42))))
                .hasMessageContaining("native code must read");
    }

    private static void check(Side side, Measurement measured) {
        Bench.check(side, measured, ROWS, tally(3, 42));
    }

    private static Measurement measured(long nativeRows, long fallbackRows, Tally result) {
        Measurement measured = new Measurement();
        measured.sourceRows = ROWS;
        measured.nativeRows = nativeRows;
        measured.fallbackRows = fallbackRows;
        measured.result = result;
        return measured;
    }

    private static Tally tally(long rows, long checksum) {
        Tally tally = new Tally();
        tally.add(rows, checksum);
        return tally;
    }
}
