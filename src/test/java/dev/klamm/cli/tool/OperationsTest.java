package dev.klamm.cli.tool;

import static dev.klamm.cli.tool.CommandRunner.rowsOf;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.klamm.ops.plan.KafkaClusterAdmin;
import dev.klamm.protocol.Apis;
import dev.klamm.protocol.Plans;
import dev.klamm.testing.Clients;
import dev.klamm.testing.LocalCluster;
import dev.klamm.testing.WireClient;
import io.vertx.core.json.JsonObject;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewPartitions;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.errors.InvalidReplicaAssignmentException;
import org.awaitility.core.ThrowingRunnable;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The commands of an operator, against three brokers with two log directories each. */
class OperationsTest {
    private static LocalCluster cluster;

    @BeforeAll
    static void start() {
        cluster = LocalCluster.planned(
                3,
                Map.of(
                        "transaction.state.log.num.partitions",
                        "1",
                        "transaction.state.log.replication.factor",
                        "2",
                        "offsets.topic.replication.factor",
                        "2"));
        for (int id : cluster.plan().ids()) {
            cluster.plan().settings(id).compute("log.dirs", (key, first) -> first + "," + first + "-second");
        }
        cluster.startAll();
    }

    @AfterAll
    static void stop() {
        cluster.close();
    }

    @Test
    void quotasAreSetListedAndRemoved() {
        shell().ok("quotas set --user alice --default-client producer_byte_rate=10000000 request_percentage=12.5");
        eventually(() -> assertThat(shell().ok("quotas list --user alice"))
                .containsPattern("alice +<default> .*producer_byte_rate +10,?000,?000")
                .contains("12.5"));
        assertThat(shell().rows("quotas list --user bob")).isEmpty();
        assertThat(shell().run("quotas set --ip 192.0.2.1 producer_byte_rate=1").err())
                .contains("connection_creation_rate");
        shell().fails(2, "quotas set producer_byte_rate=1");

        shell().ok("quotas unset --user alice --default-client producer_byte_rate request_percentage");
        eventually(() -> assertThat(shell().rows("quotas list")).isEmpty());
    }

    @Test
    void aBrokerIsDrainedAndFilledAgain() {
        shell().ok("topics create moved --partitions 6 --replicas 1");
        shell().ok("produce moved -p 0 a b c");

        shell().fails(2, "topics set-replicas moved 2");
        assertThat(shell().ok("topics set-replicas moved 2 --yes")).contains("6 replicas to copy");
        eventually(() -> assertThat(partitions("moved"))
                .allMatch(each -> each.getJsonArray("isr").size() == 2));

        CommandRunner.Result drained = shell().onTerminal().withInput("y\n").run("cluster drain 3");
        assertThat(drained.status()).as(drained.err()).isZero();
        assertThat(drained.err()).contains("[########################]", "Done.");
        eventually(() -> assertThat(brokers("replicas").get(2)).isZero());
        assertThat(drained.err()).contains("klamm cluster uncordon 3");
        assertThat(shell().ok("cluster describe")).containsPattern("\n3 +yes .* yes +unpackaged\n");
        shell().ok("cluster rebalance --yes");
        shell().ok("topics create later --partitions 6");
        shell().ok("topics add-partitions later --total 12");
        assertThat(brokers("replicas").get(2)).isZero();
        assertThat(shell().fails(1, "topics create wide --replicas 3")).contains("[3] are cordoned");
        try (Admin admin = cluster.clients().admin()) {
            assertThat(List.of(
                            admin.createTopics(List.of(new NewTopic("named", Map.of(0, List.of(1, 3)))))
                                    .all(),
                            admin.createPartitions(
                                            Map.of("later", NewPartitions.increaseTo(13, List.of(List.of(1, 3)))))
                                    .all()))
                    .allSatisfy(refused -> assertThatThrownBy(refused::get)
                            .hasCauseInstanceOf(InvalidReplicaAssignmentException.class));
            assertThatThrownBy(() ->
                            new KafkaClusterAdmin(admin).reassign(Map.of(new TopicPartition("moved", 0), List.of(3))))
                    .isInstanceOf(InvalidReplicaAssignmentException.class);
        }
        shell().ok("topics delete later --yes");

        shell().ok("cluster uncordon 3");
        shell().ok("cluster rebalance --yes");
        eventually(() -> {
            assertEven(brokers("replicas"));
            assertEven(brokers("leaders"));
            assertUnthrottled("moved");
        });
        eventually(() -> assertThat(shell().run("cluster rebalance").err()).contains("nothing to move"));
        assertThat(shell().ok("consume moved -e")).isEqualTo("a\nb\nc\n");
    }

