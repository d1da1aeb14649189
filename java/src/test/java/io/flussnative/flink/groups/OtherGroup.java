package io.flussnative.flink.groups;

import org.junit.platform.suite.api.ExcludePackages;
import org.junit.platform.suite.api.IncludeClassNamePatterns;
import org.junit.platform.suite.api.SelectPackages;
import org.junit.platform.suite.api.Suite;

/** Every test that is in no other group, so that a new package is never left out. */
@Suite
@SelectPackages({"io.flussnative.flink"})
@ExcludePackages({
    "io.flussnative.flink.lake",
    "io.flussnative.flink.kernel",
    "io.flussnative.flink.hdfs",
    "io.flussnative.flink.remote",
    "io.flussnative.flink.snapshot",
    "io.flussnative.flink.deployment"
})
@IncludeClassNamePatterns(".*IT")
class OtherGroup {}
