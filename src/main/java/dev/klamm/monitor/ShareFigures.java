package dev.klamm.monitor;

import dev.klamm.protocol.ShareProgress;
import java.util.Collection;
import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * What a share group has left and has done, in one partition or in several. A figure that is unknown is null.
 *
 * @param lag the unfinished records: those that wait, those in flight, and those on their way to the dead-letter topic
 * @param redelivered deliveries after a record's first, since the offsets were last reset, as with {@code deadLettered}
 * @param oldestMs the timestamp of the oldest unfinished record; also null if there is none
 */
public record ShareFigures(
        @Nullable Long lag,
        @Nullable Long waiting,
        @Nullable Long inFlight,
        @Nullable Long redelivered,
        @Nullable Long deadLettered,
        @Nullable Long oldestMs) {
    public static final ShareFigures UNKNOWN = new ShareFigures(null, null, null, null, null, null);

    public static ShareFigures of(ShareProgress.Partition partition) {
        ShareProgress.Delivery delivery = partition.delivery();
        long lag = partition.lag();
        long givenUp = Math.max(0, delivery.awaitingDeadLetter());
        return new ShareFigures(
                known(lag),
                lag < 0 ? null : Math.max(0, lag - delivery.inFlight() - givenUp),
                known(delivery.inFlight()),
                known(partition.state().redelivered()),
                known(partition.state().deadLettered()),
                lag == 0 ? null : known(partition.records().oldestMs()));
    }

    /** A sum is unknown if any part is, since the rest alone would look better than it is. */
    public static ShareFigures sum(Collection<ShareFigures> parts) {
        if (parts.isEmpty()) {
            return UNKNOWN;
        }
        boolean agesAreKnown = parts.stream().allMatch(part -> part.oldestMs != null || part.isDone());
        return new ShareFigures(
                sum(parts, ShareFigures::lag),
                sum(parts, ShareFigures::waiting),
                sum(parts, ShareFigures::inFlight),
                sum(parts, ShareFigures::redelivered),
                sum(parts, ShareFigures::deadLettered),
                agesAreKnown
                        ? parts.stream()
                                .map(ShareFigures::oldestMs)
                                .filter(Objects::nonNull)
                                .min(Long::compare)
                                .orElse(null)
                        : null);
    }

    public static @Nullable Long known(long figure) {
        return figure == ShareProgress.UNKNOWN ? null : figure;
    }

    /** 0 if nothing is unfinished. A producer's clock may be ahead. */
    public @Nullable Long oldestAgeSeconds(long nowMs) {
        if (oldestMs == null) {
            return isDone() ? 0L : null;
        }
        return Math.max(0, nowMs - oldestMs) / 1000;
    }

    private boolean isDone() {
        return lag != null && lag == 0;
    }

    private static @Nullable Long sum(Collection<ShareFigures> parts, Function<ShareFigures, @Nullable Long> figure) {
        long sum = 0;
        for (ShareFigures part : parts) {
            Long value = figure.apply(part);
            if (value == null) {
                return null;
            }
            sum += value;
        }
        return sum;
    }
}
