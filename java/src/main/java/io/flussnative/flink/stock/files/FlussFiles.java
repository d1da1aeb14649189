package io.flussnative.flink.stock.files;

import java.io.IOException;
import org.apache.flink.annotation.Internal;
import org.apache.fluss.client.ConnectionFactory;
import org.apache.fluss.client.FlussConnection;
import org.apache.fluss.config.Configuration;
import org.apache.fluss.fs.FSDataInputStream;
import org.apache.fluss.fs.FsPath;

/** Remote log and KV snapshots, through Fluss's file system plugins. */
@Internal
public final class FlussFiles implements StockFiles {
    /** It sets the plugins up, and keeps them supplied with the servers' storage tokens. */
    private final FlussConnection connection;

    public FlussFiles(Configuration config) {
        connection =
                (FlussConnection) ConnectionFactory.createConnection(new Configuration(config));
        connection.getOrCreateRemoteFileDownloader();
    }

    @Override
    public long size(String path) throws IOException {
        FsPath file = new FsPath(path);
        return file.getFileSystem().getFileStatus(file).getLen();
    }

    @Override
    public OpenFile open(String path) throws IOException {
        FsPath file = new FsPath(path);
        FSDataInputStream stream = file.getFileSystem().open(file);
        return new OpenFile(stream, stream::seek);
    }

    @Override
    public void close() throws IOException {
        try {
            connection.close();
        } catch (Exception e) {
            throw new IOException(e);
        }
    }
}
