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
import java.util.TreeSet;
import java.util.function.LongSupplier;
import java.util.stream.Collectors;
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
    private static final String STILL_SUSPECTED = "Broker %1$d still does not answer.";
    private static final Set<Kind> BROKER_STATES =
            Set.of(Kind.BROKER_JOINED, Kind.BROKER_LEFT, Kind.BROKER_SUSPECTED, Kind.BROKER_ANSWERED_AGAIN);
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
        String sentence;

        PendingEvent(String id, long timeMs, Kind kind, int brokerId) {
            this.id = id;
            this.timeMs = timeMs;
            this.kind = kind;
            this.brokerId = brokerId;
            this.sentence = kind.sentence;
        }

        TimelineEvent toEvent() {
            String what = partitionCount == 1 ? partitions.get(0).id().toString() : partitionCount + " partitions";
            String message = String.format(Locale.ROOT, sentence, brokerId, what, epoch);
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
            String sentence = wasLastSuspected(suspected.brokerId()) ? STILL_SUSPECTED : Kind.BROKER_SUSPECTED.sentence;
            newPendingEvent(Kind.BROKER_SUSPECTED, suspected.brokerId()).sentence = sentence;
        } else if (event instanceof ClusterEvent.BrokerAnsweredAgain answered) {
            newPendingEvent(Kind.BROKER_ANSWERED_AGAIN, answered.brokerId());
        } else if (event instanceof ClusterEvent.BrokerConfirmed confirmed && wasLastSuspected(confirmed.brokerId())) {
            newPendingEvent(Kind.BROKER_ANSWERED_AGAIN, confirmed.brokerId());
        }
    }

    /**
     * Records what has changed between the previous controller's last announcement and this one's first read. A member
     * that was not announced was a suspect, even if that controller did not live to publish the event.
     */
    public synchronized void recordTakeover(List<Integer> announced, List<Integer> found) {
        Map<Integer, Kind> states = brokerStates();
        Set<Integer> members = new TreeSet<>(states.keySet());
        members.removeIf(id -> states.get(id) == Kind.BROKER_LEFT);
        members.addAll(announced);
        members.stream().filter(id -> !found.contains(id)).forEach(id -> newPendingEvent(Kind.BROKER_LEFT, id));
        for (int id : found) {
            if (!members.contains(id)) {
                newPendingEvent(Kind.BROKER_JOINED, id);
            } else if (!announced.contains(id) && states.get(id) != Kind.BROKER_SUSPECTED) {
                newPendingEvent(Kind.BROKER_SUSPECTED, id);
            }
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
        return electionAndSuspicions().stream()
                .filter(event -> event.kind() == Kind.BROKER_SUSPECTED)
                .map(TimelineEvent::brokerId)
                .collect(Collectors.toSet());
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
            // A suspicion may outlast any number of later events, and a broker that starts learns of it from these.
            List<TimelineEvent> kept = electionAndSuspicions();
            events.values().stream()
                    .filter(event -> !kept.contains(event))
                    .sorted(OLDEST_FIRST.reversed())
                    .skip(Math.max(0, MAX_EVENTS - kept.size()))
                    .toList()
                    .forEach(old -> events.remove(old.id()));
        }
    }

    /**
     * The latest election, and the suspicions of that controller which still stand. Each controller pings anew, and a
     * deposed one may go on suspecting for a while, so the verdicts of others do not count.
     */
    private List<TimelineEvent> electionAndSuspicions() {
        List<TimelineEvent> standing = new ArrayList<>();
        List<TimelineEvent> all = newestFirst();
        TimelineEvent election = all.stream()
                .filter(event -> event.kind() == Kind.CONTROLLER_ELECTED)
                .findFirst()
                .orElse(null);
        Set<Integer> decided = new HashSet<>();
        for (TimelineEvent event : all) {
            if (event.equals(election)) {
                standing.add(event);
                break;
            }
            boolean counts = BROKER_STATES.contains(event.kind())
                    && (election == null || recorderOf(event).equals(recorderOf(election)));
            if (counts && decided.add(event.brokerId()) && event.kind() == Kind.BROKER_SUSPECTED) {
                standing.add(event);
            }
        }
        return standing;
    }

    private static String recorderOf(TimelineEvent event) {
        return event.id().substring(0, event.id().lastIndexOf('-') + 1);
    }

    private boolean wasLastSuspected(int id) {
        return brokerStates().get(id) == Kind.BROKER_SUSPECTED;
    }

    /** The latest news of each broker, from whichever controller. */
    private Map<Integer, Kind> brokerStates() {
        Map<Integer, Kind> states = new HashMap<>();
        for (TimelineEvent event : newestFirst()) {
            if (BROKER_STATES.contains(event.kind()) && event.brokerId() != null) {
                states.putIfAbsent(event.brokerId(), event.kind());
            }
        }
        return states;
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
