package io.flussnative.flink.snapshot;

import io.flussnative.flink.testing.EveryConnector;
import io.flussnative.flink.testing.Fluss;

@EveryConnector
class LocalHistoryIT extends HistoryCases {
    @Override
    protected Fluss fluss() {
        return Fluss.onLocalFiles();
    }
}
