package dev.klamm.group.consumer;

import dev.klamm.config.PerGroupSetting;
import dev.klamm.config.PerGroupSettings;
import dev.klamm.coordinator.CoordinatorRecord;
import dev.klamm.coordinator.CoordinatorTimers;
import dev.klamm.coordinator.Now;
import dev.klamm.group.assignor.AssignableTopics;
import dev.klamm.group.assignor.Assignor;
import dev.klamm.group.assignor.PartitionId;
import dev.klamm.group.rebalance.MemberTimers;
import dev.klamm.group.rebalance.RebalanceCause;
import dev.klamm.group.rebalance.RebalanceHistory;
import dev.klamm.group.store.GroupStore;
import dev.klamm.group.store.GroupWriter;
import io.vertx.core.json.Json;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A KIP-848 group: its members, of either protocol, with their epochs and target assignments. Changes apply in memory
 * at once. The caller must then call {@link #save}, and respond to no client before that completes.
 */
public final class ConsumerGroup implements GroupStore.Stored<ConsumerState> {
    private static final Logger LOG = LoggerFactory.getLogger(ConsumerGroup.class);
    private static final long NEVER = -1;

    private final String id;
    private final Context context;
    private final ConsumerMembers members = new ConsumerMembers();
    private final Subscriptions subscriptions = new Subscriptions();
    private final MemberTimers timers;
    private final GroupStore<ConsumerState> store;
    private int epoch;
    private int targetEpoch;
    private long topicsHash;
    private long emptySinceMs;
    private @Nullable AssignableTopics lastHashedTopics;

    /** When the targets were last computed. Null if the next assignment need not wait for the assignment interval. */
    private @Nullable Now assignedAt;

    /** {@code isLogged} says whether the log holds this state already. */
    public ConsumerGroup(String id, Context context, ConsumerState state, boolean isLogged, Now now) {
        this.id = id;
        this.context = context;
        this.timers = new MemberTimers(context.timers(), this::onExpired);
        this.store = new GroupStore<>(this, context.writer(), state, isLogged);
        restore(state, now);
    }

    @Override
    public String id() {
        return id;
    }

    public Context context() {
        return context;
    }

    /** The value in force for this group, which may change at any time. */
    int setting(PerGroupSetting<Integer> setting) {
        return context.config().overrides().get(id, setting);
    }

    public ConsumerMembers members() {
        return members;
    }

    public int epoch() {
        return epoch;
    }

    public int targetEpoch() {
        return targetEpoch;
    }

    /** When the last member left, by the wall clock. Negative if there are members, or never were. */
    public long emptySinceMs() {
        return emptySinceMs;
    }

    public Set<String> subscribedTopics() {
        return subscriptions.names(members.all());
    }

    /** The assignor that most members ask for. A tie goes by the order of {@code group.consumer.assignors}. */
    public Assignor assignor() {
        return Collections.max(
                context.config().assignors(),
                Comparator.comparingLong(assignor -> members.all().stream()
                        .filter(member ->
                                assignor.name().equals(member.profile().assignor()))
                        .count()));
    }

    public boolean isFull() {
        return members.size() >= context.config().maxSize();
    }

    public void renewSession(ConsumerMember member, Now now) {
        MemberProfile.Classic classic = member.profile().classic();
        timers.renewSession(
                member.id(),
                classic == null ? setting(PerGroupSettings.CONSUMER_SESSION_TIMEOUT_MS) : classic.sessionTimeoutMs(),
                now);
    }

    /** Gives the member its rebalance timeout for its next step, unless that is running already. */
    public void startDeadline(ConsumerMember member, Now now) {
        timers.startDeadline(member.id(), member.profile().rebalanceTimeoutMs(), now);
    }

    public void endDeadline(String memberId) {
        timers.endDeadline(memberId);
    }

    /** Adds a member, or updates the profile of a known one. */
    public void update(String memberId, MemberProfile profile, Now now) {
        ConsumerMember known = members.find(memberId);
        if (known == null) {
            put(new ConsumerMember(memberId, profile, MemberAssignment.NONE, Set.of()));
            emptySinceMs = NEVER;
            context.rebalances().onJoined(memberId, now.wallMs());
            raiseEpoch("a member joined");
        } else if (!known.profile().equals(profile)) {
            put(new ConsumerMember(memberId, profile, known.assignment(), known.target()));
            if (!known.profile().wantsSameAs(profile)) {
                context.rebalances().onRequested(memberId, profile.name(), RebalanceCause.SUBSCRIPTION, now.wallMs());
                raiseEpoch(RebalanceCause.SUBSCRIPTION.reason());
                // Until the next assignment, the member would be given topics that it no longer asks for.
                assignedAt = profile.wantsAllTopicsOf(known.profile()) ? assignedAt : null;
            }
        }
    }

    /** Passes a static member's partitions to its next instance, without raising the group epoch. */
    public void replace(ConsumerMember predecessor, String memberId, Now now) {
        context.rebalances().onJoined(memberId, now.wallMs());
        forget(predecessor.id());
        put(new ConsumerMember(
                memberId, predecessor.profile(), predecessor.assignment().inherited(), predecessor.target()));
    }

    public void remove(String memberId, RebalanceCause cause, Now now) {
        MemberProfile profile = members.get(memberId).profile();
        forget(memberId);
        context.rebalances().onDeparted(memberId, profile.name(), cause, members.size() == 0, now.wallMs());
        raiseEpoch(cause.reason());
        if (members.size() == 0) {
            emptySinceMs = now.wallMs();
            assignedAt = null;
        }
    }

    /** Keeps the partitions of a static member that has left, until its session expires. */
    void suspend(ConsumerMember member, Now now) {
        put(member.with(member.assignment().away()));
        endDeadline(member.id());
        renewSession(member, now);
    }

    /** Resolves the member's pattern again, and raises the group epoch if it now matches other topics. */
    void rematch(String memberId, TopicVisibility visibility) {
        if (subscriptions.rematch(
                members.get(memberId).profile(), context.topics().get(), visibility)) {
            raiseEpoch("a pattern matches other topics");
        }
    }

    /** Moves a member as far towards its target as it can go now. See {@link MemberAssignment#advance}. */
    public ConsumerMember reconcile(String memberId, int claimedEpoch, @Nullable Set<PartitionId> owned, Now now) {
        updateTargets(now);
        ConsumerMember member = members.get(memberId);
        MemberAssignment next = member.assignment()
                .advance(claimedEpoch, owned, targetEpoch, member.target(), each -> members.isFreeFor(memberId, each));
        if (!next.equals(member.assignment())) {
            put(member.with(next));
        }
        return members.get(memberId);
    }

    /** Whether {@link #reconcile} would change the member's assignment, or waits for it to revoke partitions. */
    public boolean hasStepFor(String memberId, Now now) {
        updateTargets(now);
        ConsumerMember member = members.get(memberId);
        MemberAssignment assignment = member.assignment();
        return member.epoch() != targetEpoch
                || switch (assignment.phase()) {
                    case STABLE -> false;
                    case REVOKING -> true;
                    case AWAITING_RELEASE ->
                        member.target().stream()
                                .anyMatch(each ->
                                        !assignment.assigned().containsKey(each) && members.isFreeFor(memberId, each));
                };
    }

    /** How long a change must still wait for its assignment. 0 if none is waiting. */
    long assignmentDelayMs(Now now) {
        if (epoch == targetEpoch || assignedAt == null) {
            return 0;
        }
        long passedMs = now.monotonicMs() - assignedAt.monotonicMs();
        return Math.max(0, setting(PerGroupSettings.CONSUMER_ASSIGNMENT_INTERVAL_MS) - passedMs);
    }

    /** Whether the member may commit offsets for these partitions with the epoch that it claims. */
    public boolean mayCommit(ConsumerMember member, int claimedEpoch, Collection<TopicPartition> partitions) {
        if (claimedEpoch == member.epoch()) {
            return true;
        }
        Set<PartitionId> ids = context.topics().get().idsOf(partitions);
        return ids.size() == partitions.size()
                && ids.stream().allMatch(partition -> member.assignment().hasHeldSince(claimedEpoch, partition));
    }

    /** Replies once the current state is committed. After an error, the changes have been undone. */
    public void save(Consumer<Errors> reply) {
        store.save(reply);
    }

    public boolean isSaving() {
        return store.isWriting();
    }

    /** The tombstones for the group's records. Only complete while no write is in flight. */
    public List<CoordinatorRecord> tombstones() {
        return store.tombstones();
    }

    /** Drops all members and cancels their timers. */
    public void retire() {
        members.all().forEach(member -> timers.end(member.id()));
        members.clear();
    }

    @Override
    public List<CoordinatorRecord> recordsBetween(@Nullable ConsumerState before, @Nullable ConsumerState after) {
        return ConsumerRecords.between(id, before, after);
    }

    @Override
    public ConsumerState snapshot() {
        return new ConsumerState(
                epoch,
                topicsHash,
                emptySinceMs,
                targetEpoch,
                members.snapshot(),
                subscriptions.snapshot(members.all()));
    }

    @Override
    public void restore(ConsumerState state, Now now) {
        retire();
        epoch = state.epoch();
        targetEpoch = state.targetEpoch();
        topicsHash = state.topicsHash();
        emptySinceMs = state.emptySinceMs();
        lastHashedTopics = null;
        assignedAt = null;
        subscriptions.restore(state.matches());
        for (ConsumerMember member : state.members().values()) {
            members.put(member);
            renewSession(member, now);
            if (member.assignment().phase() == MemberAssignment.Phase.REVOKING) {
                startDeadline(member, now);
            }
        }
    }

    /** Called lazily, from a member's request, so that many changes between two heartbeats cost one assignment. */
    private void updateTargets(Now now) {
        if (assignmentDelayMs(now) > 0) {
            return;
        }
        AssignableTopics topics = context.topics().get();
        if (epoch > targetEpoch || !topics.equals(lastHashedTopics)) {
            lastHashedTopics = topics;
            long hash = subscriptions.hash(members.all(), topics);
            if (hash != topicsHash) {
                topicsHash = hash;
                raiseEpoch("its topics changed");
            }
        }
        if (epoch > targetEpoch && assignmentDelayMs(now) == 0) {
            targetEpoch = epoch;
            subscriptions.assign(members.all(), topics, assignor()).stream()
                    .filter(member ->
                            !member.target().equals(members.get(member.id()).target()))
                    .forEach(members::put);
            // While the topics do not exist, the assignment that members wait for is still the first.
            assignedAt =
                    members.all().stream().allMatch(member -> member.target().isEmpty()) ? null : now;
            store.onChanged();
        }
    }

    /** Skips the raise if the current epoch has no target assignment yet, since that will include this change. */
    private void raiseEpoch(String reason) {
        store.onChanged();
        if (epoch == targetEpoch) {
            epoch++;
            LOG.info("Group {} enters epoch {}: {}.", Json.encode(id), epoch, reason);
        }
    }

    private void put(ConsumerMember member) {
        members.put(member);
        store.onChanged();
    }

    private void forget(String memberId) {
        members.remove(memberId);
        timers.end(memberId);
    }

    /** If the write fails, the member is restored with a new session, and expires again. */
    private void onExpired(String memberId, RebalanceCause cause, Now now) {
        remove(memberId, cause, now);
        save(error -> {});
    }

    /** The dependencies of a group. */
    public record Context(
            ConsumerGroupConfig config,
            Supplier<AssignableTopics> topics,
            CoordinatorTimers timers,
            RebalanceHistory rebalances,
            GroupWriter writer) {}
}
