package io.flussnative.flink.deployment;

import io.flussnative.flink.testing.Diagnostics;
import java.util.stream.Stream;
import org.apache.flink.table.api.TableEnvironment;

/** Exits while a reader on a mini cluster has batches queued. Takes the servers and the table. */
public final class ExitInMidRead {
    private ExitInMidRead() {}

    public static void main(String[] args) {
        TableEnvironment tables = ReadJob.connect(args[0]);
        Stream.of("rest.bind-address", "jobmanager.bind-host", "taskmanager.bind-host")
                .forEach(key -> tables.getConfig().set(key, "127.0.0.1"));
        tables.executeSql("SELECT * FROM " + args[1]).collect().next();
        System.out.println("open readers: " + Diagnostics.liveReaders());
        System.exit(0);
    }
}
