package io.flussnative.flink.testing;

import org.apache.paimon.catalog.Catalog;
import org.apache.paimon.catalog.CatalogContext;
import org.apache.paimon.catalog.CatalogFactory;
import org.apache.paimon.catalog.Identifier;
import org.apache.paimon.disk.IOManager;
import org.apache.paimon.fs.Path;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.sink.BatchTableCommit;
import org.apache.paimon.table.sink.BatchTableWrite;
import org.apache.paimon.table.sink.BatchWriteBuilder;

/** Works on a Paimon lake on local files, as another tool than Fluss would. */
@SuppressWarnings("try") // Paimon's resources may throw InterruptedException on close.
public final class PaimonTools {
    private PaimonTools() {}

    public static Catalog catalog(Lake lake) {
        return CatalogFactory.createCatalog(
                CatalogContext.create(new Path(lake.warehouse.location())));
    }

    public static IOManager scratch(Lake lake) {
        return IOManager.create(lake.warehouse.location() + "/scratch");
    }

    public static Identifier nameOf(TestTable table) {
        return Identifier.create(Fluss.DATABASE, table.toString());
    }

    /** Compacts every bucket of every partition. */
    public static void compact(Lake lake, TestTable table, boolean fully) throws Exception {
        try (Catalog catalog = catalog(lake);
                IOManager scratch = scratch(lake)) {
            FileStoreTable stored = (FileStoreTable) catalog.getTable(nameOf(table));
            BatchWriteBuilder builder = stored.newBatchWriteBuilder();
            try (BatchTableWrite write = builder.newWrite();
                    BatchTableCommit commit = builder.newCommit()) {
                write.withIOManager(scratch);
                for (var bucket : stored.newSnapshotReader().bucketEntries()) {
                    write.compact(bucket.partition(), bucket.bucket(), fully);
                }
                commit.commit(write.prepareCommit());
            }
        }
    }
}
