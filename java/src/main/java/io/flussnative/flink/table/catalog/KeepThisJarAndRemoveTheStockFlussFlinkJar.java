package io.flussnative.flink.table.catalog;

import java.io.IOException;
import java.io.InputStream;
import java.net.URL;
import java.net.URLConnection;
import java.nio.charset.StandardCharsets;
import java.util.Collections;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.factories.Factory;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The factory as Flink finds it. With the stock jar there too, Flink refuses both before either
 * runs, and lists their names. So this class's name is the only advice that can reach that error.
 */
@Internal
public final class KeepThisJarAndRemoveTheStockFlussFlinkJar extends NativeCatalogFactory {
    private static final Logger LOG = LoggerFactory.getLogger(NativeCatalogFactory.class);

    static {
        logWhereTheStockJarIs();
    }

    private static void logWhereTheStockJarIs() {
        String services = "META-INF/services/" + Factory.class.getName();
        try {
            for (URL list :
                    Collections.list(
                            NativeCatalogFactory.class.getClassLoader().getResources(services))) {
                if (namesStocksFactory(list)) {
                    LOG.error(
                            "Remove {}. fluss-flink-native contains and replaces it, and Flink cannot choose between them.",
                            list.getPath().replace("!/" + services, ""));
                }
            }
        } catch (IOException e) {
            LOG.debug("Cannot look for the stock jar.", e);
        }
    }

    private static boolean namesStocksFactory(URL list) throws IOException {
        URLConnection connection = list.openConnection();
        // A cached jar would stay open after its class loader has closed.
        connection.setUseCaches(false);
        try (InputStream in = connection.getInputStream()) {
            return new String(in.readAllBytes(), StandardCharsets.UTF_8)
                    .lines()
                    .anyMatch(
                            line ->
                                    line.matches(
                                            "org\\.apache\\.fluss\\.flink\\.catalog\\.\\w+\\s*"));
        }
    }
}
