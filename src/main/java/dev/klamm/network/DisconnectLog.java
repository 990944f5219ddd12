package dev.klamm.network;

import dev.klamm.loop.FaultLog;
import java.net.InetSocketAddress;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Says why connections were closed, within a quota, since a client that is closed comes straight back. */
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
        // Each closure is a subject of its own, since clients on one host may have different faults.
        var closure = new Object();
        if (bug == null) {
            faults.warn(closure, format, client.getHostString(), client.getPort(), printable(reason));
        } else {
            faults.error(closure, format, client.getHostString(), client.getPort(), printable(reason), bug);
        }
        faults.forget(closure);
    }

    /** A reason may quote a client, who must not be able to start a line of the log. */
    private static String printable(String reason) {
        return reason.substring(0, Math.min(reason.length(), MAX_REASON_CHARS))
                .replaceAll("[\\p{Cc}\\p{Zl}\\p{Zp}]", "?");
    }
}
