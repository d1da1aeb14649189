package io.flussnative.flink.groups;

import org.junit.platform.suite.api.IncludeClassNamePatterns;
import org.junit.platform.suite.api.SelectPackages;
import org.junit.platform.suite.api.Suite;

/** The tests that share the lakes. */
@Suite
@SelectPackages({"io.flussnative.flink.lake", "io.flussnative.flink.kernel"})
@IncludeClassNamePatterns(".*IT")
class LakeGroup {}
