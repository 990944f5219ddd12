package dev.klamm.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.klamm.metadata.InternalTopic;
import dev.klamm.protocol.Api;
import dev.klamm.protocol.Apis;
import dev.klamm.protocol.Plans;
import dev.klamm.zookeeper.znode.ConfigZnode;
import dev.klamm.zookeeper.znode.PlanPartZnode;
import dev.klamm.zookeeper.znode.PlanZnode;
import dev.klamm.zookeeper.znode.TopicZnode;
import dev.klamm.zookeeper.znode.Write;
import dev.klamm.zookeeper.znode.Znode;
import dev.klamm.zookeeper.znode.ZnodePaths;
import io.vertx.core.Future;
import java.nio.charset.StandardCharsets;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.protocol.Errors;
import org.junit.jupiter.api.Test;

/** Plans, as the controller runs them through failures. Broker 1 is the first controller. */
class PlanScenarioTest {
    private static final String RATE = "follower.replication.throttled.rate";
    private static final String FOLLOWERS = "follower.replication.throttled.replicas";
    private static final String LEADERS = "leader.replication.throttled.replicas";
    private static final Map<String, String> OF_TOPIC = Map.of(LEADERS, "*", FOLLOWERS, "7:7", "retention.ms", "5");
    private static final Map<String, String> OF_BROKER = Map.of(RATE, "7");

    private SimulatedCluster cluster = newCluster();

    @Test
    void aControllerThatDiesAtAnyWriteLeavesAPlanThatEndsWhole() {
        for (int fatalWrite = 1; ; fatalWrite++) {
            cluster = newCluster();
            TopicPartition partition = cluster.createPartition("a", List.of(2, 3), OF_TOPIC);
            setBroker(4, OF_BROKER);
            var left = new AtomicInteger(fatalWrite);
            cluster.zooKeeper.observe((path, node) -> {
                if (path.matches("/(klamm/plan|config/(topics|brokers)|brokers/topics).*")) {
                    left.decrementAndGet();
                }
            });
            Plans.Start start = plan(List.of(move("a", 0, List.of(2, 3), List.of(4, 2))));

            Future<?> first = cluster.clients.call(1, Apis.START_PLAN, start);
            for (int ms = 0; left.get() > 0 && ms < 5000; ms++) {
                cluster.world.runFor(1);
            }
            boolean killed = left.get() <= 0;
            if (killed) {
                cluster.broker(1).kill();
            }
            cluster.await(first.otherwiseEmpty());
            send(Apis.START_PLAN, start);
            Plans.Response end = awaitEnd();

            assertThat(end.status().id()).isEqualTo(start.id());
            assertThat(end.progress().movesDone())
                    .as("after write %d", fatalWrite)
                    .isOne();
            assertThat(cluster.replicas(partition).all()).containsExactly(4, 2);
            assertThat(cluster.state(partition).leader()).isEqualTo(4);
            assertThat(config("topics", "a")).isEqualTo(OF_TOPIC);
            assertThat(config("brokers", "4")).isEqualTo(OF_BROKER);
            assertThat(config("brokers", "2")).isEmpty();
            assertOnlyTheOutcomeIsStored();
            if (!killed) {
                assertThat(fatalWrite).isGreaterThan(15);
                return;
            }
        }
    }

