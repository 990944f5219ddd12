package dev.klamm.zookeeper.server;

import static org.apache.zookeeper.server.util.ZxidUtils.getCounterFromZxid;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Finds the transactions that are missing from one replay of the log, in its middle or at its end. */
final class ReplayCheck {
    /** A zxid shows a gap within an epoch, but not where an epoch ended. So the replay must also pass these. */
    private final List<Long> awaited;

    private long lastZxid;
    private @Nullable String gap;

    /** The replay begins after {@code startZxid}, which a snapshot or the memory holds. */
    ReplayCheck(FlushedState flushed, long startZxid) {
        awaited = new ArrayList<>(flushed.lastZxids());
        awaited.removeIf(zxid -> zxid <= startZxid);
        lastZxid = startZxid;
        if (startZxid < flushed.copiedZxid()) {
            gap = "the snapshot of " + hex(flushed.copiedZxid()) + " is missing or damaged";
        }
    }

    void onTransaction(long zxid) {
        if (zxid <= lastZxid) {
            return;
        }
        if (gap == null && zxid != lastZxid + 1 && getCounterFromZxid(zxid) != 1) {
            gap = "the log lacks the transactions between " + hex(lastZxid) + " and " + hex(zxid);
        }
        awaited.remove(Long.valueOf(zxid));
        lastZxid = zxid;
    }

    /** What is missing, once the replay has ended. */
    Optional<String> damage() {
        return Optional.ofNullable(gap)
                .or(() -> awaited.stream()
                        .findFirst()
                        .map(zxid -> "the log lacks the transaction " + hex(zxid) + ", which it had acknowledged"));
    }

    private static String hex(long zxid) {
        return "0x" + Long.toHexString(zxid);
    }
}
