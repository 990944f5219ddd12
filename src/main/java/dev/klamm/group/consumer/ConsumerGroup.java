package dev.klamm.group.consumer;

import dev.klamm.coordinator.CoordinatorRecord;
import dev.klamm.coordinator.Now;
import dev.klamm.group.assignor.Assignor;
import dev.klamm.group.assignor.PartitionId;
import io.vertx.core.json.Json;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The members of one group with their epochs and targets, whichever protocol they speak. Changes take effect here at once.
 * Whoever makes one then calls {@link #save}, and tells no client of it before that answers.
 */
public final class ConsumerGroup {
    private static final Logger LOG = LoggerFactory.getLogger(ConsumerGroup.class);
    private static final long NEVER = -1;

    private final String id;
    private final ConsumerContext context;
    private final ConsumerMembers roster = new ConsumerMembers();
    private final Subscriptions subscriptions = new Subscriptions();
    private final MemberTimeouts timeouts;
    private final ConsumerStore store;
    private int epoch;
    private int targetEpoch;
    private long topicsHash;
    private long emptySinceMs;
    private @Nullable AssignableTopics hashed;

    /** {@code isLogged} says whether the log holds this state already. */
    public ConsumerGroup(String id, ConsumerContext context, ConsumerState state, boolean isLogged, Now now) {
        this.id = id;
        this.context = context;
        this.timeouts = new MemberTimeouts(context, this::onExpired);
        this.store = new ConsumerStore(this, context, state, isLogged);
        restore(state, now);
    }

    public String id() {
        return id;
    }

    public ConsumerContext context() {
        return context;
    }

    public ConsumerMembers roster() {
        return roster;
    }

    public MemberTimeouts timeouts() {
        return timeouts;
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
        return subscriptions.names(roster.all());
    }

    /** The one that most members ask for. A tie goes by the order of the setting. */
    public Assignor assignor() {
        return Collections.max(
                context.rules().assignors(),
                Comparator.comparingLong(assignor -> roster.all().stream()
                        .filter(member ->
                                assignor.name().equals(member.profile().assignor()))
                        .count()));
    }

    public boolean isFull() {
        return roster.size() >= context.rules().maxSize();
    }

    /** Adds a member, or takes in what a known one says of itself. */
    public void update(String memberId, MemberProfile profile) {
        ConsumerMember known = roster.find(memberId);
        if (known == null) {
            put(new ConsumerMember(memberId, profile, MemberAssignment.NONE, Set.of()));
            emptySinceMs = NEVER;
            raiseEpoch("a member joined");
        } else if (!known.profile().equals(profile)) {
            put(new ConsumerMember(memberId, profile, known.assignment(), known.target()));
            if (!known.profile().wantsSameAs(profile)) {
                raiseEpoch("a member changed its subscription");
            }
        }
    }

    /** Passes a static member's partitions to its next instance. Nobody else notices. */
    public void replace(ConsumerMember predecessor, String memberId) {
        forget(predecessor.id());
        put(new ConsumerMember(
                memberId, predecessor.profile(), predecessor.assignment().inherited(), predecessor.target()));
    }

    public void remove(String memberId, String reason, Now now) {
        forget(memberId);
        raiseEpoch(reason);
        if (roster.size() == 0) {
            emptySinceMs = now.wallMs();
        }
    }

    /** Keeps a static member's partitions for it, for the length of a session. */
    void suspend(ConsumerMember member, Now now) {
        put(member.with(member.assignment().away()));
        timeouts.endDeadline(member.id());
        timeouts.renewSession(member, now);
    }

    void rematch(String memberId, TopicVisibility visibility) {
        if (subscriptions.rematch(
                roster.get(memberId).profile(), context.topics().get(), visibility)) {
            raiseEpoch("a pattern matches other topics");
        }
    }

    /** Moves a member as far towards its target as it can go now. See {@link MemberAssignment#advance}. */
    public ConsumerMember reconcile(String memberId, int claimedEpoch, @Nullable Set<PartitionId> owned) {
        updateTargets();
        ConsumerMember member = roster.get(memberId);
        MemberAssignment next = member.assignment()
                .advance(claimedEpoch, owned, targetEpoch, member.target(), each -> roster.isFreeFor(memberId, each));
        if (!next.equals(member.assignment())) {
            put(member.with(next));
        }
        return roster.get(memberId);
    }

    /** Whether {@link #reconcile} has a step for the member, or waits for it to give something up. */
    public boolean hasStepFor(String memberId) {
        updateTargets();
        ConsumerMember member = roster.get(memberId);
        MemberAssignment assignment = member.assignment();
        return member.epoch() != targetEpoch
                || switch (assignment.phase()) {
                    case STABLE -> false;
                    case REVOKING -> true;
                    case AWAITING_RELEASE ->
                        member.target().stream()
                                .anyMatch(each ->
                                        !assignment.assigned().containsKey(each) && roster.isFreeFor(memberId, each));
                };
    }

    /** Whether a member in the epoch that it claims may commit the offsets of these partitions. */
    public boolean mayCommit(ConsumerMember member, int claimedEpoch, Collection<TopicPartition> partitions) {
        if (claimedEpoch == member.epoch()) {
            return true;
        }
        Set<PartitionId> ids = context.topics().get().idsOf(partitions);
        return ids.size() == partitions.size()
                && ids.stream().allMatch(partition -> member.assignment().hasHeldSince(claimedEpoch, partition));
    }

    /** Answers once the group as it is now is committed. After an error, the changes have been undone. */
    public void save(Consumer<Errors> reply) {
        store.save(reply);
    }

    public boolean isSaving() {
        return store.isWriting();
    }

    /** The records that take the group out of the log. Only complete while it is not saving. */
    public List<CoordinatorRecord> tombstones() {
        return store.tombstones();
    }

    /** Ends this object's life, so that no timer of its members ever rings. */
    public void retire() {
        roster.all().forEach(member -> timeouts.end(member.id()));
        roster.clear();
    }

    ConsumerState snapshot() {
        return new ConsumerState(
                epoch, topicsHash, emptySinceMs, targetEpoch, roster.snapshot(), subscriptions.snapshot(roster.all()));
    }

    /** Members get a whole session in which to find this coordinator. */
    void restore(ConsumerState state, Now now) {
        retire();
        epoch = state.epoch();
        targetEpoch = state.targetEpoch();
        topicsHash = state.topicsHash();
        emptySinceMs = state.emptySinceMs();
        hashed = null;
        subscriptions.restore(state.matches());
        for (ConsumerMember member : state.members().values()) {
            roster.put(member);
            timeouts.renewSession(member, now);
            if (member.assignment().phase() == MemberAssignment.Phase.REVOKING) {
                timeouts.startDeadline(member, now);
            }
        }
    }

    /** Runs on behalf of a member, so that many changes between two heartbeats cost one assignment. */
    private void updateTargets() {
        AssignableTopics topics = context.topics().get();
        if (epoch > targetEpoch || !topics.equals(hashed)) {
            hashed = topics;
            long hash = subscriptions.hash(roster.all(), topics);
            if (hash != topicsHash) {
                topicsHash = hash;
                raiseEpoch("its topics changed");
            }
        }
        if (epoch > targetEpoch) {
            targetEpoch = epoch;
            subscriptions.assign(roster.all(), topics, assignor()).stream()
                    .filter(member ->
                            !member.target().equals(roster.get(member.id()).target()))
                    .forEach(roster::put);
            store.onChanged();
        }
    }

    /** An epoch that has no targets yet covers further changes too. */
    private void raiseEpoch(String reason) {
        store.onChanged();
        if (epoch == targetEpoch) {
            epoch++;
            LOG.info("Group {} enters epoch {}: {}.", Json.encode(id), epoch, reason);
        }
    }

    private void put(ConsumerMember member) {
        roster.put(member);
        store.onChanged();
    }

    private void forget(String memberId) {
        roster.remove(memberId);
        timeouts.end(memberId);
    }

    /** Should the write fail, the member is back with a new session, and expires again. */
    private void onExpired(String memberId, String reason, Now now) {
        remove(memberId, reason, now);
        save(error -> {});
    }
}
