package dev.klamm.bench;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.SECONDS;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** A command that can be started, signalled and started again, with the output of all its lives in one file. */
public final class ServerProcess {
    /** Every server runs on the JDK that runs us. */
    public static final String JAVA =
            Path.of(System.getProperty("java.home"), "bin", "java").toString();

    private static final int EXIT_TIMEOUT_SECONDS = 300;
    private static final Set<Process> RUNNING = ConcurrentHashMap.newKeySet();

    static {
        Runtime.getRuntime().addShutdownHook(new Thread(() -> RUNNING.forEach(Process::destroyForcibly)));
    }

    private final List<String> command;
    private final Path log;
    private @Nullable Process process;

    public ServerProcess(List<String> command, Path log) {
        this.command = List.copyOf(command);
        this.log = log;
    }

    public void start() {
        try {
            Files.createDirectories(log.getParent());
            process = new ProcessBuilder(command)
                    .redirectErrorStream(true)
                    .redirectOutput(Redirect.appendTo(log.toFile()))
                    .start();
            RUNNING.add(process);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** For a command that ends by itself. */
    void runToEnd() {
        start();
        if (awaitExit() != 0) {
            throw new IllegalStateException(command.get(0) + " failed. Its output is in " + log + ".");
        }
    }

    /** Sends SIGTERM and waits for the end. */
    public void stop() {
        requireNonNull(process).destroy();
        awaitExit();
    }

    /** Sends SIGKILL, if the process runs, and waits for the end. */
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

    public boolean isAlive() {
        return process != null && process.isAlive();
    }

    public long pid() {
        return requireNonNull(process).pid();
    }

    public Path log() {
        return log;
    }

    private void signal(String name) {
        new ServerProcess(List.of("sh", "-c", "kill -" + name + " " + pid()), log).runToEnd();
    }

    public int awaitExit() {
        Process ending = requireNonNull(process);
        try {
            if (!ending.waitFor(EXIT_TIMEOUT_SECONDS, SECONDS)) {
                throw new IllegalStateException("Process " + ending.pid() + " does not end. See " + log + ".");
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IllegalStateException(e);
        }
        RUNNING.remove(ending);
        return ending.exitValue();
    }
}
