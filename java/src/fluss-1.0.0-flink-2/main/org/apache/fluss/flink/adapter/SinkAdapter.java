package org.apache.fluss.flink.adapter;

import java.io.IOException;
import org.apache.flink.annotation.Internal;
import org.apache.flink.api.common.operators.MailboxExecutor;
import org.apache.flink.api.connector.sink2.Sink;
import org.apache.flink.api.connector.sink2.SinkWriter;
import org.apache.flink.api.connector.sink2.WriterInitContext;
import org.apache.flink.metrics.groups.SinkWriterMetricGroup;

/** Flink 2 has only the newer of the two contexts for a writer. */
@Internal
public abstract class SinkAdapter<T> implements Sink<T> {
    private static final long serialVersionUID = 1L;

    @Override
    public SinkWriter<T> createWriter(WriterInitContext task) throws IOException {
        int subtask = task.getTaskInfo().getIndexOfThisSubtask();
        return createWriter(task.getMailboxExecutor(), task.metricGroup(), subtask);
    }

    protected abstract SinkWriter<T> createWriter(
            MailboxExecutor mailbox, SinkWriterMetricGroup metrics, int subtask);
}
