package io.flussnative.flink.row;

import org.apache.flink.table.data.RowData;
import org.apache.flink.types.variant.Variant;

/** Refuses the types that only Flink 2 has. */
interface FlinkVersionRow extends RowData {
    @Override
    default Variant getVariant(int position) {
        throw new UnsupportedOperationException("No VARIANT is read natively.");
    }
}
