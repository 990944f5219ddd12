package dev.klamm.cli.tool;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.List;

/** Lets tests of other packages run commands, without the start of a JVM for each. */
public final class InProcessCommands {
    private InProcessCommands() {}

    /** Both outputs of a command that must end with this code. */
    public static String run(String bootstrapServers, int exitCode, String line) {
        CommandRunner.Result result = new CommandRunner(bootstrapServers).run(line);
        String output = result.out() + result.err();
        assertThat(result.status()).as("%s%n%s", line, output).isEqualTo(exitCode);
        return output;
    }

    /** Runs a command that must succeed, with its output going to a pipe that is closed after so many writes. */
    public static void runIntoPipe(String bootstrapServers, int writes, String line) {
        var pipe = new OutputStream() {
            private int taken;

            @Override
            public void write(int single) throws IOException {
                write(new byte[1], 0, 1);
            }

            @Override
            public void write(byte[] bytes, int from, int length) throws IOException {
                if (++taken > writes) {
                    throw new IOException("Broken pipe");
                }
            }
        };
        var terminal = new Terminal(InputStream.nullInputStream(), pipe, System.err, false, false, false);
        assertThat(KlammCommand.run(List.of((line + " -b " + bootstrapServers).split(" ", -1)), terminal))
                .isZero();
    }
}
