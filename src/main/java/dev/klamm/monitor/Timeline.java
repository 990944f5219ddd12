package dev.klamm.monitor;

import dev.klamm.controller.term.ClusterEvent;
import dev.klamm.monitor.TimelineEvent.Kind;
import dev.klamm.ops.PartitionName;
import dev.klamm.repair.RepairListener;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.LongSupplier;
import java.util.stream.Stream;
import org.apache.kafka.common.TopicPartition;

/**
 * The latest events of the cluster: those that this broker recorded, mostly as the controller, and those that other
 * brokers published. Partitions change by the thousand, so similar changes within a second are merged into one event.
 * Thread-safe.
 */
public final class Timeline implements RepairListener {
    static final int MAX_EVENTS = 1000;
    static final long MERGE_MS = 1000;
    private static final int MAX_NAMED_PARTITIONS = 5;
    private static final Comparator<TimelineEvent> OLDEST_FIRST =
            Comparator.comparingLong(TimelineEvent::timeMs).thenComparing(TimelineEvent::id);

    /** An event of this broker that is not published yet, and into which similar changes are still merged. */
    private static final class PendingEvent {
        final String id;
        final long timeMs;
        final Kind kind;
        final int brokerId;
        final List<PartitionName> partitions = new ArrayList<>();
        int partitionCount;
        int epoch;

        PendingEvent(String id, long timeMs, Kind kind, int brokerId) {
            this.id = id;
            this.timeMs = timeMs;
            this.kind = kind;
            this.brokerId = brokerId;
        }

        TimelineEvent toEvent() {
            String what = partitionCount == 1 ? partitions.get(0).id().toString() : partitionCount + " partitions";
            String message = String.format(Locale.ROOT, kind.sentence, brokerId, what, epoch);
            Integer broker = brokerId < 0 ? null : brokerId;
            return new TimelineEvent(
                    id, timeMs, kind, kind.severity, message, broker, partitionCount, List.copyOf(partitions));
        }
    }

    private final int brokerId;
    private final LongSupplier clockMs;
    private final String idPrefix;
    private final Map<String, TimelineEvent> events = new HashMap<>();
    private final Deque<PendingEvent> pending = new ArrayDeque<>();
    private int nextNumber;
    private Runnable onPending = () -> {};

    public Timeline(int brokerId, LongSupplier clockMs) {
        this.brokerId = brokerId;
        this.clockMs = clockMs;
        this.idPrefix = brokerId + "-" + Long.toHexString(clockMs.getAsLong()) + "-";
    }

    public synchronized void record(ClusterEvent event) {
        if (event instanceof ClusterEvent.LeaderChanged change) {
            if (change.leaderEpoch() == 0 && change.leader() >= 0) {
                return; // A new partition's first leader is no election.
            }
            Kind led = change.unclean() ? Kind.UNCLEAN_ELECTION : Kind.LEADER_CHANGED;
            add(change.leader() < 0 ? Kind.PARTITION_OFFLINE : led, change.leader(), change.partition());
        } else if (event instanceof ClusterEvent.IsrChanged change) {
            addEach(Kind.ISR_SHRANK, change.before(), change.after(), change.partition());
            addEach(Kind.ISR_GREW, change.after(), change.before(), change.partition());
        } else if (event instanceof ClusterEvent.ControllerElected elected) {
            newPendingEvent(Kind.CONTROLLER_ELECTED, elected.brokerId()).epoch = elected.controllerEpoch();
        } else if (event instanceof ClusterEvent.ControllerResigned resigned) {
            newPendingEvent(Kind.CONTROLLER_RESIGNED, resigned.brokerId());
        } else if (event instanceof ClusterEvent.BrokerJoined joined) {
            newPendingEvent(Kind.BROKER_JOINED, joined.brokerId());
        } else if (event instanceof ClusterEvent.BrokerLeft left) {
            newPendingEvent(Kind.BROKER_LEFT, left.brokerId());
        } else if (event instanceof ClusterEvent.BrokerSuspected suspected) {
            newPendingEvent(Kind.BROKER_SUSPECTED, suspected.brokerId());
        } else if (event instanceof ClusterEvent.BrokerAnsweredAgain answered) {
            newPendingEvent(Kind.BROKER_ANSWERED_AGAIN, answered.brokerId());
        }
    }

