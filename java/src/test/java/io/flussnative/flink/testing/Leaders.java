package io.flussnative.flink.testing;

import java.util.List;
import org.apache.fluss.client.admin.Admin;
import org.apache.fluss.client.admin.FlussAdmin;
import org.apache.fluss.metadata.TablePath;
import org.apache.fluss.rpc.messages.MetadataRequest;
import org.apache.fluss.rpc.messages.MetadataResponse;
import org.apache.fluss.rpc.messages.PbBucketMetadata;

/**
 * Waits for the leaders of a new table or partition, asking only the coordinator.
 *
 * <p>A tablet server that is asked too early reads the buckets from ZooKeeper, without leaders, and
 * can store that answer over the coordinator's newer one. It then knows no leader for good.
 */
final class Leaders {
    private Leaders() {}

    static void awaitOfTable(Admin admin, TablePath table) {
        MetadataRequest request = about(table);
        Wait.until(
                "the leaders of " + table,
                () -> allLed(ask(admin, request).getTableMetadataAt(0).getBucketMetadatasList()));
    }

    static void awaitOfPartition(Admin admin, TablePath table, String partition) {
        MetadataRequest request = about(table);
        request.addPartitionsPath()
                .setDatabaseName(table.getDatabaseName())
                .setTableName(table.getTableName())
                .setPartitionName(partition);
        Wait.until(
                "the leaders of " + partition,
                () ->
                        allLed(
                                ask(admin, request)
                                        .getPartitionMetadataAt(0)
                                        .getBucketMetadatasList()));
    }

    private static MetadataRequest about(TablePath table) {
        MetadataRequest request = new MetadataRequest();
        request.addTablePath()
                .setDatabaseName(table.getDatabaseName())
                .setTableName(table.getTableName());
        return request;
    }

    private static MetadataResponse ask(Admin admin, MetadataRequest request) {
        return Wait.forSuccess(
                () -> ((FlussAdmin) admin).getAdminGateway().metadata(request).get());
    }

    private static boolean allLed(List<PbBucketMetadata> buckets) {
        return !buckets.isEmpty()
                && buckets.stream().allMatch(it -> it.hasLeaderId() && it.getLeaderId() >= 0);
    }
}
