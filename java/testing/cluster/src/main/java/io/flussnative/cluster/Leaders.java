package io.flussnative.cluster;

import java.util.List;
import org.apache.fluss.client.admin.Admin;
import org.apache.fluss.client.admin.FlussAdmin;
import org.apache.fluss.metadata.TablePath;
import org.apache.fluss.rpc.messages.MetadataRequest;
import org.apache.fluss.rpc.messages.MetadataResponse;
import org.apache.fluss.rpc.messages.PbBucketMetadata;

/**
 * Tells whether a new table or partition has its leaders, asking only the coordinator.
 *
 * <p>A tablet server that is asked too early reads the buckets from ZooKeeper, without leaders, and
 * can store that answer over the coordinator's newer one. It then knows no leader for good.
 */
public final class Leaders {
    private Leaders() {}

    public static boolean areElected(Admin admin, TablePath table) {
        return allLed(ask(admin, about(table)).getTableMetadataAt(0).getBucketMetadatasList());
    }

    public static boolean areElected(Admin admin, TablePath table, String partition) {
        MetadataRequest request = about(table);
        request.addPartitionsPath()
                .setDatabaseName(table.getDatabaseName())
                .setTableName(table.getTableName())
                .setPartitionName(partition);
        return allLed(ask(admin, request).getPartitionMetadataAt(0).getBucketMetadatasList());
    }

    private static MetadataRequest about(TablePath table) {
        MetadataRequest request = new MetadataRequest();
        request.addTablePath()
                .setDatabaseName(table.getDatabaseName())
                .setTableName(table.getTableName());
        return request;
    }

    private static MetadataResponse ask(Admin admin, MetadataRequest request) {
        return ((FlussAdmin) admin).getAdminGateway().metadata(request).join();
    }

    private static boolean allLed(List<PbBucketMetadata> buckets) {
        return !buckets.isEmpty()
                && buckets.stream().allMatch(it -> it.hasLeaderId() && it.getLeaderId() >= 0);
    }
}
