package io.flussnative.flink.deployment;

import org.apache.flink.table.api.EnvironmentSettings;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.types.Row;
import org.apache.flink.util.CloseableIterator;

/**
 * A user's program. Takes the servers, a table, its count of rows, and how many jobs to run in
 * turn.
 */
public final class ReadJob {
    private ReadJob() {}

    @SuppressWarnings("try") // The iterator may throw InterruptedException on close.
    public static void main(String[] args) throws Exception {
        TableEnvironment tables = connect(args[0]);
        for (int job = 0; job < Integer.parseInt(args[3]); job++) {
            try (CloseableIterator<Row> rows =
                    tables.executeSql("SELECT * FROM " + args[1]).collect()) {
                for (int row = 0; row < Integer.parseInt(args[2]); row++) {
                    System.out.println("job" + job + "> " + rows.next());
                }
            }
        }
    }

    static TableEnvironment connect(String servers) {
        TableEnvironment tables = TableEnvironment.create(EnvironmentSettings.inStreamingMode());
        tables.executeSql(
                "CREATE CATALOG c WITH ('type'='fluss', 'scan.native.mode'='require', 'bootstrap.servers'='"
                        + servers
                        + "')");
        tables.useCatalog("c");
        return tables;
    }
}
