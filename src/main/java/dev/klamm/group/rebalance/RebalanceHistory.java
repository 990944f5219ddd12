package dev.klamm.group.rebalance;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Tells a group that keeps rebalancing from one that is being started or deployed. In memory only.
 *
 * <p>A deployment replaces each member once, so those that leave were there before it began. A departure therefore
 * counts only if its member joined after the last one that counted: a deployment of any size counts once, and a member
 * that keeps dropping out counts each time. This needs no names, which members may share or change.
 *
 * <p>A member may also ask for a rebalance. The cooperative protocol does so after each change of members, so requests
 * count only while the members stay the same. Each member that follows a pattern asks once for one new topic, so a
 * request counts only if its member has asked since the last one that counted, or made that one.
 */
public final class RebalanceHistory {
    private static final long SPAN_MS = 30 * 60_000;
    private static final int REPEATED_DEPARTURES = 4;
    private static final int REPEATED_REQUESTS = 6;
    private static final int MAX_EVENTS = 16;
    private static final int MAX_ID_HASHES = 64;

    /** A member id may be long, and its hash is enough to tell members apart. */
    private record Event(long wallMs, int idHash, MemberName member, RebalanceCause cause) {}

    private static final class Recent {
        final Deque<Event> departures = new ArrayDeque<>(1);
        final Deque<Event> requests = new ArrayDeque<>(0);

        /** The hashes of the ids that have joined since the last departure that counted. */
        final Deque<Integer> newcomers = new ArrayDeque<>(0);

        /** The hashes of the ids that have asked for a rebalance, from the last request that counted on. */
        final Deque<Integer> requesters = new ArrayDeque<>(0);

        @Nullable
        Event lastLeave;

        long changedMs;
    }

    /** Null until it is needed, since a coordinator may hold 100,000 idle groups. */
    private @Nullable Recent recent;

    public void onJoined(String memberId, long wallMs) {
        if (recent == null) {
            return;
        }
        Recent known = recentAt(wallMs);
        Event leave = known.lastLeave;
        if (leave != null && leave.idHash() == memberId.hashCode()) {
            var returned = new Event(leave.wallMs(), leave.idHash(), leave.member(), RebalanceCause.LEFT_AND_RETURNED);
            if (known.departures.removeLastOccurrence(leave)) {
                known.departures.add(returned);
            } else {
                countIfRepeated(known, returned);
            }
            known.lastLeave = null;
        }
        known.requests.clear();
        addBounded(known.newcomers, memberId.hashCode(), MAX_ID_HASHES);
    }

    /** A last member that leaves by choice disturbs nobody: a job may read a little every minute. */
    public void onDeparted(String memberId, MemberName member, RebalanceCause cause, boolean wasLast, long wallMs) {
        Recent known = recentAt(wallMs);
        var event = new Event(wallMs, memberId.hashCode(), member, cause);
        known.requests.clear();
        if (cause == RebalanceCause.LEFT) {
            known.lastLeave = event;
        }
        if (cause != RebalanceCause.LEFT || !wasLast) {
            countIfRepeated(known, event);
        }
    }

    public void onRequested(String memberId, MemberName member, RebalanceCause cause, long wallMs) {
        Recent known = recentAt(wallMs);
        if (known.requests.isEmpty() || known.requesters.contains(memberId.hashCode())) {
            known.requesters.clear();
            addBounded(known.requests, new Event(wallMs, memberId.hashCode(), member, cause), MAX_EVENTS);
        }
        addBounded(known.requesters, memberId.hashCode(), MAX_ID_HASHES);
    }

    /** Frees a history that has become too old to matter. */
    public void expire(long wallMs) {
        if (recent != null && wallMs - recent.changedMs > SPAN_MS) {
            recent = null;
        }
    }

    /** The latest run, which may have ended since. */
    public @Nullable RepeatedRebalances repeated() {
        if (recent == null) {
            return null;
        } else if (recent.requests.size() >= REPEATED_REQUESTS) {
            return summarize(recent.requests);
        }
        return recent.departures.size() >= REPEATED_DEPARTURES ? summarize(recent.departures) : null;
    }

    private Recent recentAt(long wallMs) {
        if (recent == null) {
            recent = new Recent();
        }
        recent.changedMs = wallMs;
        forgetOld(recent.departures, REPEATED_DEPARTURES, wallMs);
        forgetOld(recent.requests, REPEATED_REQUESTS, wallMs);
        return recent;
    }

    /** A run that has ended is forgotten whole, or the next deployment would seem to continue it. */
    private static void forgetOld(Deque<Event> events, int repeated, long wallMs) {
        if (events.size() >= repeated && !summarize(events).continuesAt(wallMs)) {
            events.clear();
        }
        events.removeIf(event -> wallMs - event.wallMs() > SPAN_MS);
    }

    private static void countIfRepeated(Recent known, Event departure) {
        if (known.departures.isEmpty() || known.newcomers.contains(departure.idHash())) {
            known.newcomers.clear();
            addBounded(known.departures, departure, MAX_EVENTS);
        }
    }

    private static RepeatedRebalances summarize(Deque<Event> events) {
        Map<MemberName, Integer> counts = new HashMap<>();
        Event worst = events.getFirst();
        int most = 0;
        for (Event event : events) {
            int count = counts.merge(event.member(), 1, Integer::sum);
            if (count >= most) {
                most = count;
                worst = event;
            }
        }
        return new RepeatedRebalances(
                events.size(),
                events.getFirst().wallMs(),
                events.getLast().wallMs(),
                worst.member(),
                most,
                worst.cause());
    }

    private static <T> void addBounded(Deque<T> items, T item, int max) {
        if (items.size() == max) {
            items.removeFirst();
        }
        items.add(item);
    }
}
