package dev.klamm.mirroring.sync;

import static dev.klamm.mirroring.sync.FollowedGroup.NO_COORDINATOR;
import static java.util.Objects.requireNonNull;

import dev.klamm.config.TopicMirror;
import dev.klamm.loop.Loop;
import dev.klamm.metadata.InternalTopic;
import dev.klamm.mirroring.sync.SourceGroups.Coordinator;
import dev.klamm.mirroring.sync.SourceGroups.Fetched;
import dev.klamm.mirroring.sync.SourceGroups.Row;
import dev.klamm.protocol.ClientPattern;
import dev.klamm.protocol.CopyOffsets;
import dev.klamm.protocol.CopyOffsets.Left;
import io.vertx.core.Future;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Function;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.errors.RetriableException;
import org.apache.kafka.common.message.ListGroupsResponseData;
import org.apache.kafka.common.message.ListGroupsResponseData.ListedGroup;
import org.apache.kafka.common.protocol.Errors;

/**
 * One pass over a source's groups: list them, find their coordinators, and then fetch and deliver their offsets a batch
 * at a time. A group that was listed before is asked for until it has no offsets, since a listing misses those whose
 * coordinator is moving.
 */
final class GroupOffsetPass {
    private static final int GROUPS_PER_REQUEST = 200;
    private static final int MAX_GROUPS = 100_000;
    private static final Set<String> PROTOCOLS_WITHOUT_OFFSETS = Set.of("connect", "share");
    /** Sources before Kafka 2.6 list no state. */
    private static final Set<String> STATES_WITHOUT_MEMBERS = Set.of("", "Empty", "Dead");

    /**
     * What a pass has found.
     *
     * @param digests for each topic, of all groups' offsets at the source
     * @param complete whether nothing failed that a retry may mend
     */
    record Result(
            SyncFindings findings, int groupsCopied, long offsetsRead, Map<String, Long> digests, boolean complete) {}

    private final Loop loop;
    private final MirrorSync.Round round;
    private final int controllerEpoch;
    private final boolean patient;
    private final NavigableMap<String, FollowedGroup> groups;
    private final LocalCoordinators coordinators;
    private final SourceGroups source;
    private final SyncFindings findings = new SyncFindings();
    private final Map<String, ListedGroup> listed = new HashMap<>();
    private final Map<Uuid, String> topicsBySourceId = new HashMap<>();
    private final Map<String, Long> digests = new HashMap<>();
    private int groupsCopied;
    private long offsetsRead;
    private boolean complete = true;

    /** If {@code patient}, errors that a retry may end are no problems. The pass keeps {@code groups} up to date. */
    GroupOffsetPass(
            Loop loop,
            MirrorSync.Round round,
            int controllerEpoch,
            boolean patient,
            NavigableMap<String, FollowedGroup> groups,
            LocalCoordinators coordinators) {
        this.loop = loop;
        this.round = round;
        this.controllerEpoch = controllerEpoch;
        this.patient = patient;
        this.groups = groups;
        this.coordinators = coordinators;
        this.source = new SourceGroups(round.source());
        round.topics().forEach((name, tie) -> {
            // In any other state, the source's offsets may stand for other records than those here.
            if (tie.state() == TopicMirror.State.COPYING
                    || (tie.state() == TopicMirror.State.PROMOTING
                            && tie.stopCause().isEmpty())) {
                topicsBySourceId.put(tie.sourceTopicId(), name);
                digests.put(name, 0L);
            }
        });
    }

    Future<Result> run() {
        Future<?> done = digests.isEmpty()
                ? Future.succeededFuture()
                : list().compose(all -> findCoordinators()).compose(found -> copyAll());
        return done.map(any -> new Result(findings, groupsCopied, offsetsRead, digests, complete));
    }

    private Future<?> list() {
        ClientPattern pattern = ClientPattern.compile(round.scope().groups());
        Future<Boolean> lacking = round.last() || round.source().brokerIds().isEmpty()
                ? source.lacksCoordinators()
                : Future.succeededFuture(false);
        return lacking.compose(lacks -> {
            if (lacks) {
                onPassingTrouble(
                        "Some of the source's groups have no coordinator. Start its brokers.",
                        InternalTopic.CONSUMER_OFFSETS);
            }
            Map<Integer, Future<ListGroupsResponseData>> calls = new TreeMap<>();
            new TreeSet<>(round.source().brokerIds()).forEach(broker -> calls.put(broker, source.list(broker)));
            return Future.join(List.copyOf(calls.values())).transform(all -> {
                if (all.failed() && calls.values().stream().allMatch(Future::failed)) {
                    return Future.failedFuture(all.cause());
                }
                groups.keySet().removeIf(id -> !pattern.matches(id));
                calls.forEach((broker, call) -> {
                    Errors error = call.failed()
                            ? Errors.NETWORK_EXCEPTION
                            : Errors.forCode(call.result().errorCode());
                    if (error != Errors.NONE) {
                        onError("The source does not list all groups", error, "broker " + broker);
                    }
                    if (call.succeeded()) {
                        call.result().groups().forEach(group -> onListed(group, pattern));
                    }
                });
                return Future.succeededFuture();
            });
        });
    }

