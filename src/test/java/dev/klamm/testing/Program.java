package dev.klamm.testing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/** Some other program in a process of its own, with no input. Closing kills it. */
public final class Program implements AutoCloseable {
    public static final String JAVA =
            Path.of(System.getProperty("java.home"), "bin", "java").toString();

    private static final long PATIENCE_MINUTES = 5;

    private final Process process;
    private final Path outputFile;

    private Program(Process process, Path outputFile) {
        this.process = process;
        this.outputFile = outputFile;
    }

    public static Program launch(Path workingDir, Map<String, String> environment, List<String> command) {
        try {
            Path output = Files.createTempFile("klamm-program", ".log");
            output.toFile().deleteOnExit();
            var builder = new ProcessBuilder(command)
                    .directory(workingDir.toFile())
                    .redirectErrorStream(true)
                    .redirectOutput(output.toFile());
            builder.environment().keySet().removeIf(name -> name.startsWith("KLAMM_"));
            builder.environment().putAll(environment);
            Process process = builder.start();
            process.getOutputStream().close();
            return new Program(process, output);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Runs a program that must succeed, and gives its output. */
    public static String run(Path workingDir, Map<String, String> environment, List<String> command) {
        try (Program program = launch(workingDir, environment, command)) {
            int status = program.awaitExit();
            assertThat(status).as("%s%n%s", command, program.output()).isZero();
            return program.output();
        }
    }

    /** Standard output and standard error so far. */
    public String output() {
        try {
            return new String(Files.readAllBytes(outputFile), UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public void awaitOutput(String text) {
        await().atMost(Clients.PATIENCE).until(() -> output().contains(text) || !process.isAlive());
        assertThat(output()).contains(text);
    }

    public int awaitExit() {
        return process.onExit()
                .orTimeout(PATIENCE_MINUTES, TimeUnit.MINUTES)
                .join()
                .exitValue();
    }

    /** Sends SIGTERM, and gives the exit status. */
    public int terminate() {
        process.destroy();
        return awaitExit();
    }

    @Override
    public void close() {
        process.destroyForcibly();
        awaitExit();
    }
}
