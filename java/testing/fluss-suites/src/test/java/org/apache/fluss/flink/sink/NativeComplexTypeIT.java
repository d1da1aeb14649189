package org.apache.fluss.flink.sink;

import io.flussnative.suites.NativeReads;
import io.flussnative.suites.RepeatAfterSetUpRace;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith({NativeReads.class, RepeatAfterSetUpRace.class})
class NativeComplexTypeIT extends FlinkComplexTypeITCase {}
