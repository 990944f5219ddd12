package dev.klamm.broker.registration;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.klamm.broker.registration.PreviousProcessCheck.Verdict;
import dev.klamm.config.StartupException;
import dev.klamm.log.dir.MetadataCounterFiles.Bounds;
import dev.klamm.loop.BatchingLoop;
import dev.klamm.loop.Loop;
import dev.klamm.metadata.BrokerIdentity;
import dev.klamm.metadata.Endpoint;
import dev.klamm.testing.Clients;
import dev.klamm.testing.ZooKeeperProbe;
import dev.klamm.zookeeper.ClusterBootstrap;
import dev.klamm.zookeeper.SessionFaults;
import dev.klamm.zookeeper.server.EmbeddedZooKeeper;
import dev.klamm.zookeeper.znode.BrokerZnode;
import dev.klamm.zookeeper.znode.ControllerZnode;
import dev.klamm.zookeeper.znode.CounterZnode;
import dev.klamm.zookeeper.znode.PartitionStateZnode;
import dev.klamm.zookeeper.znode.TopicZnode;
import dev.klamm.zookeeper.znode.UntrustedZnode;
import dev.klamm.zookeeper.znode.Write;
import dev.klamm.zookeeper.znode.ZnodePaths;
import io.vertx.core.Future;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.common.Uuid;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Registrations against a real ZooKeeper, with no controller to clear the untrusted marks that they leave. */
class BrokerRegistrarTest {
    private static final String BROKER = ZnodePaths.broker(1);
    private static final String MARK = ZnodePaths.untrusted(1);

    private final List<ZooKeeperProbe> sessions = new ArrayList<>();
    private EmbeddedZooKeeper server;
    private ZooKeeperProbe probe;
    private String clusterId;

    @BeforeEach
    void start(@TempDir Path directory) {
        server = EmbeddedZooKeeper.startStandalone(directory, 0);
        probe = newSession();
        clusterId = probe.call(ClusterBootstrap::establish);
    }

    @AfterEach
    void stop() {
        sessions.parallelStream().forEach(ZooKeeperProbe::close);
        server.close();
    }

    @Test
    void brokerIsMarkedUntrustedUnlessItsDisksAreIntactThroughTheLastRegisteredIncarnation() {
        new Contender("a", null, true, Verdict.GONE).awaitEpoch();
        assertThat(probe.get(MARK))
                .as("a clean stop, with no incarnation on record")
                .isEmpty();

        new Contender("b", "a", false, Verdict.GONE).awaitEpoch();
        assertThat(mark()).as("a killed process that shows no loss").contains(UntrustedZnode.CRASHED);
        probe.write(Write.delete(MARK, 0));

        long epoch = new Contender("c", "a", true, Verdict.GONE).awaitEpoch();
        assertThat(probe.get(MARK).orElseThrow().czxid())
                .as("a disk restored from a copy")
                .isEqualTo(epoch);

        assertThat(mark()).contains(UntrustedZnode.MAY_HAVE_LOST);

        new Contender("d", null, false, Verdict.GONE).awaitEpoch();
        assertThat(probe.get(MARK).orElseThrow().version())
                .as("a wiped disk, while still marked")
                .isEqualTo(1);
    }

    @Test
    void crashDoesNotDowngradeAnUntrustedMarkThatNoControllerHasSeen() {
        new Contender("a", null, false, Verdict.GONE).awaitEpoch();

        new Contender("b", "a", false, Verdict.GONE).awaitEpoch();

        assertThat(mark()).contains(UntrustedZnode.MAY_HAVE_LOST);
    }

    @Test
    void disksAreOlderOnlyIfZooKeeperHasCountedPastTheirLastProposal() {
        new Contender("a", null, true, Verdict.GONE).awaitEpoch();
        probe.write(Write.create(ZnodePaths.counter(1), new CounterZnode(8).toBytes()));

        new Contender("b", "a", true, Verdict.GONE, new Bounds(7, 8)).awaitEpoch();
        assertThat(mark()).as("a stop between the two sides").isEmpty();

        new Contender("c", "b", false, Verdict.GONE, new Bounds(7, 7)).awaitEpoch();
        assertThat(mark()).contains(UntrustedZnode.MAY_HAVE_LOST);
    }

