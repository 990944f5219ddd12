package dev.klamm.cli.tool;

import picocli.CommandLine.Option;

/** The options of a command that shows a change before it makes it. */
final class ConfirmationOptions {
    @Option(
            names = {"-y", "--yes"},
            description = "Go ahead without asking.")
    boolean yes;

    @Option(names = "--dry-run", description = "Show what would change, and change nothing.")
    boolean dryRun;

    /** Asks the user, and returns false in a dry run. Throws if the user declines. */
    boolean isGiven(CommandSession session, String question) {
        if (!dryRun) {
            session.confirm(yes, question);
        }
        return !dryRun;
    }
}
