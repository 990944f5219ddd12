package dev.klamm.broker;

import dev.klamm.loop.FaultLog;
import dev.klamm.loop.Watchdog.Kind;
import dev.klamm.loop.Watchdog.Stall;
import dev.klamm.loop.Watchdog.Verdict;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Logs each stall when it begins, again every minute, and when it ends. The lines are written on a thread of their own,
 * since the broker's output may go to the very disk that hangs. It is called on the watchdog's thread.
 */
final class StallLog {
    private static final Logger LOG = LoggerFactory.getLogger(StallLog.class);
    private static final int MAX_WAITING_LINES = 64;

    private final ExecutorService writer = new ThreadPoolExecutor(
            0,
            1,
            1,
            TimeUnit.SECONDS,
            new ArrayBlockingQueue<>(MAX_WAITING_LINES),
            new DefaultThreadFactory("klamm-watchdog-log", true),
            new ThreadPoolExecutor.DiscardOldestPolicy());

    /** The ongoing stalls, each as it was last logged. */
    private Map<String, Stall> logged = Map.of();

    void onVerdict(Verdict verdict) {
        Map<String, Stall> lasting = new HashMap<>();
        for (Stall stall : verdict.stalls()) {
            Stall last = logged.get(subjectOf(stall));
            if (last == null || stall.forMs() - last.forMs() >= FaultLog.INTERVAL_MS) {
                writer.execute(() -> LOG.error("{} {}", stall.describe(), effectOf(stall), stackOf(stall.thread())));
                last = stall;
            }
            lasting.put(subjectOf(stall), last);
        }
        logged.keySet().stream()
                .filter(subject -> !lasting.containsKey(subject))
                .forEach(subject -> writer.execute(() -> LOG.info("The stall of {} has ended.", subject)));
        logged = lasting;
    }

    void close() {
        writer.shutdown();
    }

    private static String subjectOf(Stall stall) {
        return switch (stall.kind()) {
            case LOOP -> "the event loop " + stall.name();
            case DIRECTORY -> "the log directory " + stall.name();
            case CONTROLLER_REQUESTS -> "the controller's requests";
        };
    }

    private static String effectOf(Stall stall) {
        return stall.kind() == Kind.DIRECTORY
                ? "Until it does, the replicas there refuse requests, and others lead where they can. Check the disk."
                : "Until it does, this broker counts as failed. Restart it, unless a disk hangs.";
    }

    private static @Nullable Throwable stackOf(@Nullable Thread thread) {
        if (thread == null) {
            return null;
        }
        var stack = new Throwable("The thread " + thread.getName() + " is here:");
        stack.setStackTrace(thread.getStackTrace());
        return stack;
    }
}