    @Override
    public synchronized void onDamaged(TopicPartition partition) {
        add(Kind.LOG_DAMAGED, brokerId, partition);
    }

    @Override
    public synchronized void onRepaired(TopicPartition partition) {
        add(Kind.LOG_REPAIRED, brokerId, partition);
    }

    public synchronized List<TimelineEvent> newestFirst() {
        return Stream.concat(events.values().stream(), pending.stream().map(PendingEvent::toEvent))
                .sorted(OLDEST_FIRST.reversed())
                .toList();
    }

    /** The brokers that the controller last found unresponsive. Their ZooKeeper sessions take much longer to expire. */
    public synchronized Set<Integer> suspects() {
        Set<Integer> suspects = new HashSet<>();
        for (TimelineEvent event : events.values().stream().sorted(OLDEST_FIRST).toList()) {
            switch (event.kind()) {
                case BROKER_SUSPECTED -> suspects.add(event.brokerId());
                case BROKER_ANSWERED_AGAIN, BROKER_JOINED, BROKER_LEFT -> suspects.remove(event.brokerId());
                default -> {}
            }
        }
        return suspects;
    }

    /** The listener is called when the first event becomes pending after a {@link #settle}. It must not block. */
    synchronized void onPending(Runnable listener) {
        onPending = listener;
        if (!pending.isEmpty()) {
            listener.run();
        }
    }

    /** Makes the pending events final, and returns them. */
    synchronized List<TimelineEvent> settle() {
        List<TimelineEvent> settled =
                pending.stream().map(PendingEvent::toEvent).toList();
        pending.clear();
        merge(settled);
        return settled;
    }

    synchronized List<TimelineEvent> settled() {
        return List.copyOf(events.values());
    }

    /** How many of this broker's own events are final. */
    synchronized int settledCount() {
        return nextNumber - pending.size();
    }

    synchronized void merge(List<TimelineEvent> received) {
        received.forEach(event -> events.put(event.id(), event));
        if (events.size() > MAX_EVENTS) {
            events.values().stream()
                    .sorted(OLDEST_FIRST.reversed())
                    .skip(MAX_EVENTS)
                    .toList()
                    .forEach(old -> events.remove(old.id()));
        }
    }

    private void addEach(Kind kind, List<Integer> brokers, List<Integer> except, TopicPartition partition) {
        brokers.stream().filter(id -> !except.contains(id)).forEach(id -> add(kind, id, partition));
    }

    private void add(Kind kind, int brokerId, TopicPartition partition) {
        PendingEvent pendingEvent = pending.stream()
                .filter(candidate -> candidate.kind == kind && candidate.brokerId == brokerId)
                .findAny()
                .orElseGet(() -> newPendingEvent(kind, brokerId));
        if (pendingEvent.partitionCount++ < MAX_NAMED_PARTITIONS) {
            pendingEvent.partitions.add(PartitionName.of(partition));
        }
    }

    private PendingEvent newPendingEvent(Kind kind, int brokerId) {
        if (pending.isEmpty()) {
            onPending.run();
        } else if (pending.size() == MAX_EVENTS) {
            pending.removeFirst();
        }
        // The number has a fixed width, so that sorting by id orders the events of one millisecond.
        var pendingEvent = new PendingEvent(
                idPrefix + HexFormat.of().toHexDigits(nextNumber++), clockMs.getAsLong(), kind, brokerId);
        pending.add(pendingEvent);
        return pendingEvent;
    }
}
