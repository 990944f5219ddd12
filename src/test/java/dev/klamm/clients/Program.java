package dev.klamm.clients;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** Runs another program to its end. */
final class Program {
    private static final long TIMEOUT_SECONDS = 120;

    record Output(List<String> lines, String errors) {}

    private Program() {}

    /** Fails, showing what the program printed, unless it succeeds in time. */
    static Output run(Path scratch, List<String> command, List<String> input) throws IOException, InterruptedException {
        Path in = Files.write(Files.createTempFile(scratch, "in", ".txt"), input);
        Path out = Files.createTempFile(scratch, "out", ".txt");
        Path err = Files.createTempFile(scratch, "err", ".txt");
        var builder = new ProcessBuilder(command)
                .redirectInput(in.toFile())
                .redirectOutput(out.toFile())
                .redirectError(err.toFile());
        builder.environment()
                .put(
                        "NODE_PATH",
                        Path.of("target", "clients", "node_modules")
                                .toAbsolutePath()
                                .toString());
        Process process = builder.start();
        try {
            boolean succeeded = process.waitFor(TIMEOUT_SECONDS, TimeUnit.SECONDS) && process.exitValue() == 0;
            var output = new Output(Files.readAllLines(out), Files.readString(err));
            assertThat(succeeded).as("%s printed %s", command, output).isTrue();
            return output;
        } finally {
            process.destroyForcibly();
        }
    }
}