    @Test
    void thePlansRateReplacesAStandingOneAndABrokerThatIsDownGetsItsOwnBack() {
        cluster.createPartition("a", List.of(2), OF_TOPIC);
        setBroker(4, OF_BROKER);
        startHeld(plan(List.of(move("a", 0, List.of(2), List.of(4)))));

        assertThat(config("brokers", "4")).containsEntry(RATE, "1000");
        assertThat(config("topics", "a")).containsEntry(LEADERS, "*").containsEntry(FOLLOWERS, "7:7,0:4");
        send(Apis.ALTER_PLAN, new Plans.Alter(false, 0));
        assertThat(config("brokers", "4")).containsEntry(RATE, Long.toString(Long.MAX_VALUE));
        cluster.await("the plan warns", () -> describe().status().warning() != null);
        assertThat(describe().status().warning()).contains("broker 4, which is down");
        assertThat(describe().status().remainingMs()).isEqualTo(-1);

        assertThat(send(Apis.ALTER_PLAN, Plans.Alter.CANCEL).status().state()).isEqualTo(Plans.State.CANCELLED);
        assertThat(config("brokers", "4")).isEqualTo(OF_BROKER);
        assertThat(config("topics", "a")).isEqualTo(OF_TOPIC);
        assertOnlyTheOutcomeIsStored();
    }

    @Test
    void aMoveThatIsTakenBackOrDeletedIsNotCopied() {
        TopicPartition back = cluster.createPartition("back", List.of(2), Map.of());
        cluster.createPartition("gone", List.of(2), Map.of());
        cluster.createPartition("done", List.of(2), Map.of());
        startHeld(plan(List.of(
                move("back", 0, List.of(2), List.of(4)),
                move("gone", 0, List.of(2), List.of(4)),
                move("done", 0, List.of(2), List.of(3)))));

        cluster.await(cluster.reassign(back, null));
        cluster.deleteTopic("gone");
        Plans.Response end = awaitEnd();

        assertThat(end.status().state()).isEqualTo(Plans.State.DONE);
        assertThat(end.progress())
                .isEqualTo(new Plans.Progress(
                        3, 1, 2, 300, 100, List.of(new Plans.Partition("back", 0), new Plans.Partition("gone", 0))));
        cluster.broker(4).start();
        cluster.await("the topic is gone", () -> !cluster.has(ZnodePaths.topicConfig("gone")));
    }

    @Test
    void aLargeTopicMovesFiveHundredPartitionsAtATime() {
        int count = 600;
        cluster.createTopic("a", Collections.nCopies(count, List.of(2)), Map.of());
        cluster.settle();
        var most = new AtomicLong();
        cluster.zooKeeper.observe((path, node) -> {
            if (path.equals(ZnodePaths.topic("a"))) {
                most.accumulateAndGet(
                        TopicZnode.parse(node.data()).partitions().values().stream()
                                .filter(TopicZnode.Replicas::isMoving)
                                .count(),
                        Math::max);
            }
        });

        send(
                Apis.START_PLAN,
                plan(IntStream.range(0, count)
                        .mapToObj(i -> move("a", i, List.of(2), List.of(3)))
                        .toList()));
        cluster.broker(1).kill();

        assertThat(awaitEnd().progress().movesDone()).isEqualTo(count);
        assertThat(most).hasValue(500);
        assertThat(cluster.assignment().values()).containsOnly(List.of(3));
    }

    @Test
    void aPlanThatIsRefusedChangesNothing() {
        cluster.createPartition("a", List.of(2, 3), Map.of());
        send(Apis.ALTER_CORDON, new Plans.AlterCordon(1, null, true));
        var partialDrain = new Plans.Start(Uuid.randomUuid(), false, 1000, List.of(), List.of(), List.of(2));
        Map<String, Znode> before = cluster.zooKeeper.copy();

        assertThat(send(Apis.START_PLAN, plan(List.of(move("a", 0, List.of(3, 2), List.of(4)))))
                        .cause())
                .contains("Plan again");
        assertThat(send(Apis.START_PLAN, plan(List.of(move("a", 0, List.of(2, 3), List.of(9)))))
                        .cause())
                .contains("broker 9 is not running");
        assertThat(send(Apis.START_PLAN, plan(List.of(move("a", 0, List.of(2, 3), List.of(1)))))
                        .cause())
                .contains("broker 1 is cordoned");
        assertThat(send(Apis.START_PLAN, partialDrain).cause()).contains("Broker 2 has got replicas");
        assertThat(cluster.zooKeeper.copy()).containsOnlyKeys(before.keySet());
    }

