package io.flussnative.flink.sink;

import static java.util.stream.Collectors.toList;

import io.flussnative.flink.jar.Versions;
import io.flussnative.flink.jni.NativeLibrary;
import io.flussnative.flink.options.Fallback;
import io.flussnative.flink.options.NativeOptions;
import io.flussnative.flink.options.SinkGate;
import io.flussnative.flink.stock.sink.StockWriter;
import java.io.IOException;
import java.io.Serializable;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.annotation.Internal;
import org.apache.flink.api.connector.sink2.Sink;
import org.apache.flink.api.connector.sink2.SinkWriter;
import org.apache.flink.api.connector.sink2.WriterInitContext;
import org.apache.flink.table.data.RowData;
import org.apache.flink.util.IOUtils;
import org.apache.fluss.flink.utils.FlinkConversions;
import org.apache.fluss.types.RowType;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The one method in which our sink differs from stock's. Flink sees a {@link Decorator} around
 * that.
 */
@Internal
public final class NativeSink implements Serializable {
    private static final long serialVersionUID = 1L;
    private static final Logger LOG = LoggerFactory.getLogger(NativeSink.class);

    private final Sink<RowData> stock;
    private final String table;
    private final NativeOptions options;
    private boolean isAdmitted;

    public NativeSink(Sink<RowData> stock, String table, NativeOptions options) {
        this.stock = stock;
        this.table = table;
        this.options = options;
    }

    /** Reports what is known at planning. Each writer judges again, and also loads the library. */
    public NativeSink judged(
            RowType columns, boolean hasPrimaryKey, Map<String, String> tableOptions) {
        try {
            SinkGate.check(columns, hasPrimaryKey, tableOptions);
            isAdmitted = true;
        } catch (Fallback fallback) {
            enforceMode(table, options, fallback);
            LOG.info("Writing {} on stock code: {}", table, fallback.reason());
        }
        return this;
    }

    /** Returns only if falling back is allowed. */
    public static void fallBack(String table, NativeOptions options, Fallback fallback) {
        enforceMode(table, options, fallback);
        LOG.warn("Writing {} on stock code: {}", table, fallback.reason());
    }

    private static void enforceMode(String table, NativeOptions options, Fallback fallback) {
        if (options.sinkMode() == NativeOptions.Mode.REQUIRE) {
            throw new IllegalStateException(
                    "Cannot write "
                            + table
                            + " natively, as 'sink.native.mode' = 'require' demands: "
                            + fallback.reason());
        }
    }

    public SinkWriter<RowData> createWriter(WriterInitContext context) throws IOException {
        SinkWriter<RowData> stocks = stock.createWriter(context);
        try {
            return around(stocks, context);
        } catch (RuntimeException | Error e) {
            IOUtils.closeQuietly(stocks);
            throw e;
        }
    }

    private SinkWriter<RowData> around(SinkWriter<RowData> stocks, WriterInitContext context) {
        try {
            StockWriter parts = new StockWriter(stocks);
            parts.keepSenderFromSpinning();
            if (!isAdmitted) {
                return stocks;
            }
            admit(parts);
            NativeLibrary.load(options.libraryDirectory());
            LOG.info("Writing {} natively, with {}", table, Versions.OURS);
            return new NativeSinkWriter(stocks, parts, context);
        } catch (Fallback fallback) {
            fallBack(table, options, fallback);
            return stocks;
        }
    }

    /** The table may have changed since the job was planned. */
    private static void admit(StockWriter writer) throws Fallback {
        RowType columns = writer.table.getRowType();
        Map<String, String> options = new HashMap<>(writer.config.toMap());
        options.putAll(writer.table.getProperties().toMap());
        SinkGate.check(columns, writer.table.hasPrimaryKey(), options);
        List<String> planned = describe(FlinkConversions.toFlussRowType(writer.planned));
        if (Collections.indexOfSubList(describe(columns), planned) != 0) {
            throw new Fallback("the table's columns are not those that the job was planned for");
        }
    }

    /** Flink's types lack some of what Fluss's have, such as the ids of fields. */
    private static List<String> describe(RowType columns) {
        return FlinkConversions.toFlinkRowType(columns).getFields().stream()
                .map(it -> it.getName() + " " + it.getType().copy(true).asSummaryString())
                .collect(toList());
    }
}
