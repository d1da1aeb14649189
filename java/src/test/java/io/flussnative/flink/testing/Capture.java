package io.flussnative.flink.testing;

import static java.util.stream.Collectors.toList;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.runtime.state.FunctionInitializationContext;
import org.apache.flink.runtime.state.FunctionSnapshotContext;
import org.apache.flink.streaming.api.checkpoint.CheckpointedFunction;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.DataStreamSink;
import org.apache.flink.streaming.api.functions.ProcessFunction;
import org.apache.flink.streaming.api.functions.sink.v2.DiscardingSink;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.types.Row;
import org.apache.flink.util.Collector;

/**
 * The end of a test's job. It takes part in checkpoints: after a failure it forgets the rows that
 * came after the restored one, as an exactly-once sink would.
 */
final class Capture {
    private static final Map<String, Capture> BY_ID = new ConcurrentHashMap<>();
    private static final Duration THROTTLE = Duration.ofMillis(10);

    final String id = UUID.randomUUID().toString();
    final AtomicBoolean failAtNextRow = new AtomicBoolean();
    final AtomicInteger starts = new AtomicInteger();
    private final AtomicInteger openRecorders = new AtomicInteger();
    volatile boolean throttled;
    volatile boolean held;
    private volatile int sizeAtCheckpoint;

    private final Map<Integer, List<Arrival>> bySubtask = new TreeMap<>();
    private RowType type;

    /** A row as it came, and its fields, which must stay valid after their batch is gone. */
    static final class Arrival {
        final RowData original;
        final GenericRowData fields;
        final Long timestamp;

        Arrival(RowData original, GenericRowData fields, Long timestamp) {
            this.original = original;
            this.fields = fields;
            this.timestamp = timestamp;
        }
    }

    Capture() {
        BY_ID.put(id, this);
        Cleanup.afterTest(() -> BY_ID.remove(id));
    }

    static DataStreamSink<?> attach(String id, DataStream<RowData> stream) {
        RowType type = ((InternalTypeInfo<RowData>) stream.getType()).toRowType();
        BY_ID.get(id).type = type;
        return stream.process(new Recorder(id, type), Types.INT).sinkTo(new DiscardingSink<>());
    }

    /** For a job of one subtask. */
    synchronized void forgetRowsAfterCheckpoint() {
        of(0).subList(sizeAtCheckpoint, of(0).size()).clear();
    }

    boolean isClosed() {
        return openRecorders.get() == 0;
    }

    synchronized int size() {
        return bySubtask.values().stream().mapToInt(List::size).sum();
    }

    /** In order of arrival, one subtask after another. */
    synchronized List<Arrival> arrivals() {
        return bySubtask.values().stream().flatMap(List::stream).collect(toList());
    }

    List<Row> rows() {
        return arrivals().stream()
                .<RowData>map(arrival -> arrival.fields)
                .map(Rows.toExternal(type))
                .collect(toList());
    }

    private synchronized List<Arrival> of(int subtask) {
        return bySubtask.computeIfAbsent(subtask, unused -> new ArrayList<>());
    }

    private static final class Recorder extends ProcessFunction<RowData, Integer>
            implements CheckpointedFunction {
        private static final long serialVersionUID = 1L;

        private final String id;
        private final RowData.FieldGetter[] getters;
        private transient Capture capture;
        private transient List<Arrival> arrivals;
        private transient String owner;
        private transient ListState<String> counts;

        Recorder(String id, RowType type) {
            this.id = id;
            getters = new RowData.FieldGetter[type.getFieldCount()];
            Arrays.setAll(getters, i -> RowData.createFieldGetter(type.getTypeAt(i), i));
        }

        @Override
        public void initializeState(FunctionInitializationContext context) throws Exception {
            int subtask = getRuntimeContext().getTaskInfo().getIndexOfThisSubtask();
            capture = BY_ID.get(id);
            capture.openRecorders.incrementAndGet();
            arrivals = capture.of(subtask);
            owner = id + "/" + subtask + "/";
            counts =
                    context.getOperatorStateStore()
                            .getUnionListState(new ListStateDescriptor<>("counts", Types.STRING));
            // A savepoint of another job holds no count of ours, so we start empty.
            int kept = 0;
            for (String count : counts.get()) {
                if (count.startsWith(owner)) {
                    kept = Integer.parseInt(count.substring(owner.length()));
                }
            }
            synchronized (capture) {
                arrivals.subList(kept, arrivals.size()).clear();
            }
            capture.starts.incrementAndGet();
        }

        @Override
        public void close() {
            if (capture != null) {
                capture.openRecorders.decrementAndGet();
            }
        }

        @Override
        public void snapshotState(FunctionSnapshotContext context) throws Exception {
            counts.update(List.of(owner + arrivals.size()));
            capture.sizeAtCheckpoint = arrivals.size();
        }

        @Override
        public void processElement(RowData row, Context context, Collector<Integer> out) {
            if (capture.failAtNextRow.compareAndSet(true, false)) {
                throw new IllegalStateException("The test asked for this failure");
            }
            GenericRowData fields = new GenericRowData(row.getRowKind(), getters.length);
            for (int i = 0; i < getters.length; i++) {
                fields.setField(i, getters[i].getFieldOrNull(row));
            }
            synchronized (capture) {
                arrivals.add(new Arrival(row, fields, context.timestamp()));
            }
            if (capture.throttled) {
                LockSupport.parkNanos(THROTTLE.toNanos());
            }
            while (capture.held && !Thread.currentThread().isInterrupted()) {
                LockSupport.parkNanos(THROTTLE.toNanos());
            }
        }
    }
}
