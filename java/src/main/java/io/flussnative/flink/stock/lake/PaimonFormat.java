package io.flussnative.flink.stock.lake;

import io.flussnative.flink.scan.Expr;
import io.flussnative.flink.scan.Fallback;
import io.flussnative.flink.scan.LakeParts;
import io.flussnative.flink.stock.StockFields;
import io.flussnative.flink.stock.files.StockFiles;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.fluss.config.Configuration;
import org.apache.fluss.lake.source.LakeSplit;
import org.apache.fluss.metadata.TablePath;
import org.apache.fluss.types.RowType;
import org.apache.paimon.io.DataOutputViewStreamWrapper;
import org.apache.paimon.predicate.Predicate;
import org.apache.paimon.table.source.DataSplit;

/** Paimon's splits cross as Paimon itself serializes them. */
final class PaimonFormat implements LakeFormat {
    private final Configuration catalog;
    private final TablePath table;
    private final PaimonFilter filter;

    PaimonFormat(Object lakeSource, RowType columnsRead) throws Fallback {
        catalog = StockFields.read(lakeSource, "paimonConfig", Configuration.class);
        table = StockFields.read(lakeSource, "tablePath", TablePath.class);
        filter =
                new PaimonFilter(
                        StockFields.read(lakeSource, "predicate", Predicate.class), columnsRead);
    }

    @Override
    public Map<String, String> catalogOptions() {
        return catalog.toMap();
    }

    @Override
    public StockFiles openFiles() throws Exception {
        return new PaimonFiles(catalog.toMap(), table);
    }

    @Override
    public Expr filter() {
        return filter.condition;
    }

    @Override
    public boolean filtersAsStock(List<LakeSplit> splits) {
        return !filter.ordersBytes;
    }

    @Override
    public LakeParts partsOf(List<LakeSplit> splits) throws Fallback {
        List<byte[]> serialized = new ArrayList<>();
        for (LakeSplit split : splits) {
            ByteArrayOutputStream bytes = new ByteArrayOutputStream();
            try {
                StockFields.<DataSplit>read(split, "dataSplit", DataSplit.class)
                        .serialize(new DataOutputViewStreamWrapper(bytes));
            } catch (IOException e) {
                throw new Fallback("Paimon cannot serialize its split: " + e);
            }
            serialized.add(bytes.toByteArray());
        }
        return LakeParts.ofPaimon(serialized);
    }
}
