package org.apache.fluss.flink.sink;

import io.flussnative.suites.NativeReads;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(NativeReads.class)
class NativeComplexTypeIT extends FlinkComplexTypeITCase {}
