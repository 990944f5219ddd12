package dev.klamm.cli.tool;

import static org.assertj.core.api.Assertions.assertThat;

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
}
