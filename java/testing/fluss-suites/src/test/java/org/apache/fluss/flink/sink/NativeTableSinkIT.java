package org.apache.fluss.flink.sink;

import io.flussnative.suites.NativeWrites;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(NativeWrites.class)
class NativeTableSinkIT extends FlinkTableSinkITCase {}
