package io.flussnative.flink.snapshot;

import io.flussnative.flink.testing.EveryJar;
import io.flussnative.flink.testing.Fluss;

@EveryJar
class LocalHistoryIT extends HistoryCases {
    @Override
    protected Fluss fluss() {
        return Fluss.onLocalFiles();
    }
}
