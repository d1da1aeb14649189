package io.flussnative.bench.worker;

import java.util.List;
import java.util.Map;

/** What a worker saw in one run. It travels as JSON. */
public final class Measurement {
    /** From submitting the job to its first result row. */
    public long startUpNanos;

    /** From the first result row to the last. */
    public long wallNanos;

    /** The whole process's CPU from the first split, or without one the first row, to the last. */
    public long cpuNanos;

    /** The same from the first row. */
    public long cpuNanosSinceFirstRow;

    /** The whole process's CPU before {@link #cpuNanos} begins. */
    public long startUpCpuNanos;

    /** From the assignment of the first split to the first result row, on the 0.9.1 connector. */
    public long firstRowNanos;

    /**
     * The most by which the process's memory exceeded that before the job, where the system tells.
     */
    public long peakMemoryBytes;

    /** The CPU from first row to last by thread name, where the system tells. */
    public Map<String, Long> cpuNanosByThread;

    /** The same while the job was held after its last row. */
    public Map<String, Long> heldCpuNanosByThread;

    public long sourceRows;
    public long nativeRows;
    public long fallbackRows;
    public long deferredRows;
    public long nativeRowsWritten;
    public Tally result;
    public List<String> firstRows;
    public List<Long> arrivalMicros;
    public List<Long> departureMicros;
}
