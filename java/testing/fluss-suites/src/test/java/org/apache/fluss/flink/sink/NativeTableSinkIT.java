package org.apache.fluss.flink.sink;

import io.flussnative.suites.NativeWrites;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(NativeWrites.class)
class NativeTableSinkIT extends FlinkTableSinkITCase {
    /** It compares the text of a plan, in which a folded scan has another name. */
    @Test
    @Override
    void testInsertWithoutSpecifiedCols() {
        tEnv.getConfig().set("scan.native.fold", "false");
        super.testInsertWithoutSpecifiedCols();
    }
}
