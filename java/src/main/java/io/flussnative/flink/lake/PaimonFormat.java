package io.flussnative.flink.lake;

import io.flussnative.flink.adapter.StockFields;
import io.flussnative.flink.filter.Condition;
import io.flussnative.flink.options.Fallback;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.fluss.config.Configuration;
import org.apache.fluss.lake.source.LakeSplit;
import org.apache.fluss.shaded.jackson2.com.fasterxml.jackson.core.JsonGenerator;
import org.apache.fluss.types.RowType;
import org.apache.paimon.io.DataOutputViewStreamWrapper;
import org.apache.paimon.predicate.Predicate;
import org.apache.paimon.table.source.DataSplit;

/** Paimon's splits cross as Paimon itself serializes them. */
final class PaimonFormat implements LakeFormat {
    private final Configuration catalog;
    private final PaimonFilter filter;

    PaimonFormat(Object lakeSource, RowType columnsRead) throws Fallback {
        catalog = StockFields.read(lakeSource, "paimonConfig", Configuration.class);
        filter =
                new PaimonFilter(
                        StockFields.read(lakeSource, "predicate", Predicate.class), columnsRead);
    }

    @Override
    public Map<String, String> catalogOptions() {
        return catalog.toMap();
    }

    @Override
    public Optional<Condition> filter() {
        return filter.condition;
    }

    @Override
    public boolean filtersAsStock(List<LakeSplit> splits) {
        return !filter.ordersBytes;
    }

    @Override
    public void writeParts(JsonGenerator json, List<LakeSplit> splits)
            throws IOException, Fallback {
        json.writeArrayFieldStart("paimon");
        for (LakeSplit split : splits) {
            ByteArrayOutputStream bytes = new ByteArrayOutputStream();
            StockFields.<DataSplit>read(split, "dataSplit", DataSplit.class)
                    .serialize(new DataOutputViewStreamWrapper(bytes));
            json.writeBinary(bytes.toByteArray());
        }
        json.writeEndArray();
    }
}
