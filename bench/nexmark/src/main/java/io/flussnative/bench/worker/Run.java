package io.flussnative.bench.worker;

import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;

/** What the worker shares with the source and sink of the job that runs in its JVM. */
final class Run {
    private static volatile Run current;

    final Job job;
    final AtomicReference<Clocks> firstRow = new AtomicReference<>();
    final AtomicReference<Clocks> firstSplit = new AtomicReference<>();
    final PeakMemory memory = new PeakMemory();
    final List<TallySink> sinks = new CopyOnWriteArrayList<>();
    final AtomicInteger finishedSinks = new AtomicInteger();
    final List<String> firstRows = new CopyOnWriteArrayList<>();
    final List<Long> arrivalMicros = new CopyOnWriteArrayList<>();
    final List<Long> departureMicros = new CopyOnWriteArrayList<>();

    private Run(Job job) {
        this.job = job;
    }

    static Run begin(Job job) {
        SourceCounters.forget();
        current = new Run(job);
        return current;
    }

    static Run current() {
        return current;
    }

    Tally tally() {
        Tally tally = new Tally();
        sinks.forEach(sink -> sink.addTo(tally));
        return tally;
    }

    /** A query whose results come late is timed from its source's first row. */
    boolean hasStarted() {
        if ((job.drains || job.select != null) && SourceCounters.sourceRows() > 0) {
            firstRow.compareAndSet(null, new Clocks());
        }
        return firstRow.get() != null;
    }

    boolean isComplete() {
        return (job.drains || tally().rows >= job.resultRows)
                && SourceCounters.sourceRows() >= job.sourceRows;
    }

    boolean isDrained() {
        return !sinks.isEmpty() && finishedSinks.get() == sinks.size();
    }
}
