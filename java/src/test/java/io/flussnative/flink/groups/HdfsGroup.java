package io.flussnative.flink.groups;

import org.junit.platform.suite.api.IncludeClassNamePatterns;
import org.junit.platform.suite.api.SelectPackages;
import org.junit.platform.suite.api.Suite;

/** These have a JVM of their own, because a login to Kerberos holds for all of it. */
@Suite
@SelectPackages({"io.flussnative.flink.hdfs"})
@IncludeClassNamePatterns(".*IT")
class HdfsGroup {}
