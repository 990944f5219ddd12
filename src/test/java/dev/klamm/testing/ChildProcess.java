package dev.klamm.testing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * A command that can be started, signalled and started again, with the output of all its runs in one file. Closing
 * kills it, and so does the end of this process.
 */
public final class ChildProcess implements AutoCloseable {
    /** The {@code java} command of the JDK that runs the tests. */
    public static final String JAVA =
            Path.of(System.getProperty("java.home"), "bin", "java").toString();

    private static final Duration EXIT_TIMEOUT = Duration.ofMinutes(5);
    private static final Set<Process> RUNNING = ConcurrentHashMap.newKeySet();

    static {
        Runtime.getRuntime().addShutdownHook(new Thread(() -> RUNNING.forEach(Process::destroyForcibly)));
    }

    public record Streams(List<String> lines, String errors) {}

    private final ProcessBuilder builder;
    private final Path log;
    private @Nullable Process process;

    /** Starts nothing yet. Standard output and standard error go to the log. */
    public ChildProcess(List<String> command, Path log) {
        this(new ProcessBuilder(List.copyOf(command)).redirectErrorStream(true), log);
    }

    ChildProcess(ProcessBuilder builder, Path log) {
        this.builder = builder.redirectOutput(Redirect.appendTo(log.toFile()));
        this.log = log;
    }

    /** Starts a program with its input closed, and without this process's {@code KLAMM_} variables. */
    public static ChildProcess launch(Path workingDir, Map<String, String> environment, List<String> command) {
        return launch(
                new ProcessBuilder(command).directory(workingDir.toFile()).redirectErrorStream(true), environment);
    }

    static ChildProcess launch(ProcessBuilder builder, Map<String, String> environment) {
        builder.environment().keySet().removeIf(name -> name.startsWith("KLAMM_"));
        builder.environment().putAll(environment);
        try {
            var program = new ChildProcess(builder, temporaryFile());
            program.start();
            program.input().close();
            return program;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Runs a program that must succeed on these lines of input, and keeps its output and its errors apart. */
    public static Streams feed(Map<String, String> environment, List<String> command, List<String> input)
            throws IOException {
        Path errors = temporaryFile();
        var builder = new ProcessBuilder(command)
                .redirectInput(Files.write(temporaryFile(), input).toFile())
                .redirectError(errors.toFile());
        try (ChildProcess program = launch(builder, environment)) {
            int status = program.awaitExit();
            var streams = new Streams(program.output().lines().toList(), Files.readString(errors));
            assertThat(status).as("%s printed %s", command, streams).isZero();
            return streams;
        }
    }

    /** Runs a program that must succeed, and returns its output. */
    public static String run(Path workingDir, Map<String, String> environment, List<String> command) {
        try (ChildProcess program = launch(workingDir, environment, command)) {
            int status = program.awaitExit();
            assertThat(status).as("%s%n%s", command, program.output()).isZero();
            return program.output();
        }
    }

    public void start() {
        try {
            Files.createDirectories(log.getParent());
            process = builder.start();
            RUNNING.add(process);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Starts the command, waits for it to exit, and throws if it fails. */
    public void runToEnd() {
        start();
        if (awaitExit() != 0) {
            throw new IllegalStateException(builder.command().get(0) + " failed. Its output is in " + log + ".");
        }
    }

    public OutputStream input() {
        return requireNonNull(process).getOutputStream();
    }

    public Path log() {
        return log;
    }

    /** What the log holds so far. */
    public String output() {
        try {
            return new String(Files.readAllBytes(log), UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public void awaitOutput(String text) {
        await().atMost(Clients.TIMEOUT)
                .pollInterval(Duration.ofMillis(20))
                .until(() -> output().contains(text) || !isAlive());
        assertThat(output()).contains(text);
    }

    public boolean isAlive() {
        return process != null && process.isAlive();
    }

    public long pid() {
        return requireNonNull(process).pid();
    }

    /** Waits for the process to exit, and returns its exit status. */
    public int awaitExit() {
        return awaitExit(EXIT_TIMEOUT);
    }

    int awaitExit(Duration timeout) {
        Process ending = requireNonNull(process);
        try {
            if (!ending.waitFor(timeout.toMillis(), TimeUnit.MILLISECONDS)) {
                throw new IllegalStateException("Process " + ending.pid() + " does not end. See " + log + ".");
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IllegalStateException(e);
        }
        RUNNING.remove(ending);
        return ending.exitValue();
    }

    /** Sends SIGTERM, and returns the exit status. */
    public int terminate() {
        return terminate(EXIT_TIMEOUT);
    }

    int terminate(Duration timeout) {
        requireNonNull(process).destroy();
        return awaitExit(timeout);
    }

    /** Sends SIGKILL if the process runs, and waits for it to exit. */
    public void kill() {
        if (process != null) {
            process.destroyForcibly();
            awaitExit();
        }
    }

    public void freeze() {
        signal("STOP");
    }

    public void thaw() {
        signal("CONT");
    }

    @Override
    public void close() {
        kill();
    }

    private void signal(String name) {
        new ChildProcess(List.of("sh", "-c", "kill -" + name + " " + pid()), log).runToEnd();
    }

    private static Path temporaryFile() throws IOException {
        Path file = Files.createTempFile("klamm-program", ".log");
        file.toFile().deleteOnExit();
        return file;
    }
}
