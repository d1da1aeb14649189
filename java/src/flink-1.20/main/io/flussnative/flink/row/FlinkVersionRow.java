package io.flussnative.flink.row;

import org.apache.flink.table.data.RowData;

/** Refuses the types that only Flink 1.20 has, which are none. */
interface FlinkVersionRow extends RowData {}
