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

/** Some other program in a process of its own. Closing kills it. */
public final class Program implements AutoCloseable {
    public static final String JAVA =
            Path.of(System.getProperty("java.home"), "bin", "java").toString();

    private static final long PATIENCE_MINUTES = 5;

    public record Streams(List<String> lines, String errors) {}

    private final Process process;
    private final Path outputFile;

    private Program(Process process, Path outputFile) {
        this.process = process;
        this.outputFile = outputFile;
    }

    /** It gets no input. */
    public static Program launch(Path workingDir, Map<String, String> environment, List<String> command) {
        return launch(
                new ProcessBuilder(command).directory(workingDir.toFile()).redirectErrorStream(true), environment);
    }

    private static Program launch(ProcessBuilder builder, Map<String, String> environment) {
        try {
            Path output = temporaryFile();
            builder.redirectOutput(output.toFile());
            builder.environment().keySet().removeIf(name -> name.startsWith("KLAMM_"));
            builder.environment().putAll(environment);
            Process process = builder.start();
            process.getOutputStream().close();
            return new Program(process, output);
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
        try (Program program = launch(builder, environment)) {
            int status = program.awaitExit();
            var streams = new Streams(program.output().lines().toList(), Files.readString(errors));
            assertThat(status).as("%s printed %s", command, streams).isZero();
            return streams;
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

    private static Path temporaryFile() throws IOException {
        Path file = Files.createTempFile("klamm-program", ".log");
        file.toFile().deleteOnExit();
        return file;
    }
}
