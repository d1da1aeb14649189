package org.apache.fluss.flink.adapter;

import java.util.Optional;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.connector.source.abilities.SupportsLookupCustomShuffle;

/** Flink 2 lets a table say to which subtask the rows of a look-up join go. */
@Internal
public interface SupportsLookupCustomShuffleAdapter extends SupportsLookupCustomShuffle {
    /** The connector's name for Flink's partitioner. */
    interface InputDataPartitionerAdapter extends InputDataPartitioner {}

    Optional<InputDataPartitionerAdapter> getPartitionerAdapter();

    @Override
    default Optional<InputDataPartitioner> getPartitioner() {
        return getPartitionerAdapter().map(InputDataPartitioner.class::cast);
    }
}
