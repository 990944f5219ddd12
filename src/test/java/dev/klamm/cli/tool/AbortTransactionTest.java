package dev.klamm.cli.tool;

import static dev.klamm.testing.AclCluster.done;
import static org.apache.kafka.common.acl.AclOperation.ALL;
import static org.apache.kafka.common.acl.AclOperation.DESCRIBE;
import static org.apache.kafka.common.resource.ResourceType.CLUSTER;
import static org.apache.kafka.common.resource.ResourceType.TOPIC;
import static org.apache.kafka.common.resource.ResourceType.TRANSACTIONAL_ID;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.klamm.testing.AclCluster;
import dev.klamm.testing.Clients;
import dev.klamm.testing.LocalCluster;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class AbortTransactionTest {
    private static final Map<String, String> ONE_COORDINATOR = Map.of("transaction.state.log.num.partitions", "1");

    private final List<KafkaProducer<String, String>> producers = new ArrayList<>();

    @AfterEach
    void closeProducers() {
        producers.forEach(producer -> producer.close(Duration.ZERO));
    }

    @Test
    void anOpenTransactionIsAbortedWholeAndAHangingOneInItsPartition() throws IOException {
        try (LocalCluster cluster = LocalCluster.start(1, ONE_COORDINATOR)) {
            var shell = new CommandRunner(cluster.bootstrapServers());
            Clients clients = cluster.clients();
            clients.createTopic("debits", 1, 1);
            clients.createTopic("credits", 1, 1);
            KafkaProducer<String, String> payer = begin(clients, "payer", "debits", "credits");
            clients.write("debits", 0, List.of("a"));
            clients.write("credits", 0, List.of("b"));

            shell.fails(2, "transactions abort");
            shell.fails(2, "transactions abort payer --topic debits -p 0");
            shell.fails(4, "transactions abort nobody");
            assertThat(shell.fails(4, "transactions abort --topic debits -p 0 --start-offset 1"))
                    .contains("[0]");
            assertThat(shell.fails(2, "transactions abort payer")).contains("--yes");
            assertThat(shell.ok("transactions abort payer --dry-run")).contains("credits", "debits");
            assertThat(shell.object("transactions describe payer").getString("state"))
                    .isEqualTo("Ongoing");

            shell.ok("transactions abort --topic debits -p 0 --yes");
            assertThatThrownBy(payer::commitTransaction).isInstanceOf(KafkaException.class);
            assertThat(committed(clients, "debits", 3)).containsExactly("a");
            assertThat(committed(clients, "credits", 3)).containsExactly("b");
            shell.fails(4, "transactions abort payer --yes");
            shell.fails(4, "transactions abort --topic debits -p 0 --yes");

            // Only a coordinator that has lost records leaves transactions hanging. This one forgets all of the
            // producer "lost", and that "survivor" has written.
            KafkaProducer<String, String> survivor = begin(clients, "survivor");
            Path stateLog = cluster.plan().logDir(1).resolve("__transaction_state-0");
            Path segment = stateLog.resolve("0".repeat(20) + ".log");
            byte[] earlier = Files.readAllBytes(segment);
            assertThat(survivor.send(new ProducerRecord<>("credits", "x"))).succeedsWithin(Clients.TIMEOUT);
            begin(clients, "lost", "debits").close(Duration.ZERO);
            cluster.stopBroker(1);
            LocalCluster.delete(stateLog);
            Files.createDirectory(stateLog);
            Files.write(segment, earlier);
            Files.createFile(stateLog.resolve("accept-loss"));
            cluster.startAll();
            clients.write("debits", 0, List.of("c"));
            shell.ok("groups reset-offsets readers --topic debits --to 3 --yes");
            assertThat(shell.ok("groups describe readers")).containsPattern("debits +0 +3 +hanging");
            assertThat(shell.object("transactions abort --topic debits -p 0 --dry-run")
                            .getBoolean("hanging"))
                    .isTrue();

            shell.ok("transactions abort --topic debits -p 0 --start-offset 3 --yes");
            assertThat(committed(clients, "debits", 6)).containsExactly("a", "c");

            assertThat(shell.fails(2, "transactions abort --topic credits -p 0"))
                    .contains("fence the producer survivor");
            shell.ok("transactions abort --topic credits -p 0 --yes");
            assertThat(committed(clients, "credits", 5)).containsExactly("b");
            assertThat(survivor.send(new ProducerRecord<>("credits", "y"))).failsWithin(Clients.TIMEOUT);
        }
    }

    @Test
    void oneThatIsBeingCommittedOrWhoseCoordinatorIsDownIsLeftAlone() {
        try (LocalCluster cluster = LocalCluster.start(2, Map.of("transaction.state.log.replication.factor", "1"));
                Admin admin = cluster.clients().admin()) {
            var shell = new CommandRunner(cluster.bootstrapServers());
            Clients clients = cluster.clients();
            // The id "b" belongs to partition 0, and "a" to partition 1.
            clients.createTopic(new NewTopic("__transaction_state", Map.of(0, List.of(1), 1, List.of(2))));
            clients.createTopic(new NewTopic("local", Map.of(0, List.of(1))));
            clients.createTopic(
                    new NewTopic("mirrored", Map.of(0, List.of(1, 2))).configs(Map.of("min.insync.replicas", "2")));
            KafkaProducer<String, String> orphan = begin(clients, "a", "local");
            KafkaProducer<String, String> committer = begin(clients, "b", "mirrored");
            cluster.stopBroker(2);
            await().atMost(Clients.TIMEOUT)
                    .until(() -> done(admin.describeCluster().nodes()).size() == 1);
            committer.commitTransaction();

            assertThat(shell.fails(1, "transactions abort b --yes")).contains("is being committed", "mirrored-0");
            assertThat(shell.fails(1, "transactions abort --topic mirrored -p 0 --yes"))
                    .contains("is being committed");
            assertThat(shell.fails(1, "transactions abort --topic local -p 0 --yes"))
                    .contains("Cannot tell");

            cluster.startAll();
            orphan.commitTransaction();
            assertThat(committed(clients, "mirrored", 2)).containsExactly("b");
            assertThat(committed(clients, "local", 2)).containsExactly("a");
        }
    }

    @Test
    void oneWhoseIdIsHiddenIsNotTakenForHanging(@TempDir Path folder) throws IOException {
        try (var secured = new AclCluster(1, ONE_COORDINATOR)) {
            var shell = new CommandRunner(secured.cluster().bootstrapServers());
            var root = new Clients(secured.cluster().bootstrapServers(), secured.login("root"));
            String abort = "transactions abort --topic debits -p 0 --yes --command-config="
                    + secured.loginFile(folder, "alice");
            secured.createTopics("debits");
            secured.allow("alice", CLUSTER, "kafka-cluster", ALL);
            secured.allow("alice", TOPIC, "*", ALL);
            KafkaProducer<String, String> payer = begin(root, "secret-payer", "debits");

            assertThat(shell.fails(1, abort)).contains("Cannot tell").doesNotContain("secret-payer");
            secured.allow("alice", TRANSACTIONAL_ID, "*", ALL);
            secured.deny("alice", TRANSACTIONAL_ID, "secret-", DESCRIBE);
            assertThat(shell.fails(1, abort)).contains("Cannot tell");

            payer.commitTransaction();
            assertThat(committed(root, "debits", 2)).containsExactly("secret-payer");
        }
    }

    /** Leaves a transaction open, with the id as one record in each topic. */
    private KafkaProducer<String, String> begin(Clients clients, String id, String... topics) {
        KafkaProducer<String, String> producer =
                clients.producer(Map.of("transactional.id", id, "transaction.timeout.ms", "600000"));
        producers.add(producer);
        producer.initTransactions();
        producer.beginTransaction();
        for (String topic : topics) {
            assertThat(producer.send(new ProducerRecord<>(topic, id))).succeedsWithin(Clients.TIMEOUT);
        }
        return producer;
    }

    private static List<String> committed(Clients clients, String topic, long end) {
        var partition = new TopicPartition(topic, 0);
        List<String> values = new ArrayList<>();
        try (KafkaConsumer<String, String> consumer = clients.consumer(Map.of("isolation.level", "read_committed"))) {
            consumer.assign(List.of(partition));
            await().atMost(Clients.TIMEOUT)
                    .pollInSameThread()
                    .pollInterval(Duration.ofMillis(1))
                    .until(() -> {
                        consumer.poll(Duration.ofMillis(100)).forEach(record -> values.add(record.value()));
                        return consumer.position(partition) >= end;
                    });
        }
        return values;
    }
}