    @Test
    void zooKeeperThatIsOlderThanTheDisksIsRefusedAndLeftAsItIs() {
        probe.write(Write.create(ZnodePaths.counter(1), new CounterZnode(6).toBytes()));

        assertThat(new Contender("a", null, true, Verdict.GONE, new Bounds(7, 7)).refusal.join())
                .hasMessageContaining("older than the log directories of broker 1");
        assertThat(probe.get(BROKER)).isEmpty();
        assertThat(probe.get(ZnodePaths.incarnation(1))).isEmpty();
    }

    @Test
    void deadPredecessorLosesItsRegistrationAndItsControllershipAtOnce() {
        var old = new Contender("a", null, true, Verdict.GONE);
        long oldEpoch = old.awaitEpoch();
        old.session.write(
                Write.createEphemeral(ZnodePaths.CONTROLLER, new byte[0]), Write.create(ZnodePaths.CONTROLLER_EPOCH));

        assertThat(new Contender("b", "a", false, Verdict.GONE).awaitEpoch()).isGreaterThan(oldEpoch);
        assertThat(probe.get(ZnodePaths.CONTROLLER)).isEmpty();
        assertThat(old.refusal)
                .as("a predecessor that was alive after all steps aside")
                .succeedsWithin(Clients.TIMEOUT);
    }

    @Test
    void controllershipOfAnotherBrokerIsLeftAlone() {
        new Contender("a", null, true, Verdict.GONE).awaitEpoch();
        probe.write(Write.createEphemeral(ZnodePaths.CONTROLLER, new byte[0]));

        new Contender("b", "a", false, Verdict.GONE).awaitEpoch();

        assertThat(probe.get(ZnodePaths.CONTROLLER)).isPresent();
    }

    @Test
    void secondLiveBrokerIsRefusedAndChangesNothing() {
        long epoch = new Contender("a", null, true, Verdict.GONE).awaitEpoch();

        assertThat(new Contender("b", null, false, Verdict.ALIVE).refusal.join())
                .hasMessageContaining("Another live broker has the id 1");
        assertThat(probe.get(BROKER).orElseThrow().czxid()).isEqualTo(epoch);
        assertThat(probe.get(MARK)).isEmpty();
    }

    @Test
    void predecessorThatMayBeAliveIsWaitedFor() {
        var old = new Contender("a", null, true, Verdict.GONE);
        old.awaitEpoch();
        var next = new Contender("b", "a", false, Verdict.UNKNOWN);
        next.judged.join();
        assertThat(next.identity.epoch()).isEqualTo(BrokerIdentity.NO_EPOCH);

        old.session.session().close();

        assertThat(next.awaitEpoch()).isEqualTo(probe.get(BROKER).orElseThrow().czxid());
    }

    @Test
    void newSessionReplacesTheLingeringRegistrationWithoutLosingTrust() {
        var broker = new Contender("a", null, false, Verdict.ALIVE);
        long first = broker.awaitEpoch();
        probe.write(Write.delete(MARK, 0));

        SessionFaults.abandon(broker.session.session());

        await().atMost(Clients.TIMEOUT).until(() -> broker.identity.epoch() > first);
        assertThat(probe.get(MARK)).isEmpty();
    }

    @Test
    void brokerDoesNotRegisterAgainInAnotherCluster() {
        var broker = new Contender("a", null, true, Verdict.GONE);
        broker.awaitEpoch();

        probe.write(Write.delete(ZnodePaths.CLUSTER_ID, 0), Write.delete(BROKER, 0));

        assertThat(broker.refusal.join()).hasMessageContaining("no longer holds the cluster");
        assertThat(probe.get(BROKER)).isEmpty();
    }