    private void onListed(ListedGroup group, ClientPattern pattern) {
        String id = group.groupId();
        if (group.protocolType().equals("share") && pattern.matches(id)) {
            findings.notice(
                    "Share groups are not copied. Before one starts here, choose where with klamm groups reset-offsets --share, or it skips the copied records.",
                    id);
        }
        if (PROTOCOLS_WITHOUT_OFFSETS.contains(group.protocolType())) {
            return;
        } else if (!groups.containsKey(id)) {
            if (!pattern.matches(id)) {
                return;
            } else if (groups.size() >= MAX_GROUPS) {
                findings.problem("A mirror copies at most " + MAX_GROUPS
                        + " groups. Choose fewer with klamm mirror alter --groups.");
                return;
            }
            groups.put(id, new FollowedGroup());
        }
        listed.put(id, group);
    }

    /** A coordinator that was replaced may not know it yet, so the last round trusts no earlier answer. */
    private Future<?> findCoordinators() {
        if (round.last()) {
            groups.values().forEach(group -> group.coordinator = NO_COORDINATOR);
        }
        List<String> unknown = groups.keySet().stream()
                .filter(id -> followed(id).coordinator == NO_COORDINATOR)
                .toList();
        return inBatches(
                unknown,
                ids -> source.findCoordinators(ids).map(found -> {
                    for (String id : ids) {
                        Coordinator coordinator = requireNonNull(found.get(id));
                        if (coordinator.error() == Errors.NONE) {
                            followed(id).coordinator = coordinator.brokerId();
                        } else {
                            onUnread(id, coordinator.error());
                        }
                    }
                    return ids;
                }));
    }

    private Future<?> copyAll() {
        Map<Integer, List<String>> byBroker = new TreeMap<>();
        groups.forEach((id, group) -> byBroker.computeIfAbsent(group.coordinator, broker -> new ArrayList<>())
                .add(id));
        byBroker.remove(NO_COORDINATOR);
        return Future.join(byBroker.entrySet().stream()
                .map(own -> copyFrom(own.getKey(), own.getValue()))
                .toList());
    }

    /** The first failure ends this broker's part, since each further request might wait for its timeout. */
    private Future<?> copyFrom(int broker, List<String> own) {
        return inBatches(own, ids -> source.fetch(broker, ids, round.last()).compose(fetched -> deliver(ids, fetched)))
                .otherwise(failure -> {
                    own.stream().filter(groups::containsKey).forEach(id -> followed(id).coordinator = NO_COORDINATOR);
                    onPassingTrouble(
                            "The source does not give its groups' offsets: " + failure + ".", "broker " + broker);
                    return null;
                });
    }

    private Future<?> deliver(List<String> ids, Map<String, Fetched> fetched) {
        Map<String, Integer> positions = new LinkedHashMap<>();
        List<CopyOffsets.Group> due = new ArrayList<>();
        for (String id : ids) {
            Fetched answer = requireNonNull(fetched.get(id));
            if (answer.error() != Errors.NONE) {
                onUnread(id, answer.error());
                continue;
            }
            List<Row> rows = clamped(id, answer.rows());
            long digest = rows.stream()
                    .mapToLong(row -> digestOf(row.topic(), row.metadata(), row))
                    .sum();
            if (rows.isEmpty()) {
                if (answer.rows().isEmpty() && !listed.containsKey(id)) {
                    groups.remove(id);
                }
            } else if (round.last() || followed(id).isDue(digest, loop.nowMs())) {
                followed(id).onSent(digest);
                due.add(new CopyOffsets.Group(
                        id, rows.stream().map(row -> toOffset(row, positions)).toList()));
            } else {
                onDelivered(id);
            }
        }
        List<CopyOffsets.Topic> topics = positions.keySet().stream()
                .map(name -> new CopyOffsets.Topic(
                        name, requireNonNull(round.topics().get(name)).sinceMs(), List.of()))
                .toList();
        return coordinators.copy(controllerEpoch, topics, due).map(results -> {
            results.forEach(this::onResult);
            return results;
        });
    }

