package dev.klamm.cli.tool;

import dev.klamm.cli.tool.CommandFailure.Kind;
import dev.klamm.loop.Backoff;
import dev.klamm.ops.Quantities;
import dev.klamm.protocol.Plans;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.apache.kafka.common.errors.RetriableException;

/** Polls the controller until a plan ends, and shows its progress on standard error. */
final class ProgressBar {
    private static final String PLAN_CONTINUES = "The plan goes on. Follow it: klamm cluster moves --wait";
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

    /** Follows the plan that the response describes. */
    void follow(Plans.Response first) {
        var shutdownHook = new Thread(() -> session.writeError("\n" + PLAN_CONTINUES + "\n"));
        Runtime.getRuntime().addShutdownHook(shutdownHook);
        Plans.Response end;
        try {
            end = pollToEnd(first);
        } catch (RuntimeException e) {
            session.note(PLAN_CONTINUES);
            throw e;
        } finally {
            Runtime.getRuntime().removeShutdownHook(shutdownHook);
        }
        if (!end.status().id().equals(first.status().id())) {
            throw new CommandFailure(
                    Kind.FAILED,
                    "The plan has ended and another has started, so its outcome is not known.",
                    "Run the command again once that one has ended. It moves only what is left.");
        }
        if (end.progress().movesDiverted() > 0) {
            String example = end.progress().diverted().stream()
                    .findFirst()
                    .map(partition -> ", such as that of " + partition.id())
                    .orElse("");
            throw new CommandFailure(
                    Kind.FAILED,
                    Quantities.count(end.progress().movesDiverted(), "move") + " did not end as planned" + example
                            + ".",
                    "Someone cancelled or changed them, or deleted their topic. Plan again.");
        }
        session.note("Done.");
    }

    void show(Plans.Response plan) {
        session.note(line(plan));
        Optional.ofNullable(plan.status().warning()).ifPresent(session::note);
    }

    private static String line(Plans.Response plan) {
        Plans.Progress progress = plan.progress();
        Plans.Status status = plan.status();
        var line = new StringBuilder("%s %d/%d moves, %s of %s"
                .formatted(
                        ProgressLine.bar(progress.fraction()),
                        progress.movesDone(),
                        progress.moves(),
                        Quantities.size(progress.bytesCopied()),
                        Quantities.size(progress.bytes())));
        if (progress.movesDiverted() > 0) {
            line.append(", ").append(progress.movesDiverted()).append(" taken back");
        }
        if (status.state() == Plans.State.RUNNING && status.bytesPerSecond() != Plans.NO_RATE) {
            line.append(
                    status.bytesPerSecond() == 0
                            ? ", unthrottled"
                            : ", at most " + Quantities.size(status.bytesPerSecond()) + "/s");
        }
        if (status.remainingMs() > 0) {
            line.append(", ").append(Quantities.duration(status.remainingMs())).append(" left");
        }
        return line.toString();
    }

    private Plans.Response pollToEnd(Plans.Response first) {
        var backoff = new Backoff(FIRST_PAUSE_MS, LONGEST_PAUSE_MS);
        String warned = null;
        for (Plans.Response plan = first; ; plan = poll()) {
            if (!plan.status().id().equals(first.status().id())) {
                return plan;
            }
            boolean ended = plan.status().state() != Plans.State.RUNNING;
            String warning = plan.status().warning();
            boolean warns = warning != null && !warning.equals(warned);
            if (plan.progress().moves() > 0) {
                output.show(line(plan), ended || warns);
            }
            if (warning != null && warns) {
                session.note(warning);
            }
            if (ended) {
                return plan;
            }
            warned = warning;
            LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(backoff.nextMs()));
        }
    }

    private Plans.Response poll() {
        for (int failures = 1; ; failures++) {
            try {
                return new PlanClient(session)
                        .describe()
                        .orElseThrow(
                                () -> new CommandFailure(
                                        Kind.FAILED,
                                        "The controller now runs Kafka or an earlier Klamm. The moves that have begun go on.",
                                        "The plan ends, and its throttle with it, once a broker of this release is the controller."));
            } catch (RetriableException e) {
                if (failures == MAX_FAILURES_IN_A_ROW) {
                    throw e;
                }
            }
        }
    }
}
