package io.flussnative.flink.lake;

import io.flussnative.flink.adapter.StockScan;
import io.flussnative.flink.bridge.Descriptors;
import io.flussnative.flink.filter.Operand;
import io.flussnative.flink.options.Fallback;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import javax.annotation.Nullable;
import org.apache.flink.annotation.Internal;
import org.apache.fluss.flink.lake.split.LakeSnapshotAndFlussLogSplit;
import org.apache.fluss.flink.lake.split.LakeSnapshotSplit;
import org.apache.fluss.flink.source.split.SourceSplitBase;
import org.apache.fluss.lake.source.LakeSplit;
import org.apache.fluss.shaded.jackson2.com.fasterxml.jackson.core.JsonGenerator;
import org.apache.fluss.types.RowType;

/** Describes a scan's lake splits to the native reader, or says why stock must read them. */
@Internal
public final class LakeScan {
    static final String PAIMON = "org.apache.fluss.lake.paimon.source.PaimonLakeSource";
    static final String ICEBERG = "org.apache.fluss.lake.iceberg.source.IcebergLakeSource";

    private final boolean isBatchJob;
    @Nullable private LakeFormat format;
    @Nullable private Fallback refusal;

    public LakeScan(StockScan<?> scan, boolean isBatchJob) {
        this.isBatchJob = isBatchJob;
        try {
            format = formatOf(scan);
        } catch (Fallback fallback) {
            refusal = fallback;
        } catch (LinkageError e) {
            refusal = otherVersion(e);
        }
    }

    private static LakeFormat formatOf(StockScan<?> scan) throws Fallback {
        Object lake = scan.lakeSource == null ? null : MendedLakeSource.unwrap(scan.lakeSource);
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

    /** Writes the fields of {@code LakeOptions} in {@code spec.rs}, which can hold secrets. */
    public void writeOptions(JsonGenerator json) throws IOException {
        Descriptors.writeMap(json, "catalog", format == null ? Map.of() : format.catalogOptions());
        if (format != null && format.filter().isPresent()) {
            json.writeFieldName("filter");
            json.writeRawValue(format.filter().get().toJson());
        }
    }

    /** The descriptor of what is left of the split's lake part. */
    public byte[] describe(SourceSplitBase split) throws Fallback {
        if (refusal != null) {
            throw refusal;
        }
        try {
            if (split instanceof LakeSnapshotSplit) {
                LakeSnapshotSplit lakeOnly = (LakeSnapshotSplit) split;
                List<LakeSplit> parts = List.of(lakeOnly.getLakeSplit());
                // No checkpoint holds this count. Only a hand-over in mid-split needs it.
                return describe(
                        split,
                        parts,
                        lakeOnly.getRecordsToSkip(),
                        format.filtersAsStock(parts),
                        json -> {});
            }
            return describeUnion((LakeSnapshotAndFlussLogSplit) split);
        } catch (LinkageError e) {
            throw otherVersion(e);
        }
    }

    private byte[] describeUnion(LakeSnapshotAndFlussLogSplit split) throws Fallback {
        List<LakeSplit> parts = Objects.requireNonNullElse(split.getLakeSplits(), List.of());
        if (split.isStreaming()) {
            if (split.getCurrentLakeSplitIndex() != 0 || !format.filtersAsStock(parts)) {
                throw new Fallback(
                        "a checkpoint counts the lake's rows that pass the filter, and for this filter only stock knows which do");
            }
            return describe(split, parts, split.getRecordsToSkip(), true, json -> {});
        }
        if (!isBatchJob || split.getRecordsToSkip() != 0) {
            throw new Fallback(
                    "the native merge of lake and log has its own row order, which needs 'execution.runtime-mode' = 'batch'");
        }
        long end = split.getStoppingOffset().orElseThrow();
        return describe(
                split,
                parts,
                0,
                false,
                json -> Descriptors.writeRange(json, "tail", split.getStartingOffset(), end));
    }

    private byte[] describe(
            SourceSplitBase split,
            List<LakeSplit> parts,
            long skip,
            boolean isResumable,
            Descriptors.Fields tail)
            throws Fallback {
        return Descriptors.split(
                "lake",
                split,
                json -> {
                    json.writeObjectFieldStart("parts");
                    format.writeParts(json, parts);
                    json.writeEndObject();
                    json.writeNumberField("skip", skip);
                    json.writeBooleanField("is_resumable", isResumable);
                    tail.write(json);
                });
    }

    static Operand columnOf(RowType columnsRead, String name) throws Fallback {
        if (columnsRead.getFieldIndex(name) < 0) {
            throw new Fallback(
                    "the lake's filter is on the column `" + name + "`, which is not read");
        }
        return Operand.at(List.of(name));
    }

    private static Fallback otherVersion(LinkageError e) {
        return new Fallback(
                "the lake's library is not a version that this jar was built for: " + e);
    }
}
