package io.flussnative.flink.groups;

import org.junit.platform.suite.api.IncludeClassNamePatterns;
import org.junit.platform.suite.api.SelectPackages;
import org.junit.platform.suite.api.Suite;

/** The tests that share the clusters with remote log and snapshots. */
@Suite
@SelectPackages({"io.flussnative.flink.remote", "io.flussnative.flink.snapshot"})
@IncludeClassNamePatterns(".*IT")
class RemoteStorageGroup {}
