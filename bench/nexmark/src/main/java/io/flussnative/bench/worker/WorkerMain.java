package io.flussnative.bench.worker;

import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/**
 * One side's JVM. It takes a {@link Job} per line of standard input, and ends when that closes.
 * Replies carry a prefix, because logs and profilers print to the same stream.
 */
public final class WorkerMain {
    static final String FIRST_ROW = "@bench first row";
    static final String RESULT = "@bench result ";
    static final ObjectMapper JSON = new ObjectMapper();

    private WorkerMain() {}

    public static void main(String[] args) throws Exception {
        JobRunner runner = new JobRunner(Integer.parseInt(args[0]));
        // Jobs run on another thread, so that this one sees the parent go even in mid-run.
        ExecutorService jobs = Executors.newSingleThreadExecutor(job -> new Thread(job, "bench"));
        new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8))
                .lines()
                .forEach(line -> jobs.execute(() -> serve(runner, line)));
        System.exit(0);
    }

    private static void serve(JobRunner runner, String request) {
        try {
            Job job = JSON.readValue(request, Job.class);
            Measurement measured = runner.run(job, () -> System.out.println(FIRST_ROW));
            System.out.println(RESULT + JSON.writeValueAsString(measured));
        } catch (Throwable failure) {
            failure.printStackTrace();
            System.exit(1);
        }
    }
}
