package dev.klamm.cli.tool;

import dev.klamm.cli.tool.CommandFailure.Kind;
import dev.klamm.loop.Backoff;
import dev.klamm.ops.plan.PlanProgress;
import dev.klamm.ops.plan.PlanRun;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.apache.kafka.common.errors.RetriableException;

/** Polls a reassignment until it ends, and shows its progress on standard error. */
final class ProgressBar {
    private static final String MOVES_CONTINUE =
            "The moves go on. Follow them, and remove their throttle: klamm cluster moves --wait";
    private static final long FIRST_PAUSE_MS = 100;
    private static final long LONGEST_PAUSE_MS = 1000;
    /** Polls are retried, so that a broker's restart or a controller failover does not end the command. */
    private static final int MAX_FAILURES_IN_A_ROW = 10;

    private final CommandSession session;
    private final ProgressLine output;

    ProgressBar(CommandSession session) {
        this.session = session;
        this.output = new ProgressLine(session);
    }

    void follow(PlanRun run) {
        var shutdownHook = new Thread(() -> session.writeError("\n" + MOVES_CONTINUE + "\n"));
        Runtime.getRuntime().addShutdownHook(shutdownHook);
        PlanProgress end;
        try {
            end = pollToEnd(run);
        } catch (RuntimeException e) {
            session.note(MOVES_CONTINUE);
            throw e;
        } finally {
            Runtime.getRuntime().removeShutdownHook(shutdownHook);
        }
        if (!end.diverted().isEmpty()) {
            throw new CommandFailure(
                    Kind.FAILED,
                    Units.count(end.diverted().size(), "move") + " did not end as planned, such as that of "
                            + end.diverted().get(0) + ".",
                    "Someone cancelled or changed them, or deleted their topic. Plan again.");
        }
        session.note("Done.");
    }

    static String line(PlanProgress progress) {
        String remaining = progress.remainingMs().stream()
                .filter(ms -> ms > 0)
                .mapToObj(ms -> ", " + Units.duration(ms) + " left")
                .findAny()
                .orElse("");
        return "%s %d/%d moves, %s of %s%s"
                .formatted(
                        ProgressLine.bar(progress.fraction()),
                        progress.movesDone(),
                        progress.moves(),
                        Units.size(progress.bytesCopied()),
                        Units.size(progress.bytes()),
                        remaining);
    }

    private PlanProgress pollToEnd(PlanRun run) {
        int failures = 0;
        var backoff = new Backoff(FIRST_PAUSE_MS, LONGEST_PAUSE_MS);
        while (true) {
            try {
                PlanProgress progress = run.poll(nowMs());
                draw(progress);
                if (progress.ended()) {
                    return progress;
                }
                failures = 0;
            } catch (RetriableException e) {
                if (++failures == MAX_FAILURES_IN_A_ROW) {
                    throw e;
                }
            }
            LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(backoff.nextMs()));
        }
    }

    private void draw(PlanProgress progress) {
        if (progress.moves() > 0) {
            output.show(line(progress), progress.ended());
        }
    }

    private static long nowMs() {
        return TimeUnit.NANOSECONDS.toMillis(System.nanoTime());
    }
}
