package org.apache.fluss.flink.source;

import io.flussnative.suites.NoFallback;
import org.junit.jupiter.api.extension.ExtendWith;

/** Its queries are answered at planning, so no source runs. */
@ExtendWith(NoFallback.class)
class NativeTableSourceBatchIT extends FlinkTableSourceBatchITCase {}
