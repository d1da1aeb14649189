package io.flussnative.bench;

import io.flussnative.cluster.Built;
import io.flussnative.cluster.FlinkCluster;
import io.flussnative.cluster.FlussCluster;
import io.flussnative.cluster.TieringService;
import io.flussnative.cluster.Warehouse;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import org.apache.flink.runtime.util.EnvironmentInformation;
import org.apache.fluss.client.Connection;
import org.apache.fluss.client.ConnectionFactory;
import org.apache.fluss.config.Configuration;
import org.apache.fluss.metadata.TablePath;
import picocli.CommandLine.Command;

/** Fluss with sample tables, and Flink's SQL client on our jar. All of it ends with the client. */
@Command(name = "playground", description = "Open Flink's SQL client on sample tables.")
final class Playground implements Callable<Integer> {
    private static final int ORDERS = 100_000;

    private static final String TO_TRY =
            String.join(
                    "%n",
                    "%nThe database shop has a log (clicks), a primary-key table (customers), and a",
                    "primary-key table with a Paimon lake and newer rows in its log (orders). Try:%n",
                    "  EXPLAIN SELECT url FROM clicks WHERE customer = 7;",
                    "  SELECT * FROM customers;    -- A stream: Ctrl-C ends it.",
                    "  SET 'execution.runtime-mode' = 'batch';",
                    "  SELECT status, COUNT(*), SUM(amount) FROM orders GROUP BY status;%n",
                    "In another terminal, without a JVM:%n",
                    "  %s --bootstrap-servers %s shop.orders --where 'amount > 990' > orders.arrows%n",
                    "Flink's web UI is at %s. QUIT; stops and deletes everything.%n%n");

    @Override
    @SuppressWarnings("try") // Fluss's connection may throw InterruptedException on close.
    public Integer call() throws Exception {
        Warehouse lake = Warehouse.onLocalFiles(Warehouse.Format.PAIMON);
        List<Path> lib = new ArrayList<>(Warehouse.jars(lake.format));
        lib.add(BuildOutput.nativeJar("0.9.1"));
        System.out.println("Starting Fluss and Flink");
        try (FlussCluster fluss =
                        FlussCluster.builder()
                                .config("kv.snapshot.interval", "10s")
                                .lake(lake)
                                .start();
                TieringService tiering = new TieringService(fluss, lake);
                FlinkCluster flink = new FlinkCluster(EnvironmentInformation.getVersion(), lib, 1);
                Connection client =
                        ConnectionFactory.createConnection(
                                Configuration.fromMap(
                                        Map.of("bootstrap.servers", fluss.bootstrapServers())))) {
            // A signal skips the closing below. Fluss cleans up after itself, and Flink is told to.
            Runtime.getRuntime().addShutdownHook(new Thread(flink::close));
            String catalog =
                    "CREATE CATALOG fluss WITH ('type' = 'fluss', 'bootstrap.servers' = '"
                            + fluss.bootstrapServers()
                            + "')";
            System.out.println("Writing the sample tables");
            run(flink, catalog, samples());
            System.out.println("Tiering the orders to the lake");
            tiering.runUntil(
                    Duration.ofMinutes(5),
                    () ->
                            client.getAdmin()
                                    .getLatestLakeSnapshot(TablePath.of("shop", "orders"))
                                    .handle((it, none) -> it != null)
                                    .join());
            run(
                    flink,
                    catalog,
                    List.of(
                            "INSERT INTO shop.orders VALUES (1, 1, 1000, 'refunded'), (2, 1, 5, 'refunded')"));
            System.out.printf(
                    TO_TRY,
                    Built.byCargo("fluss-scan"),
                    fluss.bootstrapServers(),
                    flink.webInterface());
            return flink.distribution.openSqlClient(
                    catalog,
                    "USE fluss.shop",
                    "SET 'sql-client.execution.result-mode' = 'tableau'");
        }
    }

    private static List<String> samples() {
        return List.of(
                "CREATE DATABASE shop",
                "USE shop",
                "CREATE TABLE clicks (customer INT, url STRING, clicked TIMESTAMP(3))",
                "CREATE TABLE customers (id INT PRIMARY KEY NOT ENFORCED, name STRING)",
                "CREATE TABLE orders (id INT PRIMARY KEY NOT ENFORCED, customer INT, amount INT, status STRING)"
                        + " WITH ('table.datalake.enabled' = 'true', 'table.datalake.freshness' = '30s')",
                "CREATE TEMPORARY TABLE numbers (n INT) WITH ('connector' = 'datagen', 'rows-per-second' = '1000000',"
                        + " 'fields.n.kind' = 'sequence', 'fields.n.start' = '1', 'fields.n.end' = '"
                        + ORDERS
                        + "')",
                "EXECUTE STATEMENT SET BEGIN"
                        + " INSERT INTO clicks SELECT MOD(n, 100), '/item/' || CAST(MOD(n, 977) AS STRING), TIMESTAMPADD(SECOND, n, TIMESTAMP '2025-01-01 00:00:00') FROM numbers;"
                        + " INSERT INTO customers SELECT n - 1, 'customer ' || CAST(n - 1 AS STRING) FROM numbers WHERE n <= 100;"
                        + " INSERT INTO orders SELECT n, MOD(n, 100), MOD(n * 37, 1000), IF(MOD(n, 7) = 0, 'open', 'paid') FROM numbers; END");
    }

    private static void run(FlinkCluster flink, String catalog, List<String> statements) {
        List<String> script =
                new ArrayList<>(
                        List.of(catalog, "USE CATALOG fluss", "SET 'table.dml-sync' = 'true'"));
        script.addAll(statements);
        String printed = flink.distribution.sql(script.toArray(new String[0]));
        if (printed.contains("[ERROR]")) {
            throw new IllegalStateException("The sample tables could not be written:\n" + printed);
        }
    }
}