    @Test
    void besideKafkaAnUntrustedBrokerRegistersOnlyOnceItHasLeftEveryIsrThatItShares() {
        probe.write(
                Write.createEphemeral(
                        ZnodePaths.broker(2), "{\"version\":5,\"host\":\"h\",\"port\":2}".getBytes(UTF_8)),
                Write.createEphemeral(ZnodePaths.CONTROLLER, new ControllerZnode(2, 0).toBytes()),
                Write.create(ZnodePaths.CONTROLLER_EPOCH));
        createPartition("alone", List.of(1));
        createPartition("shared", List.of(1, 2));
        var broker = new Contender("a", null, false, Verdict.GONE);
        // Calls are answered in order, so by now the broker has read all that it needs.
        for (int i = 0; i < 10; i++) {
            broker.session.get(BROKER);
        }
        assertThat(probe.get(BROKER)).isEmpty();

        probe.write(Write.set(ZnodePaths.partitionState("shared", 0), stateWith(List.of(2)), 0));

        broker.awaitEpoch();
        assertThat(probe.get(MARK)).as("a mark that Kafka would never remove").isEmpty();
    }

    private Optional<UntrustedZnode> mark() {
        return probe.get(MARK).map(node -> UntrustedZnode.parse(node.data()));
    }

    private void createPartition(String topic, List<Integer> isr) {
        var replicas = new TreeMap<>(Map.of(0, TopicZnode.Replicas.of(List.of(1, 2))));
        probe.write(
                Write.create(ZnodePaths.topic(topic), new TopicZnode(Uuid.randomUuid(), replicas).toBytes()),
                Write.create(ZnodePaths.partitions(topic)),
                Write.create(ZnodePaths.partition(topic, 0)),
                Write.create(ZnodePaths.partitionState(topic, 0), stateWith(isr)));
    }

    private static byte[] stateWith(List<Integer> isr) {
        return new PartitionStateZnode(1, isr.get(0), 0, isr, false, List.of(), List.of(), List.of(), 1, -1, 0)
                .toBytes();
    }

    private ZooKeeperProbe newSession() {
        var session = new ZooKeeperProbe(server.connectString());
        sessions.add(session);
        return session;
    }

    /** One incarnation of broker 1. */
    private final class Contender implements BrokerRegistrar.Host {
        final ZooKeeperProbe session = newSession();
        final BrokerIdentity identity = new BrokerIdentity(1, clusterId);
        final CompletableFuture<StartupException> refusal =
                new CompletableFuture<StartupException>().orTimeout(1, TimeUnit.MINUTES);
        final CompletableFuture<BrokerZnode> judged =
                new CompletableFuture<BrokerZnode>().orTimeout(1, TimeUnit.MINUTES);
        final Verdict verdict;

        Contender(String token, String intactThrough, boolean stoppedCleanly, Verdict verdict) {
            this(token, intactThrough, stoppedCleanly, verdict, Bounds.NONE);
        }

        Contender(String token, String intactThrough, boolean stoppedCleanly, Verdict verdict, Bounds onDisk) {
            this.verdict = verdict;
            var self = new BrokerZnode(
                    List.of(new Endpoint("PLAINTEXT", "h", 1, (short) 0)), null, 0, new BrokerZnode.Origin(token, "m"));
            var incarnation = new Incarnation(
                    Long.parseLong(token, 16),
                    intactThrough == null ? OptionalLong.empty() : OptionalLong.of(Long.parseLong(intactThrough, 16)),
                    stoppedCleanly);
            session.call(zooKeeper -> {
                Loop loop = BatchingLoop.current();
                var counter = new MetadataCounter(
                        loop, zooKeeper, identity, onDisk, bounds -> Future.succeededFuture(), this::onRefused);
                new BrokerRegistrar(loop, zooKeeper, identity, self, incarnation, counter, 60_000, this).start();
                return Future.succeededFuture();
            });
        }

        long awaitEpoch() {
            assertThat(identity.registered()).succeedsWithin(Clients.TIMEOUT);
            return identity.epoch();
        }

        @Override
        public Future<Verdict> judge(BrokerZnode other) {
            judged.complete(other);
            return Future.succeededFuture(verdict);
        }

        @Override
        public Future<Void> onRegistered(long brokerEpoch) {
            identity.onRegistered(brokerEpoch);
            return Future.succeededFuture();
        }

        @Override
        public void onRefused(StartupException cause) {
            refusal.complete(cause);
        }
    }
}
