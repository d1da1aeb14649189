package org.apache.fluss.flink.adapter;

import java.util.List;
import java.util.Map;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.api.Schema;
import org.apache.flink.table.catalog.CatalogMaterializedTable;
import org.apache.flink.table.catalog.IntervalFreshness;
import org.apache.flink.table.catalog.TableDistribution;

/** Flink 2.3 keeps the query of a materialized table both as it was typed and expanded. */
@Internal
public final class CatalogMaterializedTableAdapter {
    private final CatalogMaterializedTable.Builder table = CatalogMaterializedTable.newBuilder();

    private CatalogMaterializedTableAdapter() {}

    public static CatalogMaterializedTableAdapter newAdapter() {
        return new CatalogMaterializedTableAdapter();
    }

    public static String getOriginalQuery(CatalogMaterializedTable table) {
        return table.getOriginalQuery();
    }

    public static String getExpandedQuery(CatalogMaterializedTable table) {
        return table.getExpandedQuery();
    }

    /** The two queries have taken its place, and the connector sets them too. */
    public CatalogMaterializedTableAdapter definitionQuery(String unused) {
        return this;
    }

    public CatalogMaterializedTableAdapter schema(Schema value) {
        table.schema(value);
        return this;
    }

    public CatalogMaterializedTableAdapter comment(String value) {
        table.comment(value);
        return this;
    }

    public CatalogMaterializedTableAdapter partitionKeys(List<String> value) {
        table.partitionKeys(value);
        return this;
    }

    public CatalogMaterializedTableAdapter options(Map<String, String> value) {
        table.options(value);
        return this;
    }

    public CatalogMaterializedTableAdapter snapshot(Long value) {
        table.snapshot(value);
        return this;
    }

    public CatalogMaterializedTableAdapter originalQuery(String value) {
        table.originalQuery(value);
        return this;
    }

    public CatalogMaterializedTableAdapter expandedQuery(String value) {
        table.expandedQuery(value);
        return this;
    }

    public CatalogMaterializedTableAdapter freshness(IntervalFreshness value) {
        table.freshness(value);
        return this;
    }

    public CatalogMaterializedTableAdapter logicalRefreshMode(
            CatalogMaterializedTable.LogicalRefreshMode value) {
        table.logicalRefreshMode(value);
        return this;
    }

    public CatalogMaterializedTableAdapter refreshMode(CatalogMaterializedTable.RefreshMode value) {
        table.refreshMode(value);
        return this;
    }

    public CatalogMaterializedTableAdapter refreshStatus(
            CatalogMaterializedTable.RefreshStatus value) {
        table.refreshStatus(value);
        return this;
    }

    public CatalogMaterializedTableAdapter refreshHandlerDescription(String value) {
        table.refreshHandlerDescription(value);
        return this;
    }

    public CatalogMaterializedTableAdapter serializedRefreshHandler(byte[] value) {
        table.serializedRefreshHandler(value);
        return this;
    }

    public CatalogMaterializedTableAdapter distribution(TableDistribution value) {
        table.distribution(value);
        return this;
    }

    public CatalogMaterializedTable build() {
        return table.build();
    }
}
