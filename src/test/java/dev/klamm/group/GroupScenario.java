package dev.klamm.group;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.apache.kafka.clients.consumer.internals.ConsumerProtocol.serializeSubscription;
import static org.assertj.core.api.Assertions.assertThat;

import dev.klamm.capacity.Capacity;
import dev.klamm.capacity.Limit;
import dev.klamm.config.BrokerConfig;
import dev.klamm.config.GroupOverrides;
import dev.klamm.coordinator.CoordinatorRecord;
import dev.klamm.coordinator.CoordinatorShard;
import dev.klamm.coordinator.CoordinatorTimers;
import dev.klamm.coordinator.CoordinatorWriter;
import dev.klamm.coordinator.Now;
import dev.klamm.group.assignor.AssignableTopics;
import dev.klamm.group.assignor.AssignableTopics.Topic;
import dev.klamm.group.common.CommittedOffset;
import dev.klamm.group.common.GroupConfig;
import dev.klamm.group.common.GroupContext;
import dev.klamm.group.common.GroupDescription;
import dev.klamm.group.common.GroupLimits;
import dev.klamm.group.common.GroupResult;
import dev.klamm.group.common.GroupState;
import dev.klamm.group.common.JoinRequest;
import dev.klamm.group.common.RequestingMember;
import dev.klamm.group.common.TopicRegistry;
import dev.klamm.group.consumer.ConsumerGroupConfig;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import org.apache.kafka.clients.consumer.ConsumerPartitionAssignor.Subscription;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.message.JoinGroupRequestData.JoinGroupRequestProtocol;
import org.apache.kafka.common.message.JoinGroupResponseData;
import org.apache.kafka.common.message.JoinGroupResponseData.JoinGroupResponseMember;
import org.apache.kafka.common.message.LeaveGroupRequestData.MemberIdentity;
import org.apache.kafka.common.message.SyncGroupRequestData;
import org.apache.kafka.common.message.SyncGroupRequestData.SyncGroupRequestAssignment;
import org.apache.kafka.common.message.SyncGroupResponseData;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.utils.Utils;

/** One group on one shard, with a clock and a log that the test moves by hand. */
public final class GroupScenario {
    public static final String GROUP = "readers";
    static final int SESSION_MS = 10_000;
    static final int REBALANCE_MS = 30_000;
    public static final long RETENTION_MS = 600_000;
    static final long CHECK_INTERVAL_MS = 1000;
    public static final RequestingMember NON_MEMBER = new RequestingMember("", null, -1);

    /** A record, or where there is none, the end of the producer's transaction. */
    private record Entry(long producerId, CoordinatorRecord record, boolean committed, long writtenMs) {}

    private record Write(List<Entry> entries, CoordinatorWriter.Completion completion) {
        static Write of(long producerId, List<CoordinatorRecord> records, CoordinatorWriter.Completion completion) {
            return new Write(
                    records.stream()
                            .map(record -> new Entry(producerId, record, false, -1))
                            .toList(),
                    completion);
        }
    }

    private final List<Entry> log = new ArrayList<>();
    private final Deque<Write> inFlight = new ArrayDeque<>();
    private final Map<String, Topic> topicsByName = new HashMap<>();
    private final FakeTopicRegistry registry = new FakeTopicRegistry();
    private final FakeShareStates shareStates = new FakeShareStates();
    private final GroupChanges changes = new GroupChanges();
    private final GroupLimits limits;
    private final int initialDelayMs;
    private final GroupOverrides overrides;
    private AssignableTopics topics = new AssignableTopics(List.of());
    private long nowMs;
    private long uuids;
    private CoordinatorTimers timers;
    private GroupShard shard;

    GroupScenario() {
        this(0, Integer.MAX_VALUE);
    }

    GroupScenario(int initialDelayMs, int maxSize) {
        this(initialDelayMs, maxSize, Map.of());
    }

    /** With other limits or {@code group.consumer.*} settings. */
    public GroupScenario(Map<String, String> settings) {
        this(0, Integer.MAX_VALUE, settings);
    }

    private GroupScenario(int initialDelayMs, int maxSize, Map<String, String> settings) {
        Map<String, String> all = new HashMap<>(settings);
        all.put("group.consumer.session.timeout.ms", "" + SESSION_MS);
        all.putIfAbsent("group.consumer.assignment.interval.ms", "0");
        this.overrides = new GroupOverrides(BrokerConfig.of(all));
        BrokerConfig config = BrokerConfig.of(all);
        this.limits = new GroupLimits(
                Capacity.of(Limit.GROUPS, config, () -> 1L << 30),
                Capacity.of(Limit.GROUP_BYTES, config, () -> 1L << 30));
        this.initialDelayMs = initialDelayMs;
        changes.follow();
        load(maxSize);
    }

    public GroupShard shard() {
        return shard;
    }

    public GroupOverrides overrides() {
        return overrides;
    }

    public GroupLimits limits() {
        return limits;
    }

    List<GroupActivity> takeChanges() {
        return changes.take(now());
    }