    @Test
    void aFactorGrowsOnlyOntoBrokersThatAreNotCordoned() {
        send(Apis.ALTER_CORDON, new Plans.AlterCordon(3, null, true));
        send(Apis.ALTER_CORDON, new Plans.AlterCordon(4, null, true));
        var partition = new TopicPartition(InternalTopic.CONSUMER_OFFSETS, 0);
        cluster.createTopic(partition.topic(), List.of(List.of(1)), Map.of());
        cluster.await("it has a leader", () -> cluster.findState(partition).isPresent());
        cluster.awaitIsr(partition, 1, 2);
        cluster.world.runFor(2000);
        assertThat(cluster.replicas(partition).all()).containsExactlyInAnyOrder(1, 2);

        send(Apis.ALTER_CORDON, new Plans.AlterCordon(4, null, false));
        cluster.awaitIsr(partition, 1, 2, 4);
    }

    @Test
    void aMalformedPlanEndsNoTerm() {
        cluster.createPartition("a", List.of(2), Map.of());
        cluster.zooKeeper.write(Write.create(ZnodePaths.PLAN, "{".getBytes(StandardCharsets.UTF_8)));
        cluster.broker(1).kill();

        send(Apis.START_PLAN, plan(List.of(move("a", 0, List.of(2), List.of(3)))));

        assertThat(awaitEnd().progress().movesDone()).isOne();
        assertThat(cluster.controllerEpoch()).isEqualTo(2);
    }

    @Test
    void theThrottleOfAPlanThatCannotBeReadIsTakenBack() {
        cluster.createPartition("a", List.of(2), OF_TOPIC);
        setBroker(4, OF_BROKER);
        startHeld(plan(List.of(move("a", 0, List.of(2), List.of(4)))));

        cluster.broker(1).kill();
        cluster.zooKeeper.write(Write.set(ZnodePaths.PLAN, new byte[] {'{'}, Write.ANY_VERSION));
        describe();

        assertThat(config("topics", "a")).isEqualTo(OF_TOPIC);
        assertThat(config("brokers", "4")).isEqualTo(OF_BROKER);
        assertOnlyTheOutcomeIsStored();
    }

    @Test
    void aCancelTakesBackAMoveThatTheLastControllerBeganAndDidNotMark() {
        TopicPartition partition = cluster.createPartition("a", List.of(2), Map.of());
        startHeld(plan(List.of(move("a", 0, List.of(2), List.of(4)))));
        cluster.await("the move begins", () -> cluster.replicas(partition).isMoving());

        cluster.broker(1).kill();
        String path = ZnodePaths.PLAN_PARTS + "/000000";
        PlanPartZnode part = PlanPartZnode.parse(dataOf(path));
        var unmarked = new PlanPartZnode(part.moves(), Set.of(partition), part.elections());
        PlanZnode cancelled = PlanZnode.parse(dataOf(ZnodePaths.PLAN)).asCancelled();
        cluster.zooKeeper.write(
                Write.set(path, unmarked.toBytes(), Write.ANY_VERSION),
                Write.set(ZnodePaths.PLAN, cancelled.toBytes(), Write.ANY_VERSION));

        assertThat(awaitEnd().status().state()).isEqualTo(Plans.State.CANCELLED);
        assertThat(cluster.replicas(partition)).isEqualTo(TopicZnode.Replicas.of(List.of(2)));
    }

