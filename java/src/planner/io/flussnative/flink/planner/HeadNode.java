package io.flussnative.flink.planner;

import org.apache.calcite.rel.RelNode;

/** One of the {@link HeadNodes}. */
interface HeadNode extends RelNode {
    Head head();
}
