package org.apache.fluss.flink.metrics;

import io.flussnative.suites.NativeReads;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(NativeReads.class)
class NativeMetricsIT extends FlinkMetricsITCase {}