    @Test
    void movesThatWereLeftRunningAreListedCancelledAndFinished() {
        cluster.clients().createTopic(new NewTopic("slow", Map.of(0, List.of(1))));
        shell().withInput(("x".repeat(500_000) + "\n").repeat(8)).ok("produce slow");

        startSlowMove();
        assertThat(shell().ok("cluster moves")).containsPattern("slow +0 +1 +2 ");
        assertThat(shell().run("cluster moves").err()).contains("0/1 moves", "at most 1000 B/s");
        assertThat(shell().fails(1, "cluster rebalance")).contains("being moved already");
        shell().ok("cluster moves --cancel");
        eventually(() -> {
            assertThat(partitions("slow").get(0).getJsonArray("replicas")).containsExactly(1);
            assertUnthrottled("slow");
        });

        startSlowMove();
        shell().ok("cluster moves --throttle 1GiB --wait");
        eventually(() -> {
            assertThat(partitions("slow").get(0).getJsonArray("replicas")).containsExactly(2);
            assertUnthrottled("slow");
        });
    }

    @Test
    void movesOfKafkasToolAreThrottledAndFollowedAsAPlan() {
        cluster.clients().createTopic(new NewTopic("foreign", Map.of(0, List.of(1))));
        shell().withInput(("x".repeat(500_000) + "\n").repeat(8)).ok("produce foreign");
        shell().ok("configs set --broker 2 follower.replication.throttled.rate=1000");
        shell().ok("configs set --topic foreign follower.replication.throttled.replicas=*");
        try (Admin admin = cluster.clients().admin()) {
            new KafkaClusterAdmin(admin).reassign(Map.of(new TopicPartition("foreign", 0), List.of(2, 1)));
        }

        assertThat(shell().run("cluster moves --throttle none --wait").err()).contains("1/1 moves", "Done.");

        assertThat(partitions("foreign").get(0).getInteger("leader")).isEqualTo(2);
        eventually(() -> assertThat(shell().ok("configs describe --broker 2"))
                .containsPattern("follower.replication.throttled.rate +1000 ")
                .doesNotContain("leader.replication"));
        assertThat(shell().ok("configs describe --topic foreign")).containsPattern("throttled.replicas +\\* ");
        shell().ok("configs unset --broker 2 follower.replication.throttled.rate");
    }

    @Test
    void groupsAndSubscriptionsToMetricsAreSetListedAndUnset() {
        shell().ok("configs set --group jobs share.auto.offset.reset=earliest");
        shell().ok("configs set --client-metrics watch metrics=a. match=client_id=nobody");
        assertThat(shell().run("configs set --group jobs streams.num.warmup.replicas=1 --dry-run")
                        .err())
                .contains("has no effect");
        assertThat(shell().fails(1, "configs set --group jobs share.auto.ofset.reset=latest"))
                .contains("Did you mean share.auto.offset.reset?");

        eventually(() -> {
            assertThat(shell().ok("configs describe --group jobs")).containsPattern("offset.reset +earliest +group");
            assertThat(shell().ok("configs describe --client-metrics watch"))
                    .containsPattern("client_id=nobody +client-metrics");
            assertThat(shell().rows("configs list"))
                    .map(row -> row.getString("name"))
                    .containsExactly("watch", "jobs");
        });
        shell().ok("configs unset --group jobs share.auto.offset.reset");
        shell().ok("configs unset --client-metrics watch metrics match");
        eventually(() -> assertThat(shell().rows("configs list")).isEmpty());
    }

