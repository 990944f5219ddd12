package dev.klamm.differential;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toCollection;
import static org.assertj.core.api.Assertions.assertThat;

import dev.klamm.differential.KnownDifference.Shape;
import dev.klamm.testing.KafkaRelease;
import java.io.IOException;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;

/** Compares Klamm with one release of Kafka. {@code -Ddifferential.seed} varies the random scripts. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class DifferentialTests {
    private static final long SEED = Long.getLong("differential.seed", 1);

    /** Only brokers send these, and clusters of both kinds of broker test them. */
    private static final String BETWEEN_BROKERS =
            "(LeaderAndIsr|StopReplica|UpdateMetadata|ControlledShutdown|AlterPartition|AllocateProducerIds) v\\d+";

    private static final List<Consumer<ScriptRun>> SCRIPTS = List.of(
            TopicScripts::describing,
            TopicScripts::creating,
            TopicScripts::growing,
            TopicScripts::deleting,
            TopicScripts::movingAndElecting,
            TopicScripts::logDirectories,
            ConfigScripts::describing,
            ConfigScripts::altering,
            ConfigScripts::layering,
            ConfigScripts::quotas,
            ProduceScripts::validRecords,
            ProduceScripts::corruptRecords,
            ProduceScripts::topicRules,
            ProduceScripts::idempotence,
            FetchScripts::fetching,
            FetchScripts::lookingUp,
            FetchScripts::deletingRecords,
            FetchScripts::randomTraffic,
            GroupScripts::finding,
            GroupScripts::absentGroups,
            GroupScripts::rebalancing,
            GroupScripts::staticMembers,
            OffsetScripts::withoutMembers,
            OffsetScripts::withMembers,
            ConsumerGroupScripts::refusals,
            ConsumerGroupScripts::reconciling,
            TransactionScripts::committingAndAborting,
            TransactionScripts::refusals,
            TransactionScripts::randomTransactions,
            SecurityScripts::loggingIn,
            SecurityScripts::scramUsers,
            SecurityScripts::tokensTurnedOff,
            SecurityScripts::acls,
            SecurityScripts::denials);

    private final KafkaRelease release;
    private Comparison comparison;

    DifferentialTests(KafkaRelease release) {
        this.release = release;
    }

    Comparison comparison() {
        return comparison;
    }

    void playScripts(Comparison comparison) {
        SCRIPTS.forEach(comparison::play);
    }

    @BeforeAll
    void runEveryScript(@TempDir(cleanup = CleanupMode.ON_SUCCESS) Path directory) throws IOException {
        try (var kafka = new ComparedBroker(directory.resolve("kafka"));
                var klamm = new ComparedBroker(directory.resolve("klamm"))) {
            kafka.launchKafka(release);
            klamm.launchKlamm();
            kafka.awaitListening();
            comparison = new Comparison(kafka, klamm, new SharedVersions(release, kafka, klamm), SEED);
            comparison.play(DifferentialTests::awaitCoordinators);
            playScripts(comparison);
        }
        System.out.println(
                "Compared " + comparison.responses() + " responses with those of Kafka " + release.version());
    }

    @Test
    void everyScriptReachesItsEnd() {
        assertThat(comparison.failures()).isEmpty();
    }

    @Test
    void everySharedVersionIsSent() {
        assertThat(comparison.unsent()).allMatch(version -> version.matches(BETWEEN_BROKERS));
    }

    @Test
    void everyDifferenceIsKnown() {
        // Where Kafka 4 behaves as 3.9 does, the known differences from 3.9 apply too.
        List<Shape> known =
                Stream.concat(shapesFor(KafkaRelease.V3_9), shapesFor(release)).toList();
        List<String> unknown = byKind(comparison.differences().stream()
                .filter(difference -> known.stream().noneMatch(shape -> shape.fits(difference)))
                .toList());

        assertThat(unknown)
                .withFailMessage(
                        "Fix these, or explain them in %s:%n%s", KnownDifference.FILE, String.join("\n", unknown))
                .isEmpty();
    }

    @Test
    void everyKnownDifferenceStillOccurs() {
        assertThat(shapesFor(release)
                        .filter(shape -> comparison.differences().stream().noneMatch(shape::fits))
                        .map(Shape::text))
                .as("lines to remove from " + KnownDifference.FILE)
                .isEmpty();
    }

    private static Stream<Shape> shapesFor(KafkaRelease release) {
        return KnownDifference.all().stream()
                .filter(known -> known.release().equals(release.version()))
                .flatMap(known -> known.shapes().stream());
    }

    private static List<String> byKind(List<Difference> differences) {
        return differences.stream()
                .collect(groupingBy(
                        Difference::kind, LinkedHashMap::new, mapping(Difference::version, toCollection(TreeSet::new))))
                .entrySet()
                .stream()
                .map(kind -> kind.getKey() + " in v" + kind.getValue())
                .toList();
    }

    private static void awaitCoordinators(ScriptRun c) {
        c.await(response -> !response.all("NodeId").isEmpty(), "Metadata", 12, "Topics: []");
        c.arrange("FindCoordinator", 3, "Key: 'any', KeyType: 0");
        c.arrange("FindCoordinator", 3, "Key: 'any', KeyType: 1");
        c.arrange("OffsetFetch", 7, "GroupId: 'any'");
        c.arrange("InitProducerId", 4, "TransactionalId: 'any~', TransactionTimeoutMs: 1000");
    }
}
