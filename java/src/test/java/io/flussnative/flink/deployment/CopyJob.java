package io.flussnative.flink.deployment;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.api.bridge.java.StreamStatementSet;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;
import org.apache.flink.types.Row;

/**
 * Copies changelogs to files, slowly and exactly once. Takes a CREATE CATALOG c, a folder and
 * tables. An INSERT among those runs as it is.
 */
public final class CopyJob {
    private static final Duration PER_ROW = Duration.ofMillis(4);

    private CopyJob() {}

    public static void main(String[] args) throws Exception {
        StreamExecutionEnvironment env = StreamExecutionEnvironment.getExecutionEnvironment();
        StreamTableEnvironment tables = StreamTableEnvironment.create(env);
        tables.executeSql(args[0]);
        StreamStatementSet copies = tables.createStatementSet();
        for (String table : List.of(args).subList(2, args.length)) {
            if (table.startsWith("INSERT")) {
                copies.addInsertSql(table);
                continue;
            }
            tables.executeSql(
                    String.format(
                            "CREATE TABLE %s (line STRING) WITH ('connector'='filesystem', 'format'='raw', 'path'='%s/%1$s',"
                                    + " 'sink.rolling-policy.rollover-interval'='1s', 'sink.rolling-policy.check-interval'='1s')",
                            table, args[1]));
            DataStream<String> lines =
                    tables.toChangelogStream(tables.from("c.fluss." + table))
                            .map(CopyJob::slowly, Types.STRING);
            copies.addInsert(table, tables.fromDataStream(lines));
        }

        copies.attachAsDataStream();
        env.executeAsync();
    }

    private static String slowly(Row row) {
        LockSupport.parkNanos(PER_ROW.toNanos());
        return row.getKind().shortString() + " " + row.getField(0) + " " + row.getField(1);
    }
}
