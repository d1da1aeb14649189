package org.apache.fluss.flink.source;

import io.flussnative.suites.NativeReads;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(NativeReads.class)
class NativeTableSourceFailOverIT extends FlinkTableSourceFailOverITCase {}
