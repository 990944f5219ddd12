package dev.klamm.network;

import java.net.InetSocketAddress;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Says why connections were closed, within a quota, since a client that is closed comes straight back. */
final class ClosureLog {
    static final int LINES_PER_WINDOW = 10;

    private static final Logger LOG = LoggerFactory.getLogger(ClosureLog.class);
    private static final long WINDOW_NANOS = TimeUnit.MINUTES.toNanos(1);
    private static final int MAX_REASON_CHARS = 400;

    private long windowStartNanos;
    private int lines;
    private long leftOut;

    /** A bug, if there is one, is logged with its stack trace. */
    synchronized void closed(InetSocketAddress client, String reason, @Nullable Throwable bug, long nowNanos) {
        if (lines == 0 || nowNanos - windowStartNanos >= WINDOW_NANOS) {
            windowStartNanos = nowNanos;
            lines = 0;
        }
        if (lines == LINES_PER_WINDOW) {
            leftOut++;
            return;
        }
        lines++;
        String line = "Closed the connection from " + client.getHostString() + " port " + client.getPort() + ": "
                + printable(reason) + (leftOut == 0 ? "" : " (" + leftOut + " earlier closures were not logged)");
        leftOut = 0;
        if (bug == null) {
            LOG.warn("{}", line);
        } else {
            LOG.error(line, bug);
        }
    }

    /** A reason may quote a client, who must not be able to start a line of the log. */
    private static String printable(String reason) {
        return reason.substring(0, Math.min(reason.length(), MAX_REASON_CHARS))
                .replaceAll("[\\p{Cc}\\p{Zl}\\p{Zp}]", "?");
    }
}