    @Test
    void aCordonedDirectoryTakesNoReplica() {
        String first = cluster.plan().logDir(2).toString();
        String second = first + "-second";
        assertThat(shell().fails(4, "cluster cordon 2 --dir /absent")).contains(second);
        shell().fails(4, "cluster cordon 9");
        assertThat(shell().fails(1, "configs set --broker 2 cordoned.log.dirs=/absent"))
                .contains("not in log.dirs");
        assertThat(shell().fails(1, "configs set --cluster cordoned.log.dirs=*"))
                .contains("Name one broker");

        shell().ok("cluster cordon 2 --dir " + first);
        eventually(() -> assertThat(shell().rows("cluster log-dirs --broker 2"))
                .extracting(directory -> directory.getBoolean("cordoned"))
                .containsExactly(true, false));
        cluster.clients().createTopic("shelved", 4, 3);
        eventually(() -> assertThat(shell().rows("cluster log-dirs --replicas --broker 2"))
                .filteredOn(replica -> replica.getString("topic").equals("shelved"))
                .extracting(replica -> replica.getString("path"))
                .containsExactly(second, second, second, second));
        assertThat(shell().fails(1, "cluster move-replica shelved -p 0 --broker 2 --to " + first))
                .contains("is cordoned");

        shell().ok("configs set --broker 2 cordoned.log.dirs=" + first + "," + second);
        eventually(() -> assertThat(shell().ok("cluster describe")).containsPattern("\n2 +yes .* yes +unpackaged\n"));
        assertThat(shell().object("cluster uncordon 2 --dir " + second).getBoolean("whole"))
                .isFalse();
        shell().ok("cluster uncordon 2");
        eventually(() -> assertThat(shell().ok("configs describe --broker 2")).doesNotContain("cordoned"));
        shell().ok("topics delete shelved --yes");
    }

    @Test
    void aFileOfAssignmentsIsCheckedAndCarriedOut(@TempDir Path dir) throws IOException {
        cluster.clients().createTopic(new NewTopic("placed", Map.of(0, List.of(1, 2))));
        Path file = dir.resolve("plan.json");
        String entry = "{\"version\":1,\"partitions\":[{\"topic\":\"placed\",\"partition\":0,\"replicas\":%s}]}";

        Files.writeString(file, entry.formatted("[2,9]"));
        assertThat(shell().fails(1, "cluster reassign -y " + file)).contains("no broker 9");
        Files.writeString(file, entry.formatted("[2,"));
        assertThat(shell().fails(2, "cluster reassign -y " + file)).contains("Cannot read the JSON");
        Files.writeString(file, entry.formatted("[2,1]"));
        shell().ok("cluster reassign -y " + file);

        eventually(() ->
                assertThat(partitions("placed").get(0).getInteger("leader")).isEqualTo(2));
    }

    @Test
    void preferredLeadersAreElected() {
        cluster.clients().createTopic(new NewTopic("led", Map.of(0, List.of(1, 2))));
        try (Admin admin = cluster.clients().admin()) {
            new KafkaClusterAdmin(admin).reassign(Map.of(new TopicPartition("led", 0), List.of(2, 1)));
        }
        eventually(() ->
                assertThat(shell().ok("cluster elect-leaders --topic led")).containsPattern("led +0 +yes"));

        eventually(
                () -> assertThat(partitions("led").get(0).getInteger("leader")).isEqualTo(2));
        assertThat(shell().rows("cluster elect-leaders --topic led --unclean")).isEmpty();
    }

    @Test
    void settingsAreChangedAtEachLevel() {
        cluster.clients().createTopic("tuned", 1, 2);

        shell().ok("configs set --cluster log.retention.ms=700000");
        eventually(() -> assertThat(shell().ok("configs describe --topic tuned"))
                .containsPattern("retention.ms +700000 +cluster"));
        shell().ok("configs set --topic tuned retention.ms=800000");
        eventually(() -> assertThat(shell().ok("configs describe --topic tuned"))
                .containsPattern("retention.ms +800000 +topic"));
        shell().ok("configs set --broker 2 log.retention.ms=900000");
        eventually(() ->
                assertThat(shell().ok("configs describe --broker 2")).containsPattern("retention.ms +900000 +broker"));
        shell().ok("configs unset --broker 2 log.retention.ms");
        eventually(() ->
                assertThat(shell().ok("configs describe --broker 2")).containsPattern("retention.ms +700000 +cluster"));

        shell().ok("configs set --loggers 1 dev.klamm.broker.Broker=WARN");
        assertThat(shell().ok("configs describe --loggers 1")).containsPattern("dev.klamm.broker.Broker +WARN");
        shell().ok("configs unset --loggers 1 dev.klamm.broker.Broker");
        assertThat(shell().fails(1, "configs set --topic tuned retention.ms=soon"))
                .contains("retention.ms");
        assertThat(shell().fails(4, "configs describe --broker 9")).contains("[1, 2, 3]");
    }

