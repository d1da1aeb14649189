package io.flussnative.bench.worker;

import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicReference;

/** What the worker shares with the source and sink of the job that runs in its JVM. */
final class Run {
    private static volatile Run current;

    final Job job;
    final AtomicReference<Clocks> firstRow = new AtomicReference<>();
    final AtomicReference<Clocks> firstSplit = new AtomicReference<>();
    final PeakMemory memory = new PeakMemory();
    final List<TallySink> sinks = new CopyOnWriteArrayList<>();
    final List<String> firstRows = new CopyOnWriteArrayList<>();
    final List<Long> arrivalMicros = new CopyOnWriteArrayList<>();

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

    boolean isComplete() {
        return tally().rows >= job.resultRows && SourceCounters.sourceRows() >= job.sourceRows;
    }
}
