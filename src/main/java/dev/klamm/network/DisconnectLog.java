package dev.klamm.network;

import dev.klamm.loop.FaultLog;
import java.net.InetSocketAddress;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Logs why connections were closed. It is rate-limited, since a disconnected client reconnects at once. */
final class DisconnectLog {
    private static final Logger LOG = LoggerFactory.getLogger(DisconnectLog.class);
    private static final int MAX_REASON_CHARS = 400;

    private final FaultLog faults;

    DisconnectLog(LongSupplier nowMs) {
        faults = new FaultLog(LOG, nowMs, 0);
    }

    /** A bug, if there is one, is logged with its stack trace. */
    void closed(InetSocketAddress client, String reason, @Nullable Throwable bug) {
        String format = "Closed the connection from {} port {}: {}";
        // Each disconnect has its own key, since clients on one host may have different faults.
        var key = new Object();
        if (bug == null) {
            faults.warn(key, format, client.getHostString(), client.getPort(), printable(reason));
        } else {
            faults.error(key, format, client.getHostString(), client.getPort(), printable(reason), bug);
        }
        faults.forget(key);
    }

    /** A reason may quote a client's text, which must not be able to forge a log line. */
    private static String printable(String reason) {
        return reason.substring(0, Math.min(reason.length(), MAX_REASON_CHARS))
                .replaceAll("[\\p{Cc}\\p{Zl}\\p{Zp}]", "?");
    }
}