    @Test
    void partitionsAreAddedAndRecordsDeleted() {
        cluster.clients().createTopic("cut", 1, 2);
        shell().ok("produce cut a b c");

        assertThat(shell().fails(1, "topics delete-records cut --before 30 --yes"))
                .contains("ends at 3");
        shell().ok("topics delete-records cut --before 2 --yes");
        assertThat(shell().ok("consume cut -e")).isEqualTo("c\n");

        shell().ok("topics add-partitions cut --total 3");
        eventually(() -> assertThat(partitions("cut")).hasSize(3));
    }

    @Test
    void aReplicaMovesToTheOtherDirectory() {
        cluster.clients().createTopic(new NewTopic("disk", Map.of(0, List.of(1))));
        shell().ok("produce disk a");
        String from = directoriesOf("disk").get(0);
        String to = shell().rows("cluster log-dirs --broker 1").stream()
                .map(directory -> directory.getString("path"))
                .filter(path -> !path.equals(from))
                .findAny()
                .orElseThrow();

        shell().fails(4, "cluster move-replica disk -p 0 --broker 1 --to /absent");
        shell().ok("cluster move-replica disk -p 0 --broker 1 --to " + to);

        eventually(() -> assertThat(directoriesOf("disk")).containsExactly(to));
        assertThat(shell().ok("consume disk -e")).isEqualTo("a\n");
    }

    @Test
    void anOpenTransactionIsShownAndNotRead() throws Exception {
        cluster.clients().createTopic("paid", 1, 2);
        try (var producer = cluster.clients().producer(Map.of("transactional.id", "till"))) {
            producer.initTransactions();
            producer.beginTransaction();
            producer.send(new ProducerRecord<>("paid", "x")).get();

            assertThat(shell().ok("transactions list")).containsPattern("till +Ongoing");
            assertThat(shell().ok("transactions describe till")).containsPattern("paid +0\n");
            assertThat(shell().ok("consume paid -e --read-committed")).isEmpty();
            producer.commitTransaction();
        }
        eventually(
                () -> assertThat(shell().ok("consume paid -e --read-committed")).isEqualTo("x\n"));
        shell().fails(4, "transactions describe nobody");
    }

    /** A command may ask any broker, so this waits until all have the same metadata. */
    private static CommandRunner shell() {
        eventually(() -> assertThat(cluster.plan().ids().stream()
                        .map(id -> Set.copyOf(cluster.broker(id).metadata().topics()))
                        .distinct())
                .hasSize(1));
        return new CommandRunner(cluster.bootstrapServers());
    }

    /** Starts a heavily throttled move, as a command would that is then killed. */
    private static void startSlowMove() {
        var move = new Plans.Move("slow", 0, List.of(1), List.of(2), 4_000_000);
        int controller = cluster.broker(1).metadata().controllerId();
        try (var client = new WireClient(cluster.broker(controller)
                .metadata()
                .broker(controller)
                .endpoints()
                .get(0)
                .port())) {
            var start = new Plans.Start(Uuid.randomUuid(), false, 1000, List.of(move), List.of(), List.of());
            assertThat(client.send(Apis.START_PLAN, start).errorCode()).isZero();
        }
    }

    private static void assertUnthrottled(String topic) {
        for (String owner : List.of("--topic " + topic, "--broker 1", "--broker 2", "--broker 3")) {
            assertThat(shell().ok("configs describe " + owner)).doesNotContain("throttled");
        }
    }

    private static void assertEven(List<Integer> counts) {
        assertThat(counts).allMatch(one -> counts.stream().allMatch(other -> one - other <= 1), "within one");
    }

    private static List<JsonObject> partitions(String topic) {
        return rowsOf(shell().object("topics describe " + topic).getJsonArray("partitions"));
    }

    private static List<Integer> brokers(String figure) {
        return rowsOf(shell().object("cluster describe").getJsonArray("brokers")).stream()
                .map(broker -> broker.getInteger(figure))
                .toList();
    }

    private static List<String> directoriesOf(String topic) {
        return shell().rows("cluster log-dirs --replicas --broker 1").stream()
                .filter(replica -> replica.getString("topic").equals(topic))
                .map(replica -> replica.getString("path"))
                .toList();
    }

    private static void eventually(ThrowingRunnable assertion) {
        await().atMost(Clients.TIMEOUT)
                .pollDelay(Duration.ZERO)
                .pollInSameThread()
                .untilAsserted(assertion);
    }
}
