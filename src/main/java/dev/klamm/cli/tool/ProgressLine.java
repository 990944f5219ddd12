package dev.klamm.cli.tool;

import java.util.concurrent.TimeUnit;

/** A line of progress on standard error: redrawn on a terminal, and otherwise repeated now and then. */
final class ProgressLine {
    private static final int BAR_WIDTH = 24;
    private static final long LOG_INTERVAL_NANOS = TimeUnit.SECONDS.toNanos(10);

    private final CommandSession session;
    private long nextLogNanos = System.nanoTime();

    ProgressLine(CommandSession session) {
        this.session = session;
    }

    static String bar(double fraction) {
        int filled = (int) (fraction * BAR_WIDTH);
        return "[" + "#".repeat(filled) + ".".repeat(BAR_WIDTH - filled) + "]";
    }

    void show(String line, boolean isLast) {
        if (session.terminal.errIsTty()) {
            session.writeError("\r" + line + "\033[K" + (isLast ? "\n" : ""));
        } else if (isLast || System.nanoTime() - nextLogNanos >= 0) {
            session.note(line);
            nextLogNanos = System.nanoTime() + LOG_INTERVAL_NANOS;
        }
    }
}
