package org.apache.fluss.flink.security.acl;

import io.flussnative.suites.NativeReads;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(NativeReads.class)
class NativeAuthorizationIT extends FlinkAuthorizationITCase {}
