package io.flussnative.cluster;

import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** A JobManager and TaskManagers with two slots among them, started by Flink's own scripts. */
public final class FlinkCluster implements AutoCloseable {
    public static final int SLOTS = 2;

    public final FlinkDistribution distribution;
    private final ChildProcess jobManager;
    private final List<ChildProcess> taskManagers = new ArrayList<>();
    private final HttpClient http =
            HttpClient.newBuilder().proxy(HttpClient.Builder.NO_PROXY).build();

    /** The jars go into lib/. There are one or two TaskManagers. */
    public FlinkCluster(String version, List<Path> jars, int taskManagerCount) {
        distribution = new FlinkDistribution(version, jars);
        jobManager = daemon("jobmanager", "jobmanager.sh");
        try {
            jobManager.start();
            for (int id = 0; id < taskManagerCount; id++) {
                taskManagers.add(
                        daemon(
                                "taskmanager-" + id,
                                "taskmanager.sh",
                                "-Dtaskmanager.numberOfTaskSlots=" + SLOTS / taskManagerCount));
                taskManagers.get(id).start();
            }
            jobManager.awaitReady(() -> overview("slots-total") == SLOTS);
        } catch (RuntimeException e) {
            close();
            throw e;
        }
    }

    /** The log and standard output of a TaskManager, over all its lives. */
    public String output(int taskManager) {
        return taskManagers.get(taskManager).output();
    }

    public String outputOfTaskManagers() {
        return taskManagers.stream().map(ChildProcess::output).collect(Collectors.joining());
    }

    public String outputOfJobManager() {
        return jobManager.output();
    }

    /** The job's operators with their descriptions, as the web UI shows them. */
    public String planOf(String job) throws IOException {
        return request("GET", "/jobs/" + job + "/plan");
    }

    /** What the REST API says of the job's accumulators. */
    public String accumulatorsOf(String job) throws IOException {
        return request("GET", "/jobs/" + job + "/accumulators");
    }

    public String webInterface() {
        return "http://" + Loopback.address(distribution.restPort);
    }

    public Footprint footprint(int taskManager) {
        return new Footprint(distribution.javaHome, taskManagers.get(taskManager).pid());
    }

    /** Sends SIGKILL, and does not wait for the successor to be ready. */
    public void replaceTaskManager(int id) {
        taskManagers.get(id).kill();
        taskManagers.get(id).start();
    }

    /** Returns once every slot is free. */
    public void cancelJobs() {
        jobManager.awaitReady(
                () -> {
                    Matcher job =
                            Pattern.compile(
                                            "\"id\":\"(\\w+)\",\"status\":\"(?:RUNNING|RESTARTING)\"")
                                    .matcher(request("GET", "/jobs"));
                    while (job.find()) {
                        request("PATCH", "/jobs/" + job.group(1));
                    }
                    return overview("jobs-running") == 0 && overview("slots-available") == SLOTS;
                });
    }

    @Override
    public void close() {
        taskManagers.forEach(ChildProcess::kill);
        jobManager.kill();
        distribution.close();
    }

    private ChildProcess daemon(String name, String script, String... settings) {
        Path dir = distribution.dir.resolve(name);
        List<String> command =
                ChildProcess.endingWithParent(
                        dir.resolve("scratch"), distribution.script(script), "start-foreground");
        command.addAll(List.of(settings));
        return new ChildProcess(dir, command, distribution.environment());
    }

    private int overview(String figure) throws IOException {
        Matcher found =
                Pattern.compile("\"" + figure + "\":(\\d+)").matcher(request("GET", "/overview"));
        return found.find() ? Integer.parseInt(found.group(1)) : -1;
    }

    private String request(String method, String path) throws IOException {
        HttpRequest request =
                HttpRequest.newBuilder(URI.create(webInterface() + path))
                        .method(method, HttpRequest.BodyPublishers.noBody())
                        .version(HttpClient.Version.HTTP_1_1)
                        .timeout(Duration.ofSeconds(30))
                        .build();
        try {
            return http.send(request, HttpResponse.BodyHandlers.ofString()).body();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IllegalStateException("Interrupted while asking Flink", e);
        }
    }
}
