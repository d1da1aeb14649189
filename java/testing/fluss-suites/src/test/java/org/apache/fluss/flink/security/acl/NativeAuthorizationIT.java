package org.apache.fluss.flink.security.acl;

import io.flussnative.suites.NativeReads;
import io.flussnative.suites.RepeatAfterSetUpRace;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith({NativeReads.class, RepeatAfterSetUpRace.class})
class NativeAuthorizationIT extends FlinkAuthorizationITCase {}
