package dev.klamm.faults;

import static org.assertj.core.api.Assertions.assertThat;

import dev.klamm.metadata.InternalTopic;
import dev.klamm.testing.ChildProcess;
import dev.klamm.testing.Clients;
import dev.klamm.testing.ProcessCluster;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.ListConsumerGroupOffsetsOptions;
import org.apache.kafka.clients.admin.ListTransactionsOptions;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.TransactionState;
import org.apache.kafka.clients.consumer.ConsumerGroupMetadata;
import org.apache.kafka.common.utils.Utils;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;

/** Transactional transfers on three real processes. One producer's transaction timeout is shorter than a failover. */
@Tag("faults")
class TransfersIT {
    private static final Map<String, Integer> TIMEOUTS_MS = Map.of("hasty", 1000, "steady", 4000, "patient", 6000);
    private static final int COMMITS_AS_PROGRESS = 5;

    private final Queue<String> violations = new ConcurrentLinkedQueue<>();
    private final List<TransferProducer> producers = new ArrayList<>();
    private ProcessCluster cluster;
    private TransferChecker checker;

    @BeforeEach
    void start(@TempDir(cleanup = CleanupMode.ON_SUCCESS) Path directory) throws Exception {
        cluster = FaultClusterLayout.of(FaultClusterLayout.Kind.EMBEDDED, directory)
                .cluster();
        cluster.launch();
        cluster.awaitWhole();
        var accounts =
                new NewTopic(TransferChecker.TOPIC, TransferChecker.ACCOUNTS, (short) FaultClusterLayout.BROKERS);
        cluster.admin()
                .createTopics(List.of(accounts.configs(Map.of("segment.bytes", "16384"))))
                .all()
                .get();
        cluster.awaitWhole(TransferChecker.TOPIC);
        checker = new TransferChecker(cluster.bootstrapServers());
        TIMEOUTS_MS.forEach((id, timeoutMs) -> producers.add(
                new TransferProducer(checker, groupNamed(id), cluster.bootstrapServers(), timeoutMs, violations::add)));
    }

    @AfterEach
    void endEverything() {
        producers.forEach(producer -> Utils.closeQuietly(producer, producer.id));
        Utils.closeQuietly(checker, "the checker");
        cluster.kill();
    }

    @Test
    void noTransferIsAbortedPartialOrDoubledAndNoneHangs() throws Exception {
        awaitRecovery();
        killAndRestart(coordinatorOf("steady"));
        freezeAndThaw(leaderOfFirstAccount());
        killAndRestart(leaderOfFirstAccount());
        freezeAndThaw(coordinatorOf("patient"));
        List<ChildProcess> all =
                cluster.brokers().stream().map(ProcessCluster.Node::process).toList();
        all.forEach(ChildProcess::freeze);
        all.forEach(ChildProcess::kill);
        all.forEach(ChildProcess::start);
        awaitRecovery();
        for (TransferProducer producer : producers) {
            producer.close();
        }

        readEverything();
        checker.verify();
        for (TransferProducer producer : producers) {
            var offsets = cluster.admin()
                    .listConsumerGroupOffsets(producer.id, new ListConsumerGroupOffsetsOptions().requireStable(true))
                    .partitionsToOffsetAndMetadata()
                    .get();
            assertThat(offsets.get(TransferChecker.PROGRESS).offset())
                    .as("the offset of %s", producer.id)
                    .isEqualTo(checker.lastTransferOf(producer.id));
        }
        for (ChildProcess server : all) {
            assertThat(Files.readAllLines(server.log())).noneMatch(InvariantChecks.BUG.asPredicate());
        }
    }

    private void killAndRestart(ChildProcess broker) {
        broker.kill();
        awaitProgress();
        broker.start();
        awaitRecovery();
    }

    /** The broker resumes unaware that it has lost its roles, with old requests waiting in its sockets. */
    private void freezeAndThaw(ChildProcess broker) {
        broker.freeze();
        awaitProgress();
        broker.thaw();
        awaitRecovery();
    }

    private void awaitRecovery() {
        awaitProgress();
        cluster.awaitWhole(TransferChecker.TOPIC, InternalTopic.TRANSACTION_STATE, InternalTopic.CONSUMER_OFFSETS);
    }

    private void awaitProgress() {
        Map<TransferProducer, Long> before =
                producers.stream().collect(Collectors.toMap(Function.identity(), TransferProducer::commits));
        await(
                "every producer to commit",
                () -> producers.stream()
                        .allMatch(producer -> producer.commits() >= before.get(producer) + COMMITS_AS_PROGRESS));
    }

    private void readEverything() throws Exception {
        var unfinished = new ListTransactionsOptions()
                .filterStates(Set.of(
                        TransactionState.ONGOING, TransactionState.PREPARE_COMMIT, TransactionState.PREPARE_ABORT));
        await(
                "every transaction to end",
                () -> cluster.admin().listTransactions(unfinished).all().get().isEmpty());
        var latest = TransferChecker.PARTITIONS.stream()
                .collect(Collectors.toMap(Function.identity(), any -> OffsetSpec.latest()));
        cluster.admin()
                .listOffsets(latest)
                .all()
                .get()
                .forEach((partition, end) -> await(
                        "the stable offset of " + partition + " to reach its end",
                        () -> checker.hasReadUpTo(partition, end.offset())));
    }

    private void await(String what, Callable<Boolean> condition) {
        cluster.await(what, Duration.ofMillis(20), () -> {
            assertThat(violations).isEmpty();
            checker.read();
            return condition.call();
        });
    }

    private ChildProcess coordinatorOf(String id) throws Exception {
        return broker(cluster.admin()
                .describeTransactions(List.of(id))
                .description(id)
                .get()
                .coordinatorId());
    }

    private ChildProcess leaderOfFirstAccount() throws Exception {
        var topic = cluster.admin()
                .describeTopics(List.of(TransferChecker.TOPIC))
                .allTopicNames()
                .get()
                .get(TransferChecker.TOPIC);
        return broker(topic.partitions().get(0).leader().id());
    }

    private ChildProcess broker(int id) {
        return cluster.brokers().get(id).process();
    }

    private ConsumerGroupMetadata groupNamed(String id) {
        try (var consumer = new Clients(cluster.bootstrapServers()).consumer(Map.of("group.id", id))) {
            return consumer.groupMetadata();
        }
    }
}
