package io.flussnative.flink.planner;

import org.apache.calcite.rel.RelNode;

/** One of the {@link HeadNodes}, or an {@link AggregatingNode}. */
interface HeadNode extends RelNode {
    Head head();
}
