package io.flussnative.flink.stock.lake;

import io.flussnative.flink.scan.Expr;
import io.flussnative.flink.scan.Fallback;
import io.flussnative.flink.scan.LakeParts;
import io.flussnative.flink.stock.Decorator;
import io.flussnative.flink.stock.StockFields;
import io.flussnative.flink.stock.StockScan;
import io.flussnative.flink.stock.files.StockFiles;
import java.util.List;
import java.util.Map;
import org.apache.flink.annotation.Internal;
import org.apache.fluss.lake.source.LakeSource;
import org.apache.fluss.lake.source.LakeSplit;

/** What the native reader must know of one lake. Each kind loads only if a table has it. */
@Internal
public interface LakeFormat {
    String PAIMON = "org.apache.fluss.lake.paimon.source.PaimonLakeSource";
    String ICEBERG = "org.apache.fluss.lake.iceberg.source.IcebergLakeSource";

    /** This and the methods below throw a {@link LinkageError} on another version of the lake. */
    static LakeFormat of(StockScan<?> scan) throws Fallback {
        Object lake = scan.lakeSource == null ? null : Decorator.unwrap(scan.lakeSource);
        String name = lake == null ? "none" : lake.getClass().getName();
        switch (name) {
            case PAIMON:
                return new PaimonFormat(lake, scan.rowType);
            case ICEBERG:
                return new IcebergFormat(lake, scan.rowType);
            default:
                throw new Fallback("the lake source " + name + " is not read natively");
        }
    }

    /**
     * Throws now the {@link LinkageError} that a plugin without its library, or one for another
     * version of the connector, would throw once the job runs.
     */
    static void checkLinkage(LakeSource<?> lake) {
        StockFields.link(lake.getClass(), LakeSource.class);
    }

    /** The options of the lake's catalog, which can hold secrets. */
    Map<String, String> catalogOptions();

    /** Asks the lake's catalog for the table, which can take long. */
    StockFiles openFiles() throws Exception;

    /** The condition by which stock leaves rows of the lake out. */
    Expr filter();

    /** Whether {@link #filter} keeps exactly the rows of these splits that stock's reader keeps. */
    boolean filtersAsStock(List<LakeSplit> splits) throws Fallback;

    LakeParts partsOf(List<LakeSplit> splits) throws Fallback;
}
