package io.flussnative.bench.worker;

import static org.assertj.core.api.Assertions.assertThat;

import io.flussnative.bench.data.Dataset;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.runtime.typeutils.RowDataSerializer;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.types.RowKind;
import org.junit.jupiter.api.Test;

class RowHasherTest {
    private static final RowType TYPE = Dataset.rowType("n BIGINT, s STRING");
    private static final RowHasher HASHER = new RowHasher(TYPE);

    @Test
    void seesEveryByteNullAndKind() {
        assertThat(differentRows().stream().map(HASHER::hash)).doesNotHaveDuplicates();
    }

    @Test
    void ignoresTheClassOfARow() {
        RowDataSerializer serializer = new RowDataSerializer(TYPE);
        for (RowData row : differentRows()) {
            assertThat(HASHER.hash(serializer.toBinaryRow(row))).isEqualTo(HASHER.hash(row));
        }
    }

    @Test
    void sumsDifferWhenRowsSwapValues() {
        assertThat(HASHER.hash(row(1L, "a")) + HASHER.hash(row(2L, "b")))
                .isNotEqualTo(HASHER.hash(row(1L, "b")) + HASHER.hash(row(2L, "a")));
    }

    private static List<RowData> differentRows() {
        List<RowData> rows = new ArrayList<>();
        rows.addAll(List.of(row(null, ""), row(0L, null), row(0L, ""), row(1L, "")));
        rows.add(GenericRowData.ofKind(RowKind.DELETE, 0L, StringData.fromString("")));
        for (int length = 1; length <= 25; length++) {
            for (int at = 0; at < length; at++) {
                rows.add(row(0L, "a".repeat(at) + "b" + "a".repeat(length - at - 1)));
            }
        }
        return rows;
    }

    private static RowData row(Long number, String text) {
        return GenericRowData.of(number, StringData.fromString(text));
    }
}