    @Test
    void aFailoverDoesNotWaitForTheThrottlesOfManyTopics() {
        TopicPartition led = cluster.createPartition("led", List.of(4, 2), Map.of());
        List<String> topics = IntStream.range(100, 700).mapToObj(i -> "t" + i).toList();
        topics.forEach(topic -> cluster.createTopic(topic, List.of(List.of(2)), OF_TOPIC));
        cluster.settle();
        String lastNote = ZnodePaths.planThrottles("topics") + "/t699";

        Future<Plans.Response> started = cluster.clients.call(
                1,
                Apis.START_PLAN,
                plan(topics.stream()
                        .map(topic -> move(topic, 0, List.of(2), List.of(3)))
                        .toList()));
        cluster.await("the throttling begins", () -> cluster.has(ZnodePaths.planThrottles("brokers") + "/2"));
        cluster.broker(4).kill();
        cluster.broker(4).session().expire();
        cluster.awaitLeader(led, 2);

        assertThat(cluster.has(lastNote)).isFalse();
        cluster.await(started.otherwiseEmpty());
        cluster.await("the last topic is throttled", () -> cluster.has(lastNote));
        assertThat(awaitEnd().progress().movesDone()).isEqualTo(topics.size());
        assertThat(topics).allMatch(topic -> config("topics", topic).equals(OF_TOPIC));
        assertThat(config("brokers", "2")).isEmpty();
        assertOnlyTheOutcomeIsStored();
    }

    /** Starts a plan whose moves to broker 4 cannot end, since that broker is killed as the plan is stored. */
    private void startHeld(Plans.Start start) {
        Future<Plans.Response> response = cluster.clients.call(1, Apis.START_PLAN, start);
        cluster.await("the plan is stored", () -> cluster.has(ZnodePaths.planThrottles("brokers") + "/4"));
        cluster.broker(4).pause(2000);
        assertThat(cluster.await(response.otherwise(Plans.Response.refusal(Errors.NONE)))
                        .errorCode())
                .isZero();
        cluster.broker(4).kill();
    }

    private static SimulatedCluster newCluster() {
        SimulatedCluster started = SimulatedCluster.of(4, Map.of());
        ZnodePaths.PERSISTENT.stream()
                .filter(path -> !started.has(path))
                .forEach(path -> started.zooKeeper.write(Write.create(path)));
        return started;
    }

    private void assertOnlyTheOutcomeIsStored() {
        assertThat(cluster.zooKeeper.copy().keySet()).noneMatch(path -> path.matches("/klamm/plan/.*/.*"));
    }

    private Plans.Response awaitEnd() {
        cluster.await("the plan ends", () -> describe().status().state() != Plans.State.RUNNING);
        return describe();
    }

    private Plans.Response describe() {
        return send(Apis.DESCRIBE_PLAN, new Plans.Describe());
    }

    /** Repeats the request until a controller has answered, as the commands do. */
    private <Q> Plans.Response send(Api<Q, Plans.Response> api, Q request) {
        for (int attempt = 0; attempt < 500; attempt++) {
            Plans.Response response = cluster.await(cluster.clients
                    .call(Math.max(1, cluster.controllerId()), api, request)
                    .otherwise(Plans.Response.refusal(Errors.NOT_CONTROLLER)));
            if (response.errorCode() != Errors.NOT_CONTROLLER.code()
                    && response.errorCode() != Errors.REQUEST_TIMED_OUT.code()) {
                return response;
            }
            cluster.world.runFor(50);
        }
        throw new AssertionError(cluster.world.report("No controller answered " + api));
    }

    private void setBroker(int id, Map<String, String> values) {
        cluster.zooKeeper.write(Write.create(ZnodePaths.config("brokers", "" + id), new ConfigZnode(values).toBytes()));
    }

    private Map<String, String> config(String type, String name) {
        return ConfigZnode.parse(dataOf(ZnodePaths.config(type, name))).config();
    }

    private byte[] dataOf(String path) {
        return cluster.zooKeeper.get(path).orElseThrow().data();
    }

    private static Plans.Start plan(List<Plans.Move> moves) {
        List<Plans.Partition> elections =
                moves.stream().map(move -> Plans.Partition.of(move.id())).toList();
        return new Plans.Start(Uuid.randomUuid(), false, 1000, moves, elections, List.of());
    }

    private static Plans.Move move(String topic, int partition, List<Integer> from, List<Integer> to) {
        return new Plans.Move(topic, partition, from, to, 100);
    }
}
