package org.apache.fluss.flink.source;

import io.flussnative.suites.NativeReads;
import io.flussnative.suites.RepeatAfterSetUpRace;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith({NativeReads.class, RepeatAfterSetUpRace.class})
class NativeBinlogVirtualTableIT extends BinlogVirtualTableITCase {}
