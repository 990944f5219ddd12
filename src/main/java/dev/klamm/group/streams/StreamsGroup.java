package dev.klamm.group.streams;

import static java.util.Objects.requireNonNull;

import dev.klamm.config.PerGroupSetting;
import dev.klamm.config.PerGroupSettings;
import dev.klamm.coordinator.CoordinatorRecord;
import dev.klamm.coordinator.Now;
import dev.klamm.group.assignor.AssignableTopics;
import dev.klamm.group.common.GroupContext;
import dev.klamm.group.common.MembershipHost;
import dev.klamm.group.rebalance.RebalanceCause;
import dev.klamm.group.store.GroupStore;
import dev.klamm.group.streams.StickyTaskAssignor.Candidate;
import dev.klamm.group.streams.StickyTaskAssignor.Options;
import io.vertx.core.json.Json;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A KIP-1071 group: its topology, and its members with their epochs and targets. Changes apply in memory at once. The
 * caller must then store them with {@link #save}, and respond to no client before that completes.
 */
final class StreamsGroup implements GroupStore.Stored<StreamsState> {
    /** Why the members' targets are out of date, and when to try again. */
    record Delay(long ms, String reason) {}

    private static final Logger LOG = LoggerFactory.getLogger(StreamsGroup.class);
    private static final long NEVER = -1;

    private final MembershipHost host;
    private final GroupStore<StreamsState> store;
    private final StreamsMembers members = new StreamsMembers();
    private final StreamsSessions sessions;
    private final EndpointDirectory endpoints = new EndpointDirectory();
    private TopicCreationAttempts creation = new TopicCreationAttempts();
    private StreamsTopology topology = StreamsTopology.NONE;
    private @Nullable TopologyLayout layout;
    private int epoch;
    private int targetEpoch;
    private long inputHash;
    private long emptySinceMs;
    private @Nullable String shutdownBy;
    private long nextAssignmentMs = Long.MIN_VALUE;
    private long topologyBytes;
    private long countedBytes;
    private boolean retired;

    /** {@code isLogged} says whether the log holds this state already. */
    StreamsGroup(MembershipHost host, StreamsState state, boolean isLogged, Now now) {
        this.host = host;
        this.sessions = new StreamsSessions(this);
        this.store = new GroupStore<>(this, host.writer(), state, isLogged);
        restore(state, now);
    }

    @Override
    public String id() {
        return host.groupId();
    }

    GroupContext context() {
        return host.context();
    }

    <T> T setting(PerGroupSetting<T> setting) {
        return context().config().overrides().get(id(), setting);
    }

    GroupStore<StreamsState> store() {
        return store;
    }

    StreamsMembers members() {
        return members;
    }

    StreamsSessions sessions() {
        return sessions;
    }

    EndpointDirectory endpoints() {
        return endpoints;
    }

    TopicCreationAttempts creation() {
        return creation;
    }

    StreamsTopology topology() {
        return topology;
    }

    StreamsState.Metadata metadata() {
        return new StreamsState.Metadata(epoch, inputHash, emptySinceMs, endpoints.epoch(), shutdownBy);
    }

    int targetEpoch() {
        return targetEpoch;
    }

    /** An empty group keeps none, since a layout holds on to the list of all topics. */
    TopologyLayout layout() {
        AssignableTopics topics = context().topics().get();
        TopologyLayout present = layout != null && layout.isFor(topics) ? layout : new TopologyLayout(topology, topics);
        layout = members.isEmpty() ? null : present;
        return present;
    }

    /** Such a member runs an older version of the application, whose tasks are not those of the group. */
    boolean isStale(StreamsMember member) {
        return member.profile().topologyEpoch() < topology.epoch();
    }

    /** Only while the group is empty. The offsets and the internal topics stay, as under the classic protocol. */
    void replaceTopology(StreamsTopology next) {
        setTopology(next);
        creation = new TopicCreationAttempts();
        store.onChanged();
    }

    /** A member that joins runs no task. It inherits the target of its {@code predecessor}, which may be itself. */
    void join(String memberId, StreamsProfile profile, @Nullable StreamsMember predecessor, Now now) {
        if (members.isEmpty()) {
            emptySinceMs = NEVER;
            nextAssignmentMs = now.monotonicMs() + setting(PerGroupSettings.STREAMS_INITIAL_REBALANCE_DELAY_MS);
        }
        if (predecessor == null || !predecessor.id().equals(memberId)) {
            host.rebalances().onJoined(memberId, now.wallMs());
        }
        if (predecessor == null || !predecessor.profile().isPlacedAs(profile)) {
            raiseEpoch("a member joined");
        }
        if (predecessor != null) {
            forget(predecessor);
        }
        var member = new StreamsMember(memberId, profile, TaskAssignment.NONE, TaskSet.NONE);
        put(predecessor == null || isStale(member) ? member : member.withTarget(predecessor.target()), now);
    }

    void update(StreamsMember member, StreamsProfile profile, Now now) {
        if (!member.profile().isPlacedAs(profile)) {
            raiseEpoch("a member changed its rack or its tags");
        }
        put(new StreamsMember(member.id(), profile, member.assignment(), member.target()), now);
    }

    void remove(StreamsMember member, RebalanceCause cause, Now now) {
        forget(member);
        host.rebalances().onDeparted(member.id(), member.profile().name(), cause, members.isEmpty(), now.wallMs());
        raiseEpoch(cause.reason());
        endShutdownIfDone();
        if (members.isEmpty()) {
            emptySinceMs = now.wallMs();
            targetEpoch = epoch;
            layout = null;
        }
    }

    /** Keeps the tasks of a static member that has left, until its session expires. */
    void suspend(StreamsMember member, Now now) {
        put(member.with(member.assignment().away(member.target())), now);
        sessions.of(member.id()).renew(now);
        endShutdownIfDone();
    }

    /** If the write fails, the member is restored with a new session, and expires again. */
    void expire(String memberId, RebalanceCause cause, Now now) {
        remove(requireNonNull(members.find(memberId)), cause, now);
        save(error -> {});
    }

    void requestShutdown(String memberId) {
        if (shutdownBy == null) {
            shutdownBy = memberId;
            store.onChanged();
            LOG.info("Member {} shuts down the application of group {}.", Json.encode(memberId), Json.encode(id()));
        }
    }

    /** Called from a member's request, so that many changes between two heartbeats cost one assignment. */
    @Nullable
    Delay updateTargets(Now now) {
        TopologyLayout present = layout();
        var options = new Options(
                setting(PerGroupSettings.STREAMS_NUM_STANDBY_REPLICAS),
                setting(PerGroupSettings.STREAMS_RACK_AWARE_ASSIGNMENT_TAGS));
        long hash = (present.hash() * 1_000_003 + options.standbys()) * 1_000_003
                + options.tags().hashCode();
        if (hash != inputHash) {
            inputHash = hash;
            endpoints.onPartitionsChanged(members.all());
            raiseEpoch("its topics or its settings changed");
        }
        if (epoch == targetEpoch) {
            return null;
        } else if (now.monotonicMs() < nextAssignmentMs) {
            return new Delay(
                    nextAssignmentMs - now.monotonicMs(), "The group waits for more members before it assigns tasks.");
        }
        boolean starts =
                members.all().stream().allMatch(member -> member.target().size() == 0);
        String limitMessage = starts ? context().limits().bytes().refusalOfGrowth() : null;
        if (limitMessage != null) {
            return new Delay(Long.MAX_VALUE, limitMessage);
        }
        assign(present, options, now);
        return null;
    }

    /** Moves a member as far towards its target as it can go now. */
    StreamsMember reconcile(String memberId, int claimedEpoch, @Nullable TaskSet owned, Now now) {
        StreamsMember member = requireNonNull(members.find(memberId));
        return put(
                member.with(member.assignment()
                        .advance(claimedEpoch, owned, targetEpoch, member.target(), members.vacanciesFor(member))),
                now);
    }

    /** Replies once the current state is committed. After an error, the changes have been undone. */
    void save(Consumer<Errors> reply) {
        countBytes();
        store.save(reply);
    }

    /** Drops all members, cancels their timers, and gives back the group's share of {@code max.groups.bytes}. */
    void retire() {
        retired = true;
        dropMembers();
        countBytes();
    }

    @Override
    public List<CoordinatorRecord> recordsBetween(@Nullable StreamsState before, @Nullable StreamsState after) {
        return StreamsRecords.between(id(), before, after);
    }

    @Override
    public StreamsState snapshot() {
        return new StreamsState(metadata(), targetEpoch, topology, members.snapshot());
    }

    /** Does nothing once retired, when the writes that were in flight fail. */
    @Override
    public void restore(StreamsState state, Now now) {
        if (retired) {
            return;
        }
        dropMembers();
        setTopology(state.topology());
        targetEpoch = state.targetEpoch();
        epoch = state.metadata().epoch();
        inputHash = state.metadata().inputHash();
        emptySinceMs = state.metadata().emptySinceMs();
        shutdownBy = state.metadata().shutdownBy();
        endpoints.restore(state.metadata().endpointEpoch());
        for (StreamsMember member : state.members().values()) {
            members.put(member);
            sessions.of(member.id()).renew(now);
            sessions.of(member.id()).onAssignmentChanged(member, now);
        }
        countBytes();
    }

    private void assign(TopologyLayout present, Options options, Now now) {
        List<Candidate> candidates = members.all().stream()
                .filter(member -> !isStale(member))
                .map(member -> new Candidate(
                        member.id(),
                        member.profile(),
                        member.target(),
                        sessions.of(member.id()).localState()))
                .toList();
        Map<String, TaskSet> targets =
                StickyTaskAssignor.assign(candidates, present.tasks(), present::isStateful, options);
        List.copyOf(members.all())
                .forEach(member -> put(member.withTarget(targets.getOrDefault(member.id(), TaskSet.NONE)), now));
        targetEpoch = epoch;
        store.onChanged();
        if (present.obstacle() == null) {
            nextAssignmentMs = now.monotonicMs() + setting(PerGroupSettings.STREAMS_ASSIGNMENT_INTERVAL_MS);
        }
    }

    /** Static members that are away do not count, or the application could not start again within their sessions. */
    private void endShutdownIfDone() {
        if (shutdownBy != null && members.all().stream().allMatch(StreamsMember::isAway)) {
            shutdownBy = null;
        }
    }

    /** Skips the raise if the current epoch has no target assignment yet, since that will include this change. */
    private void raiseEpoch(String reason) {
        store.onChanged();
        if (epoch == targetEpoch) {
            epoch++;
            LOG.info("Streams group {} enters epoch {}: {}.", Json.encode(id()), epoch, reason);
        }
    }

    private StreamsMember put(StreamsMember member, Now now) {
        StreamsMember known = members.find(member.id());
        if (!member.equals(known)) {
            members.put(member);
            endpoints.onMemberChanged(known, member);
            store.onChanged();
            if (known == null || !known.assignment().equals(member.assignment())) {
                sessions.of(member.id()).onAssignmentChanged(member, now);
            }
        }
        return member;
    }

    private void setTopology(StreamsTopology next) {
        topology = next;
        topologyBytes = TopologyCheck.heapBytesOf(next.data());
    }

    private void dropMembers() {
        List.copyOf(members.all()).forEach(this::forget);
        layout = null;
    }

    private void forget(StreamsMember member) {
        members.remove(member.id());
        sessions.end(member.id());
        endpoints.onMemberChanged(member, null);
    }

    /** A topology outlives the members, and a short one can have many tasks, so all count against the limit. */
    private void countBytes() {
        long bytes = retired ? 0 : topologyBytes + members.heapBytes() + sessions.heapBytes();
        context().limits().bytes().add(bytes - countedBytes);
        countedBytes = bytes;
    }
}
