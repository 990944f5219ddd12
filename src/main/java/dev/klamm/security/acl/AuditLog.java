package dev.klamm.security.acl;

import dev.klamm.metrics.Counter;
import dev.klamm.metrics.Metrics;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.resource.ResourceType;
import org.slf4j.LoggerFactory;

/** One line for each denial and each administrative change, under a logger of its own. Any thread may write. */
public final class AuditLog {
    public static final String LOGGER = "dev.klamm.audit";

    /** Lines per minute. Denied clients retry at once, and one caller's denials must not crowd out the others'. */
    static final int DENIALS_PER_CALLER = 20;

    static final int DENIALS_IN_ALL = 600;

    private static final long WINDOW_MS = 60_000;
    private static final int MAX_TEXT_CHARS = 500;

    /** Who asked, from where, and by which request or route. */
    public record Actor(String principal, String host, String via) {}

    private final Consumer<String> out;
    private final LongSupplier clockMs;
    private final Counter denials;
    private final Map<String, Integer> linesByCaller = new HashMap<>();
    private long windowStartMs;
    private int linesInWindow;
    private long skippedSinceLastLine;

    public AuditLog(Metrics metrics) {
        this(LoggerFactory.getLogger(LOGGER)::info, () -> TimeUnit.NANOSECONDS.toMillis(System.nanoTime()), metrics);
    }

    AuditLog(Consumer<String> out, LongSupplier clockMs, Metrics metrics) {
        this.out = out;
        this.clockMs = clockMs;
        windowStartMs = clockMs.getAsLong();
        denials = metrics.counter(
                "klamm_access_denials_total", "Operations that ACLs denied, and failed logins to the dashboard.");
    }

    public void denied(Actor actor, AclOperation operation, ResourceType type, String name) {
        denied(
                actor,
                () -> " operation=" + AclNames.of(operation) + " resource=" + quoted(AclNames.of(type) + ":" + name));
    }

    /** Logs a denial that is not about one operation on one resource. */
    public void denied(Actor actor, String reason) {
        denied(actor, () -> " reason=" + quoted(reason));
    }

    /** The caller keeps secrets out of the subject: it names settings, and never gives their values. */
    public void changed(Actor actor, String subject, String outcome) {
        out.accept(linePrefix("change", actor) + " subject=" + quoted(subject) + " outcome=" + outcome);
    }

    private void denied(Actor actor, Supplier<String> details) {
        denials.increment();
        long skipped = applyRateLimit(actor);
        if (skipped >= 0) {
            out.accept(linePrefix("denied", actor) + details.get() + (skipped > 0 ? " unlogged=" + skipped : ""));
        }
    }

    /** Negative if this denial is not to be logged; otherwise the number skipped since the last logged denial. */
    private synchronized long applyRateLimit(Actor actor) {
        long nowMs = clockMs.getAsLong();
        if (nowMs - windowStartMs >= WINDOW_MS) {
            windowStartMs = nowMs;
            linesInWindow = 0;
            linesByCaller.clear();
        }
        String caller = actor.principal + " " + actor.host;
        if (linesInWindow == DENIALS_IN_ALL || linesByCaller.getOrDefault(caller, 0) == DENIALS_PER_CALLER) {
            skippedSinceLastLine++;
            return -1;
        }
        linesInWindow++;
        linesByCaller.merge(caller, 1, Integer::sum);
        long skipped = skippedSinceLastLine;
        skippedSinceLastLine = 0;
        return skipped;
    }

    private static String linePrefix(String event, Actor actor) {
        return event + " principal=" + quoted(actor.principal) + " host=" + actor.host + " via=" + quoted(actor.via);
    }

    /** A JSON string in ASCII, so that user text cannot end its field or line, or imitate other text. */
    private static String quoted(String text) {
        var quoted = new StringBuilder("\"");
        text.chars().limit(MAX_TEXT_CHARS).forEach(c -> {
            if (c == '"' || c == '\\') {
                quoted.append('\\').append((char) c);
            } else if (c < ' ' || c > '~') {
                quoted.append("\\u").append(HexFormat.of().toHexDigits((char) c));
            } else {
                quoted.append((char) c);
            }
        });
        return quoted.append(text.length() > MAX_TEXT_CHARS ? "...\"" : "\"").toString();
    }
}
