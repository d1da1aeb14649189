package org.apache.fluss.client.write;

import java.util.function.Consumer;
import javax.annotation.Nullable;
import org.apache.flink.annotation.Internal;
import org.apache.fluss.metadata.PhysicalTablePath;
import org.apache.fluss.metadata.TableInfo;
import org.apache.fluss.row.InternalRow;

/** What connector 0.9.1 needs of a log batch that is not of its own making. */
@Internal
public abstract class ForeignLogBatch extends WriteBatch {
    protected ForeignLogBatch(
            TableInfo table, PhysicalTablePath path, int bucket, int bucketCount) {
        super(bucket, path, System.currentTimeMillis());
    }

    /** A row that stock writes starts a batch of stock's. */
    @Override
    public final boolean tryAppend(WriteRecord record, WriteCallback callback) {
        return false;
    }

    /** Null, as this connector writes no statistics. */
    @Nullable
    protected static byte[] statisticsOf(TableInfo table, Consumer<Consumer<InternalRow>> rows) {
        return null;
    }
}
