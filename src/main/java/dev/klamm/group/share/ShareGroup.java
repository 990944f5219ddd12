package dev.klamm.group.share;

import static java.util.Objects.requireNonNull;

import dev.klamm.capacity.ShardUsage;
import dev.klamm.config.PerGroupSetting;
import dev.klamm.config.PerGroupSettings;
import dev.klamm.coordinator.CoordinatorRecord;
import dev.klamm.coordinator.Now;
import dev.klamm.group.assignor.AssignableTopics;
import dev.klamm.group.assignor.AssignableTopics.Topic;
import dev.klamm.group.assignor.PartitionId;
import dev.klamm.group.common.ConsumerProtocol;
import dev.klamm.group.common.GroupContext;
import dev.klamm.group.common.GroupDescription;
import dev.klamm.group.common.GroupDescription.MemberDescription;
import dev.klamm.group.common.GroupMembership;
import dev.klamm.group.common.GroupState;
import dev.klamm.group.common.GroupType;
import dev.klamm.group.common.MembershipHost;
import dev.klamm.group.rebalance.RebalanceCause;
import dev.klamm.group.share.SimpleAssignor.Subscriber;
import dev.klamm.group.store.GroupStore;
import dev.klamm.share.state.ShareKey;
import io.vertx.core.json.Json;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A share group (KIP-932): its members with their targets, and the topics in which it has state. Changes apply in memory
 * at once. The caller must then call {@link #save}, and respond to no client before that completes.
 */
public final class ShareGroup implements GroupMembership, GroupStore.Stored<ShareGroupState> {
    private static final Logger LOG = LoggerFactory.getLogger(ShareGroup.class);
    private static final String PROTOCOL_TYPE = "share";
    private static final byte[] NO_BYTES = {};
    private static final long NEVER = -1;

    private final MembershipHost host;
    private final StateEpochs stateEpochs;
    private final GroupStore<ShareGroupState> store;
    private final ShareMembers members;
    private final ShareTopics topics;
    private final ShareStateUpdater updater;
    private final ShareOffsetChanges offsets;
    private final ShareRewinder rewinder;
    private final DeletedShareTopics deletedTopics;
    private int epoch;
    private long topicsHash;
    private long emptySinceMs;
    private int targetEpoch;
    private long assignedAtMs;

    /** The cluster's topics when {@link #topicsHash} was computed. Null once members or state have changed since. */
    private @Nullable AssignableTopics hashed;

    /** {@code stored} is null for a new group. */
    ShareGroup(
            MembershipHost host,
            StateEpochs stateEpochs,
            ShardUsage heapUsage,
            @Nullable ShareGroupState stored,
            Now now) {
        ShareGroupState initial = stored == null ? ShareGroupState.NEW : stored;
        this.host = host;
        this.stateEpochs = stateEpochs;
        this.store = new GroupStore<>(this, host.writer(), initial, stored != null);
        this.members = new ShareMembers(host, heapUsage, this::onExpired);
        this.topics = new ShareTopics(stateEpochs, heapUsage, this::onTopicsChanged);
        this.updater = new ShareStateUpdater(host, store, topics, stateEpochs, now);
        this.offsets = new ShareOffsetChanges(host.context(), members, topics, updater);
        this.rewinder = new ShareRewinder(host, topics, updater);
        this.deletedTopics = new DeletedShareTopics(host.context(), topics);
        restore(initial, now);
        if (stored == null) {
            store.onChanged();
        }
        updater.resumeLater(now);
    }

    @Override
    public String id() {
        return host.groupId();
    }

    public ShareRewinder rewinder() {
        return rewinder;
    }

    public ShareOffsetChanges offsets() {
        return offsets;
    }

    /** The partitions whose state is in place, by the name of their topic. Topics that are gone are left out. */
    public SortedMap<String, List<ShareKey>> partitions() {
        AssignableTopics cluster = context().topics().get();
        SortedMap<String, List<ShareKey>> keys = new TreeMap<>();
        for (ShareTopic topic : topics.all()) {
            if (topic.id().equals(cluster.idOf(topic.name())) && !topic.ready().isEmpty()) {
                keys.put(
                        topic.name(),
                        topic.ready().stream()
                                .map(index -> new ShareKey(id(), topic.id(), index))
                                .toList());
            }
        }
        return keys;
    }

    /** Forgets deleted topics. Returns whether the group has neither members nor state, and so may be deleted. */
    public boolean expire(Now now) {
        boolean leftLately =
                isEmpty() && now.wallMs() - emptySinceMs < context().config().retentionMs();
        Set<String> subscribed = members.subscribedTopics();
        deletedTopics.check(name -> leftLately || subscribed.contains(name));
        save(error -> {});
        return isEmpty() && topics.all().isEmpty();
    }

    public int lastStateEpoch() {
        return stateEpochs.last();
    }

    /** Each member has its partitions in the format of the consumer protocol. */
    @Override
    public GroupDescription describe() {
        List<MemberDescription> described = members.all().stream()
                .map(member -> new MemberDescription(
                        member.id(),
                        null,
                        member.profile().clientId(),
                        member.profile().clientHost(),
                        NO_BYTES,
                        ConsumerProtocol.assignment(byName(member.assigned()))))
                .toList();
        return new GroupDescription(id(), type(), state(), PROTOCOL_TYPE, SimpleAssignor.NAME, described);
    }

    @Override
    public GroupType type() {
        return GroupType.SHARE;
    }

    @Override
    public GroupState state() {
        return isEmpty() ? GroupState.EMPTY : GroupState.STABLE;
    }

    @Override
    public String protocolType() {
        return PROTOCOL_TYPE;
    }

    @Override
    public boolean isEmpty() {
        return members.size() == 0;
    }

    @Override
    public boolean isSaving() {
        return store.isWriting() || updater.isRunning();
    }

    @Override
    public List<CoordinatorRecord> tombstones() {
        return store.tombstones();
    }

    @Override
    public void retire(Errors error) {
        members.clear();
        updater.retire(error);
    }

    @Override
    public ShareGroupState snapshot() {
        return new ShareGroupState(
                epoch, topicsHash, emptySinceMs, targetEpoch, assignedAtMs, members.snapshot(), topics.snapshot());
    }

    @Override
    public void restore(ShareGroupState state, Now now) {
        epoch = state.epoch();
        topicsHash = state.topicsHash();
        emptySinceMs = state.emptySinceMs();
        targetEpoch = state.targetEpoch();
        assignedAtMs = state.assignedAtMs();
        hashed = null;
        topics.restore(state.topics());
        members.clear();
        for (ShareMember member : state.members().values()) {
            members.put(member);
            members.renewSession(member.id(), now);
        }
    }

    @Override
    public List<CoordinatorRecord> recordsBetween(@Nullable ShareGroupState before, @Nullable ShareGroupState after) {
        return ShareGroupRecords.between(id(), before, after, stateEpochs.last());
    }

    GroupContext context() {
        return host.context();
    }

    ShareMembers members() {
        return members;
    }

    int epoch() {
        return epoch;
    }

    int targetEpoch() {
        return targetEpoch;
    }

    <T> T setting(PerGroupSetting<T> setting) {
        return context().config().overrides().get(id(), setting);
    }

    /** Replies once the current state is committed. After an error, the changes have been undone. */
    void save(Consumer<Errors> reply) {
        store.save(reply);
    }

    /** Adds the member or updates it, and gives it its target. Many changes between two heartbeats cost one assignment. */
    ShareMember heartbeat(String memberId, ShareMember.Profile profile, Now now) {
        ShareMember known = members.find(memberId);
        String reason = null;
        if (known == null) {
            put(ShareMember.joining(memberId, profile));
            emptySinceMs = NEVER;
            reason = "a member joined";
        } else if (!known.profile().equals(profile)) {
            put(known.withProfile(profile));
            boolean wantsSame = known.profile().topics().equals(profile.topics())
                    && Objects.equals(known.profile().rackId(), profile.rackId());
            reason = wantsSame ? null : RebalanceCause.SUBSCRIPTION.reason();
        }
        members.renewSession(memberId, now);
        followTopics(reason);
        if (epoch > targetEpoch && msUntilAssignment(now) == 0) {
            assign(now);
        }
        ShareMember member = requireNonNull(members.find(memberId));
        if (member.epoch() != targetEpoch) {
            member = member.advancedTo(targetEpoch);
            put(member);
        }
        return member;
    }

    /** Initializes what {@link #heartbeat} found missing. It saves, so call it only once the response is decided. */
    void initializePartitions() {
        if (!updater.isFailing() && !topics.pending().isEmpty()) {
            updater.runIfIdle();
        }
    }

    /** Whether the member waits for the state of one of its topics. */
    boolean isPreparingFor(ShareMember member) {
        return topics.pending().stream()
                .anyMatch(topic -> Collections.binarySearch(member.profile().topics(), topic.name()) >= 0);
    }

    boolean isStateUnavailable() {
        return updater.isFailing();
    }

    /** 0 if the targets may be computed now. A wall clock that went back delays nothing. */
    long msUntilAssignment(Now now) {
        long sinceMs = now.wallMs() - assignedAtMs;
        return sinceMs < 0 ? 0 : Math.max(0, setting(PerGroupSettings.SHARE_ASSIGNMENT_INTERVAL_MS) - sinceMs);
    }

    void remove(String memberId, RebalanceCause cause, Now now) {
        members.remove(memberId);
        hashed = null;
        raiseEpoch(cause.reason());
        if (isEmpty()) {
            emptySinceMs = now.wallMs();
            targetEpoch = epoch;
            assignedAtMs = 0;
        }
    }

    /** Raises the epoch if there is a reason, or if other partitions can be assigned than before. */
    private void followTopics(@Nullable String reason) {
        AssignableTopics cluster = context().topics().get();
        if (reason == null && cluster.equals(hashed)) {
            return;
        }
        List<Topic> subscribed = existing(members.subscribedTopics(), cluster);
        List<Topic> incomplete =
                subscribed.stream().filter(topics::lacksPartitionsOf).toList();
        if (!incomplete.isEmpty() && context().limits().bytes().refusalOfGrowth() == null) {
            topics.initializeMissing(incomplete);
        }
        hashed = incomplete.isEmpty() ? cluster : null;
        // Ids are random, so a sum will do.
        long hash = subscribed.stream()
                .mapToLong(topic ->
                        ((topic.id().getMostSignificantBits() + 31 * topic.id().getLeastSignificantBits()) | 1)
                                * readyIn(topic).size())
                .sum();
        if (reason != null || hash != topicsHash) {
            topicsHash = hash;
            raiseEpoch(reason == null ? "its partitions changed" : reason);
        }
    }

    private void assign(Now now) {
        AssignableTopics cluster = context().topics().get();
        List<ShareMember> all = List.copyOf(members.all());
        Map<Uuid, Set<Integer>> indexes = new HashMap<>();
        existing(members.subscribedTopics(), cluster).forEach(topic -> indexes.put(topic.id(), readyIn(topic)));
        List<Subscriber> subscribers = all.stream()
                .map(member -> new Subscriber(
                        existing(member.profile().topics(), cluster).stream()
                                .map(Topic::id)
                                .toList(),
                        Stream.ofNullable(member.profile().rackId()).collect(Collectors.toSet()),
                        member.target()))
                .toList();
        List<Set<PartitionId>> targets = SimpleAssignor.assign(subscribers, indexes, cluster);
        for (int i = 0; i < all.size(); i++) {
            if (!targets.get(i).equals(all.get(i).target())) {
                members.put(all.get(i).withTarget(targets.get(i)));
            }
        }
        targetEpoch = epoch;
        // A new group's first assignment is empty, and must not delay the one that follows the initialization.
        assignedAtMs = targets.stream().allMatch(Set::isEmpty) ? 0 : now.wallMs();
        store.onChanged();
    }

    private Map<String, List<Integer>> byName(Set<PartitionId> partitions) {
        Map<String, List<Integer>> named = new HashMap<>();
        context().topics().get().byTopic(partitions).forEach((topic, indexes) -> named.put(topic.name(), indexes));
        return named;
    }

    private Set<Integer> readyIn(Topic topic) {
        ShareTopic known = topics.find(topic.id());
        return known == null ? Set.of() : known.ready();
    }

    private static List<Topic> existing(Collection<String> names, AssignableTopics cluster) {
        return names.stream().map(cluster::named).filter(Objects::nonNull).toList();
    }

    private void raiseEpoch(String reason) {
        epoch++;
        store.onChanged();
        LOG.info("Share group {} enters epoch {}: {}.", Json.encode(id()), epoch, reason);
    }

    private void put(ShareMember member) {
        members.put(member);
        store.onChanged();
    }

    private void onTopicsChanged() {
        hashed = null;
        store.onChanged();
    }

    /** If the write fails, the member is restored with a new session, and expires again. */
    private void onExpired(String memberId, RebalanceCause cause, Now now) {
        remove(memberId, cause, now);
        save(error -> {});
    }
}
