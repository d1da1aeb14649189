package io.flussnative.flink.row;

import org.apache.flink.annotation.Internal;
import org.apache.flink.api.common.ExecutionConfig;
import org.apache.flink.api.common.serialization.SerializerConfig;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.runtime.typeutils.RowDataSerializer;
import org.apache.flink.table.types.logical.RowType;

/**
 * The type of the rows between a folded scan and its last folded operators. None of those keeps a
 * row, so Flink need not copy it from one to the next. It does copy what leaves them.
 */
@Internal
public final class UncopiedRows extends TypeInformation<RowData> {
    private static final long serialVersionUID = 1L;

    private final RowType type;

    public UncopiedRows(RowType type) {
        this.type = type;
    }

    @Override
    public TypeSerializer<RowData> createSerializer(SerializerConfig unused) {
        return new Serializer(type);
    }

    /** Only Flink 1.20 asks for this one. */
    @SuppressWarnings("deprecation")
    public TypeSerializer<RowData> createSerializer(ExecutionConfig unused) {
        return new Serializer(type);
    }

    @Override
    public boolean isBasicType() {
        return false;
    }

    @Override
    public boolean isTupleType() {
        return false;
    }

    @Override
    public boolean isKeyType() {
        return false;
    }

    @Override
    public int getArity() {
        return 1;
    }

    @Override
    public int getTotalFields() {
        return 1;
    }

    @Override
    public Class<RowData> getTypeClass() {
        return RowData.class;
    }

    @Override
    public boolean canEqual(Object other) {
        return other instanceof UncopiedRows;
    }

    @Override
    public boolean equals(Object other) {
        return canEqual(other) && type.equals(((UncopiedRows) other).type);
    }

    @Override
    public int hashCode() {
        return type.hashCode();
    }

    @Override
    public String toString() {
        return type.asSummaryString();
    }

    private static final class Serializer extends RowDataSerializer {
        private static final long serialVersionUID = 1L;

        private final RowType type;

        Serializer(RowType type) {
            super(type);
            this.type = type;
        }

        @Override
        public RowData copy(RowData row) {
            return row;
        }

        @Override
        public TypeSerializer<RowData> duplicate() {
            return new Serializer(type);
        }
    }
}