    public Now now() {
        return new Now(nowMs, 1_700_000_000_000L + nowMs);
    }

    public void advanceMs(long ms) {
        nowMs += ms;
        timers.runDue(now());
    }

    /** Lets time pass while the members heartbeat. */
    void advanceMs(long ms, Client... alive) {
        for (long left = ms; left > 0; left -= 1000) {
            advanceMs(Math.min(left, 1000));
            Arrays.stream(alive).forEach(Client::heartbeat);
        }
    }

    public void commitWrites() {
        while (!inFlight.isEmpty()) {
            commitWrite();
        }
    }

    /** Commits the oldest write, but not those that its completion makes. */
    void commitWrite() {
        Write write = inFlight.remove();
        write.entries()
                .forEach(entry ->
                        log.add(new Entry(entry.producerId(), entry.record(), entry.committed(), now().wallMs())));
        write.completion().onDone(Errors.NONE, now());
    }

    void failWrite(Errors error) {
        inFlight.remove().completion().onDone(error, now());
    }

    boolean isWriting() {
        return !inFlight.isEmpty();
    }

    /** Queues the marker behind the writes in flight. */
    void endTransaction(long producerId, boolean committed) {
        inFlight.add(new Write(
                List.of(new Entry(producerId, null, committed, -1)),
                (error, now) -> shard.replayEndOfTransaction(producerId, committed)));
    }

    /** Leaves what the cleaner would: of the records that count, the last for each key, and no tombstone. */
    void compact() {
        Map<Long, Boolean> outcomes = new HashMap<>(Map.of(CoordinatorShard.NO_TRANSACTION, true));
        Set<ByteBuffer> seen = new HashSet<>();
        for (int index = log.size() - 1; index >= 0; index--) {
            Entry entry = log.get(index);
            Boolean counts = outcomes.get(entry.producerId());
            if (entry.record() == null) {
                outcomes.put(entry.producerId(), entry.committed());
            } else if (counts == null) {
                throw new IllegalStateException("The cleaner stops at an open transaction");
            } else if (!counts
                    || !seen.add(ByteBuffer.wrap(entry.record().key()))
                    || entry.record().value() == null) {
                log.remove(index);
            }
        }
    }

    /** The types of the keys that are left after compaction. */
    Set<Integer> storedKeyTypes() {
        compact();
        return log.stream()
                .filter(entry -> entry.record() != null)
                .map(entry -> (int) ByteBuffer.wrap(entry.record().key()).getShort())
                .collect(Collectors.toSet());
    }

    /** Creates the topic, or makes it grow. */
    public void setTopic(String name, int partitions) {
        Topic known = topicsByName.get(name);
        topicsByName.put(
                name, new Topic(name, known == null ? new Uuid(7919 * ++uuids, uuids) : known.id(), partitions));
        registry.ids.put(name, topicsByName.get(name).id());
        topics = new AssignableTopics(topicsByName.values());
    }

    void deleteTopic(String name) {
        topicsByName.remove(name);
        registry.ids.put(name, TopicRegistry.DELETED);
        topics = new AssignableTopics(topicsByName.values());
    }

    /** Deletes a topic that the shard's offsets do not know by id, tells the shard, and has the registry confirm it. */
    void announceDeletion(String name) {
        deleteTopic(name);
        shard.onTopicsDeleted(Map.of(name, Uuid.ZERO_UUID), now());
        registry.answer();
    }

    int partitionCount(String topic) {
        return topicsByName.get(topic).partitionCount();
    }

    /** Steps the readers in turn, often enough for every rebalance to end. */
    void settle(FakeReader... readers) {
        for (int round = 0; round < 20; round++) {
            for (FakeReader reader : readers) {
                reader.step();
                commitWrites();
            }
        }
    }

    FakeTopicRegistry registry() {
        return registry;
    }

    FakeShareStates shareStates() {
        return shareStates;
    }

    AssignableTopics topics() {
        return topics;
    }

    /** Moves the group to a coordinator that knows only what was committed. */
    public void failOver() {
        failOver(Integer.MAX_VALUE);
    }

    void failOver(int maxSize) {
        shard.onUnloaded();
        while (!inFlight.isEmpty()) {
            failWrite(Errors.NOT_COORDINATOR);
        }
        load(maxSize);
    }

    GroupState state() {
        return shard.describe(GROUP).state();
    }

    List<String> memberIds() {
        return shard.describe(GROUP).members().stream()
                .map(GroupDescription.MemberDescription::id)
                .toList();
    }

    CompletableFuture<Errors> commit(RequestingMember caller, TopicPartition partition, long offset) {
        return commit(
                caller,
                partition,
                new CommittedOffset(Uuid.ZERO_UUID, offset, 7, "", now().wallMs(), CommittedOffset.NO_EXPIRY));
    }

    CompletableFuture<Errors> commit(RequestingMember caller, TopicPartition partition, CommittedOffset offset) {
        var reply = new CompletableFuture<Errors>();
        shard.commit(GROUP, caller, Map.of(partition, offset), now(), reply::complete);
        return reply;
    }

