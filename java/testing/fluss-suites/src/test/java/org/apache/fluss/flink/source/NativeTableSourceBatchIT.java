package org.apache.fluss.flink.source;

import io.flussnative.suites.NoFallback;
import io.flussnative.suites.RepeatAfterSetUpRace;
import org.junit.jupiter.api.extension.ExtendWith;

/** Its queries are answered at planning, so no source runs. */
@ExtendWith({NoFallback.class, RepeatAfterSetUpRace.class})
class NativeTableSourceBatchIT extends FlinkTableSourceBatchITCase {}
