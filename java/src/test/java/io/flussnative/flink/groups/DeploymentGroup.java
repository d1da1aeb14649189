package io.flussnative.flink.groups;

import org.junit.platform.suite.api.IncludeClassNamePatterns;
import org.junit.platform.suite.api.SelectPackages;
import org.junit.platform.suite.api.Suite;

/** The tests that start Flink's distributions and other JVMs. */
@Suite
@SelectPackages({"io.flussnative.flink.deployment"})
@IncludeClassNamePatterns(".*IT")
class DeploymentGroup {}
