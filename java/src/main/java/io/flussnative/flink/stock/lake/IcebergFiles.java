package io.flussnative.flink.stock.lake;

import io.flussnative.flink.stock.StockFields;
import io.flussnative.flink.stock.files.OpenFile;
import io.flussnative.flink.stock.files.StockFiles;
import java.io.Closeable;
import java.io.IOException;
import org.apache.fluss.config.Configuration;
import org.apache.fluss.metadata.TablePath;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.SeekableInputStream;

/** The files of an Iceberg table, as its catalog gives access to them. */
final class IcebergFiles implements StockFiles {
    private static final String CATALOGS =
            "org.apache.fluss.lake.iceberg.utils.IcebergCatalogUtils";

    /** It stays open, because it may renew the credentials. */
    private final Catalog catalog;

    private final FileIO files;

    IcebergFiles(Configuration catalogOptions, TablePath table) throws Exception {
        catalog = (Catalog) StockFields.call(CATALOGS, "createIcebergCatalog", catalogOptions);
        try {
            files =
                    catalog.loadTable(
                                    TableIdentifier.of(
                                            table.getDatabaseName(), table.getTableName()))
                            .io();
        } catch (RuntimeException e) {
            close();
            throw e;
        }
    }

    @Override
    public long size(String path) {
        return files.newInputFile(path).getLength();
    }

    @Override
    public OpenFile open(String path) {
        SeekableInputStream stream = files.newInputFile(path).newStream();
        return new OpenFile(stream, stream::seek);
    }

    @Override
    public void close() throws IOException {
        if (catalog instanceof Closeable) {
            ((Closeable) catalog).close();
        }
    }
}
