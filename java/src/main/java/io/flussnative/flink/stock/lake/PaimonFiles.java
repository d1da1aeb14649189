package io.flussnative.flink.stock.lake;

import io.flussnative.flink.stock.files.OpenFile;
import io.flussnative.flink.stock.files.StockFiles;
import java.io.IOException;
import java.util.Map;
import org.apache.fluss.metadata.TablePath;
import org.apache.paimon.catalog.Catalog;
import org.apache.paimon.catalog.CatalogContext;
import org.apache.paimon.catalog.CatalogFactory;
import org.apache.paimon.catalog.Identifier;
import org.apache.paimon.fs.FileIO;
import org.apache.paimon.fs.Path;
import org.apache.paimon.fs.SeekableInputStream;
import org.apache.paimon.options.Options;

/** The files of a Paimon table, as its catalog gives access to them. */
final class PaimonFiles implements StockFiles {
    private final FileIO files;

    @SuppressWarnings("try") // A catalog may throw InterruptedException on close.
    PaimonFiles(Map<String, String> catalogOptions, TablePath table) throws Exception {
        CatalogContext context = CatalogContext.create(Options.fromMap(catalogOptions));
        try (Catalog catalog = CatalogFactory.createCatalog(context)) {
            files =
                    catalog.getTable(
                                    Identifier.create(
                                            table.getDatabaseName(), table.getTableName()))
                            .fileIO();
        }
    }

    @Override
    public long size(String path) throws IOException {
        return files.getFileSize(new Path(path));
    }

    @Override
    public OpenFile open(String path) throws IOException {
        SeekableInputStream stream = files.newInputStream(new Path(path));
        return new OpenFile(stream, stream::seek);
    }

    /** Paimon shares its file systems within the JVM, and stock never closes them either. */
    @Override
    public void close() {}
}