    /** The rows of the round's topics, by name, and none beyond what is copied. Adds them to the topics' digests. */
    private List<Row> clamped(String id, List<Row> rows) {
        List<Row> kept = new ArrayList<>();
        offsetsRead += rows.size();
        for (Row row : rows) {
            String topic = row.topic().isEmpty() ? topicsBySourceId.get(row.topicId()) : row.topic();
            if (topic == null || !digests.containsKey(topic)) {
                continue;
            }
            digests.merge(topic, digestOf(id, "", row), Long::sum);
            long copied = round.copiedOffsets().getOrDefault(new TopicPartition(topic, row.partition()), -1L);
            if (row.error() == Errors.UNSTABLE_OFFSET_COMMIT) {
                findings.problem("An open transaction at the source may still change offsets. Let it end.", id);
            } else if (row.error() != Errors.NONE) {
                onError("The source does not give a group's offsets", row.error(), id);
            } else if (row.offset() >= 0 && copied >= 0) {
                long offset = Math.min(row.offset(), copied);
                kept.add(new Row(topic, Uuid.ZERO_UUID, row.partition(), offset, row.metadata(), Errors.NONE));
            } else if (row.offset() >= 0 && round.last()) {
                findings.problem("Offsets wait for a partition that has no leader here.", id);
            }
        }
        return kept;
    }

    private void onResult(CopyOffsets.Result result) {
        Errors error = Errors.forCode(result.errorCode());
        if (error == Errors.NONE) {
            followed(result.group()).onAnswer(Left.valueOf(result.left()), loop.nowMs());
            onDelivered(result.group());
        } else if (error == Errors.POLICY_VIOLATION) {
            findings.problem(
                    "Offsets do not fit the limits here. Raise max.groups or max.groups.bytes.", result.group());
        } else if (error == Errors.GROUP_ID_NOT_FOUND) {
            findings.problem(
                    "A share group here has the id of a group with offsets. Delete it, or leave that out with klamm mirror alter --groups.",
                    result.group());
        } else {
            onError("Offsets cannot be stored here", error, result.group());
        }
    }

    private void onDelivered(String id) {
        switch (followed(id).left()) {
            case NOTHING -> groupsCopied++;
            case MEMBERS -> findings.notice("A group that has members here keeps its own offsets.", id);
            case OPEN_TRANSACTION ->
                findings.notice("A group with an open transaction here keeps its own offsets.", id);
            case OWN_COMMIT ->
                findings.notice(
                        "An offset that a client has committed here is kept, until it is a minute old and the source's is higher.",
                        id);
        }
        ListedGroup atSource = listed.get(id);
        if (atSource != null && round.last() && !STATES_WITHOUT_MEMBERS.contains(atSource.groupState())) {
            findings.notice(
                    "A group still has members at the source, whose later commits are not copied. Stop them before it starts here.",
                    id);
        }
    }

    private void onUnread(String id, Errors error) {
        followed(id).coordinator = NO_COORDINATOR;
        if (error == Errors.GROUP_ID_NOT_FOUND
                || (error == Errors.GROUP_AUTHORIZATION_FAILED && !listed.containsKey(id))) {
            groups.remove(id);
        } else if (error == Errors.GROUP_AUTHORIZATION_FAILED) {
            findings.problem(
                    "The source's user may not read a group's offsets. Allow it Describe on the group, or leave that out with klamm mirror alter --groups.",
                    id);
        } else {
            onError("The source does not give a group's offsets", error, id);
        }
    }

    private void onError(String what, Errors error, String subject) {
        if (error.exception() instanceof RetriableException || error == Errors.STALE_CONTROLLER_EPOCH) {
            onPassingTrouble(what + " (" + error + "). This is tried again.", subject);
        } else {
            findings.problem(what + " (" + error + "): " + error.message(), subject);
        }
    }

    private void onPassingTrouble(String text, String subject) {
        complete = false;
        if (!patient) {
            findings.problem(text, subject);
        }
    }

    private FollowedGroup followed(String id) {
        return requireNonNull(groups.get(id));
    }

    private static CopyOffsets.Offset toOffset(Row row, Map<String, Integer> positions) {
        positions.putIfAbsent(row.topic(), positions.size());
        return new CopyOffsets.Offset(
                requireNonNull(positions.get(row.topic())), row.partition(), row.offset(), row.metadata());
    }

    /** Digests are added up, in any order. Their bits are mixed, so that one offset's rise hides no other's fall. */
    private static long digestOf(String name, String metadata, Row row) {
        long digest = 0;
        for (long part : new long[] {row.offset(), row.partition(), name.hashCode(), metadata.hashCode()}) {
            digest = (digest + part + 1) * 0x9E3779B97F4A7C15L;
            digest ^= digest >>> 32;
        }
        return digest;
    }

    private static Future<?> inBatches(List<String> ids, Function<List<String>, Future<?>> call) {
        Future<?> done = Future.succeededFuture();
        for (int from = 0; from < ids.size(); from += GROUPS_PER_REQUEST) {
            List<String> batch = ids.subList(from, Math.min(ids.size(), from + GROUPS_PER_REQUEST));
            done = done.compose(previous -> call.apply(batch));
        }
        return done;
    }
}