    /** A classic group answers at once. */
    GroupResult<List<Errors>> leave(List<MemberIdentity> members) {
        var reply = new CompletableFuture<GroupResult<List<Errors>>>();
        shard.leave(GROUP, members, now(), reply::complete);
        return reply.getNow(null);
    }

    long offset(TopicPartition partition) {
        return shard.offsets(GROUP, List.of(partition)).get(partition).offset();
    }

    public Client client(String name) {
        return new Client(name, null);
    }

    Client staticClient(String instanceId) {
        return new Client("client", instanceId);
    }

    /** Takes the clients through rebalances until all are members. The first one leads. */
    public void stabilize(Client... clients) {
        Arrays.stream(clients).forEach(Client::join);
        advanceMs(initialDelayMs);
        if (state() == GroupState.PREPARING_REBALANCE) {
            Arrays.stream(clients).filter(client -> client.joined != null).forEach(Client::join);
        }
        Arrays.stream(clients).forEach(Client::sync);
        commitWrites();
        assertThat(state()).isEqualTo(GroupState.STABLE);
    }

    private void load(int maxSize) {
        timers = new CoordinatorTimers(atMs -> {});
        var config = new GroupConfig(
                6000,
                60_000,
                initialDelayMs,
                maxSize,
                RETENTION_MS,
                CHECK_INTERVAL_MS,
                ConsumerGroupConfig.of(overrides),
                overrides);
        CoordinatorWriter writer = new CoordinatorWriter() {
            @Override
            public void write(List<CoordinatorRecord> records, Completion completion) {
                inFlight.add(Write.of(CoordinatorShard.NO_TRANSACTION, records, completion));
            }

            @Override
            public void writeInTransaction(
                    long producerId, short epoch, List<CoordinatorRecord> records, Completion completion) {
                inFlight.add(Write.of(producerId, records, completion));
            }
        };
        shard = new GroupShard(
                new GroupContext(
                        config,
                        writer,
                        timers,
                        () -> topics,
                        registry,
                        () -> new UUID(0, uuids++),
                        limits,
                        () -> shareStates),
                changes);
        for (Entry entry : log) {
            if (entry.record() == null) {
                shard.replayEndOfTransaction(entry.producerId(), entry.committed());
            } else {
                byte[] value = entry.record().value();
                shard.replay(
                        entry.writtenMs(),
                        entry.producerId(),
                        ByteBuffer.wrap(entry.record().key()),
                        value == null ? null : ByteBuffer.wrap(value),
                        entry.record().headers());
            }
        }
        shard.onLoaded(now());
    }

    /** Acts as a consumer. Its responses are null while they are held. As the leader it assigns each member its id. */
    public final class Client {
        private final String name;
        private final String instanceId;
        String id = "";
        int generation = -1;
        int sessionMs = SESSION_MS;
        String protocolType = "consumer";
        List<String> protocols = List.of("range");
        List<String> topics = List.of("orders");
        boolean takesIdFirst;
        boolean canSkipAssignment = true;
        JoinGroupResponseData joined;
        SyncGroupResponseData synced;

        private Client(String name, String instanceId) {
            this.name = name;
            this.instanceId = instanceId;
        }

        Client join() {
            byte[] subscription = Utils.toArray(serializeSubscription(new Subscription(topics)));
            List<JoinGroupRequestProtocol> offered = protocols.stream()
                    .map(protocol ->
                            new JoinGroupRequestProtocol().setName(protocol).setMetadata(subscription))
                    .toList();
            joined = null;
            shard.join(
                    new JoinRequest(
                            GROUP,
                            id,
                            instanceId,
                            name,
                            "/127.0.0.1",
                            sessionMs,
                            REBALANCE_MS,
                            protocolType,
                            offered,
                            takesIdFirst,
                            canSkipAssignment),
                    now(),
                    response -> {
                        joined = response;
                        id = response.memberId();
                        generation = response.generationId();
                    });
            return this;
        }

        Client sync() {
            var request = new SyncGroupRequestData()
                    .setGroupId(GROUP)
                    .setMemberId(id)
                    .setGroupInstanceId(instanceId)
                    .setGenerationId(generation);
            for (JoinGroupResponseMember member : joined.members()) {
                request.assignments()
                        .add(new SyncGroupRequestAssignment()
                                .setMemberId(member.memberId())
                                .setAssignment(member.memberId().getBytes(UTF_8)));
            }
            synced = null;
            shard.sync(request, now(), response -> synced = response);
            return this;
        }

        Errors heartbeat() {
            return shard.heartbeat(GROUP, caller(), now());
        }

        Errors leave() {
            var identity = new MemberIdentity().setMemberId(id).setGroupInstanceId(instanceId);
            return GroupScenario.this.leave(List.of(identity)).value().get(0);
        }

        RequestingMember caller() {
            return new RequestingMember(id, instanceId, generation);
        }

        Errors joinError() {
            return Errors.forCode(joined.errorCode());
        }

        Errors syncError() {
            return Errors.forCode(synced.errorCode());
        }

        String assignment() {
            return new String(synced.assignment(), UTF_8);
        }
    }
}
