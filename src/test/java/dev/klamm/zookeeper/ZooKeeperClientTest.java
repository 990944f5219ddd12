package dev.klamm.zookeeper;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.klamm.config.BrokerConfig;
import dev.klamm.config.StartupException;
import dev.klamm.testing.Clients;
import dev.klamm.testing.Ports;
import dev.klamm.testing.ZooKeeperProbe;
import dev.klamm.zookeeper.ZooKeeperException.Reason;
import dev.klamm.zookeeper.auth.ZooKeeperSecurity;
import dev.klamm.zookeeper.server.EmbeddedZooKeeper;
import dev.klamm.zookeeper.znode.ClusterIdZnode;
import dev.klamm.zookeeper.znode.Write;
import dev.klamm.zookeeper.znode.Znode;
import dev.klamm.zookeeper.znode.ZnodePaths;
import io.vertx.core.Future;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ZooKeeperClientTest {
    private static final byte[] DATA = {1};

    @TempDir
    private Path directory;

    private final int port = Ports.free();
    private EmbeddedZooKeeper server;
    private ZooKeeperProbe probe;

    @BeforeEach
    void start() {
        server = EmbeddedZooKeeper.startStandalone(directory, port);
        probe = new ZooKeeperProbe(server.connectString());
    }

    @AfterEach
    void stop() {
        probe.close();
        server.close();
    }

    @Test
    void sessionIsStillRenewedAfterACuratorOnItHasClosed() throws InterruptedException {
        probe.write(Write.create("/a"));
        long first = probe.call(zooKeeper -> Future.succeededFuture(zooKeeper.sessionId()));
        try (var borrowed = SessionCurator.of(probe.session())) {
            assertThat(borrowed.forClusterBus().getZookeeperClient().blockUntilConnectedOrTimedOut())
                    .isTrue();
        }

        SessionFaults.abandon(probe.session());

        await().atMost(Clients.TIMEOUT).until(() -> {
            long current = probe.call(zooKeeper -> Future.succeededFuture(zooKeeper.sessionId()));
            return current != first && current != ZooKeeperClient.NO_SESSION;
        });
        assertThat(probe.get("/a")).isPresent();
    }

    @Test
    void failedMultiNamesItsOperationAndWritesNothing() {
        probe.write(Write.create("/a"));

        assertThatThrownBy(() -> probe.write(Write.create("/b"), Write.check("/a", 7), Write.create("/c")))
                .isInstanceOfSatisfying(ZooKeeperException.class, failure -> {
                    assertThat(failure.reason()).isEqualTo(Reason.BAD_VERSION);
                    assertThat(failure.operationIndex()).isEqualTo(1);
                });
        assertThat(probe.get("/b")).isEmpty();
    }

    @Test
    void badCallsFailAloneAndKeepTheConnection() {
        assertFails(Reason.TOO_LARGE, () -> probe.write(Write.create("/big", new byte[1 << 20])));
        assertFails(Reason.REFUSED, () -> probe.get("/a/../b"));
        assertFails(Reason.REFUSED, () -> probe.write(Write.create("/a//b")));

        assertThat(probe.children("/absent")).isEmpty();
    }

    /** The list is over 4 MiB, which is the limit of Kafka's ZooKeeper client. */
    @Test
    void aLongListOfChildrenIsReadWholeAlsoAfterARestart() {
        List<String> names = IntStream.range(0, 18_000)
                .mapToObj(i -> "t".repeat(244) + (10_000 + i))
                .toList();
        probe.write(Write.create("/topics"));
        for (int from = 0; from < names.size(); from += 2000) {
            probe.write(names.subList(from, from + 2000).stream()
                    .map(name -> Write.create("/topics/" + name))
                    .toArray(Write[]::new));
        }
        assertThat(probe.children("/topics")).isEqualTo(names);

        stop();
        start();

        assertThat(probe.children("/topics")).isEqualTo(names);
    }

    @Test
    void repliesHaveRoomForATopicOfTheLongestNameForEachPartition() {
        assertThat(maxReplyBytes(ZooKeeperSecurity.NONE)).isGreaterThan(200_000 * 253);
        assertThat(maxReplyBytes(ZooKeeperSecurity.of(BrokerConfig.of(Map.of("max.partitions", "5000000")))))
                .isGreaterThan(5_000_000 * 253);
        assertThat(maxReplyBytes(ZooKeeperSecurity.of(BrokerConfig.of(Map.of("max.partitions", "2000000000")))))
                .isEqualTo(Integer.MAX_VALUE);
        assertThat(System.getProperty("jute.maxbuffer"))
                .as("the limit of the servers in this process")
                .isNull();
    }

    private static int maxReplyBytes(ZooKeeperSecurity security) {
        return security.clientConfig().getInt("jute.maxbuffer", 0);
    }

    @Test
    void manySmallNodesComeInOrderWithTheAbsentOnesEmpty() {
        probe.call(zooKeeper -> ClusterBootstrap.createPath(zooKeeper, "/some/root"));
        List<String> paths = IntStream.range(0, 1201).mapToObj(i -> "/n" + i).toList();
        try (var rooted = new ZooKeeperProbe(server.connectString() + "/some/root")) {
            rooted.write(
                    Write.create("/n1"),
                    Write.create("/n500", DATA),
                    Write.create("/n1200"),
                    Write.set("/n1200", DATA, 0));

            List<Optional<Znode>> nodes = rooted.call(zooKeeper -> zooKeeper.getAllSmall(paths));

            assertThat(IntStream.range(0, 1201).filter(i -> nodes.get(i).isPresent()))
                    .containsExactly(1, 500, 1200);
            assertThat(nodes.get(1).orElseThrow().data()).isEmpty();
            assertThat(nodes.get(500).orElseThrow().data()).isEqualTo(DATA);
            assertThat(nodes.get(1200).orElseThrow().version()).isOne();
        }
    }

    @Test
    void resultsUnderAChrootDoNotShowIt() {
        probe.call(zooKeeper -> ClusterBootstrap.createPath(zooKeeper, "/some/root"));
        try (var rooted = new ZooKeeperProbe(server.connectString() + "/some/root")) {
            assertThat(rooted.write(
                            Write.create("/q"), Write.createSequential("/q/n_", DATA), Write.set("/q", DATA, 0)))
                    .containsExactly(
                            new Write.Result("/q", 0),
                            new Write.Result("/q/n_0000000000", 0),
                            new Write.Result("/q", 1));
        }
    }

    @Test
    void manyCallsCompleteInOrder() {
        probe.write(Write.create("/n"));
        List<Integer> versions = new ArrayList<>();

        probe.call(zooKeeper -> {
            for (int i = 0; i < 50; i++) {
                zooKeeper.multi(List.of(Write.set("/n", DATA, i)));
                zooKeeper
                        .get("/n")
                        .onSuccess(node -> versions.add(node.orElseThrow().version()));
            }
            return zooKeeper.getAll(List.of("/n", "/absent"));
        });

        assertThat(versions).isEqualTo(IntStream.rangeClosed(1, 50).boxed().toList());
    }

    @Test
    void sessionSurvivesARestartOfTheServer() {
        probe.write(Write.createEphemeral("/mine", DATA));
        List<SessionEvent> events = listen();

        server.close();
        server = EmbeddedZooKeeper.startStandalone(directory, port);

        await().atMost(Clients.TIMEOUT).until(() -> events.size() == 2);
        assertThat(events).containsExactly(SessionEvent.DISCONNECTED, SessionEvent.RECONNECTED);
        assertThat(probe.get("/mine").orElseThrow().ephemeralOwner()).isEqualTo(sessionId());
    }

    @Test
    void watchOutlivesItsSession() {
        var fired = new AtomicInteger();
        Runnable unwatch =
                probe.call(zooKeeper -> Future.succeededFuture(zooKeeper.watch("/w", fired::incrementAndGet)));
        probe.write(Write.create("/w"));
        long first = sessionId();
        List<SessionEvent> events = listen();

        SessionFaults.abandon(probe.session());
        await().atMost(Clients.TIMEOUT).until(() -> events.contains(SessionEvent.STARTED));
        assertThat(sessionId()).isNotIn(first, ZooKeeperClient.NO_SESSION);
        fired.set(0);
        probe.write(Write.create("/w/child"));
        probe.write(Write.set("/w", DATA, 0));
        assertThat(fired).hasValue(2);

        probe.call(zooKeeper -> {
            unwatch.run();
            return zooKeeper.multi(List.of(Write.set("/w", DATA, 1)));
        });
        assertThat(fired).hasValue(2);
    }

    @Test
    void callThatFindsNoServerFailsAsNeverSent() {
        try (var lost = new ZooKeeperProbe("127.0.0.1:" + Ports.free(), 300)) {
            assertFails(Reason.UNAVAILABLE, () -> lost.write(Write.create("/a")));
        }
    }

    /** The pause is skipped through a private field, which an upgrade of ZooKeeper could take away. */
    @Test
    void clientStillHasTheFieldThatSkipsItsRandomPause() throws ReflectiveOperationException {
        assertThat(Class.forName("org.apache.zookeeper.ClientCnxn$SendThread")
                        .getDeclaredField("isFirstConnect")
                        .getType())
                .isEqualTo(boolean.class);
    }

    @Test
    void onlyAClusterThatKlammCreatesIsFinalized() {
        probe.write(
                Write.create(ZnodePaths.CLUSTER),
                Write.create(ZnodePaths.CLUSTER_ID, new ClusterIdZnode("kafka").toBytes()));
        assertThat(probe.call(ClusterBootstrap::establish)).isEqualTo("kafka");
        assertThat(probe.get(ZnodePaths.FINALIZED)).isEmpty();

        probe.write(Write.delete(ZnodePaths.CLUSTER_ID, 0));
        List<String> ids = probe.call(zooKeeper ->
                        Future.all(ClusterBootstrap.establish(zooKeeper), ClusterBootstrap.establish(zooKeeper)))
                .list();
        assertThat(ids.get(0)).isEqualTo(ids.get(1)).hasSize(22);
        assertThat(probe.get(ZnodePaths.FINALIZED)).isPresent();
    }

    @Test
    void directoryInUseOrOfAMemberIsRefused() throws IOException {
        assertThatThrownBy(() -> EmbeddedZooKeeper.startStandalone(directory, 0))
                .isInstanceOf(StartupException.class)
                .hasMessageContaining("in use");

        Path member = Files.createDirectory(directory.resolve("member"));
        Files.writeString(member.resolve("myid"), "2\n");
        assertThatThrownBy(() -> EmbeddedZooKeeper.startStandalone(member, 0))
                .hasMessageContaining("belongs to member 2");
    }

    private long sessionId() {
        return probe.call(zooKeeper -> Future.succeededFuture(zooKeeper.sessionId()));
    }

    private List<SessionEvent> listen() {
        List<SessionEvent> events = new CopyOnWriteArrayList<>();
        probe.call(zooKeeper -> Future.succeededFuture(zooKeeper.onSession(events::add)));
        return events;
    }

    private static void assertFails(Reason reason, Runnable call) {
        assertThatThrownBy(call::run)
                .isInstanceOfSatisfying(
                        ZooKeeperException.class,
                        failure -> assertThat(failure.reason()).isEqualTo(reason));
    }
}
