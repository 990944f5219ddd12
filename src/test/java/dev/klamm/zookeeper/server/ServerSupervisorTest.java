package dev.klamm.zookeeper.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.klamm.config.EnsembleMember;
import dev.klamm.testing.Clients;
import dev.klamm.testing.Ports;
import dev.klamm.testing.ZooKeeperProbe;
import dev.klamm.zookeeper.SessionFaults;
import dev.klamm.zookeeper.ZooKeeperException;
import dev.klamm.zookeeper.znode.Write;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.FutureTask;
import java.util.stream.IntStream;
import org.apache.kafka.common.utils.Utils;
import org.apache.zookeeper.util.ServiceUtils;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Fatal errors in real servers. A folder in the place of a file simulates a disk that refuses to write it. */
class ServerSupervisorTest {
    @TempDir
    Path root;

    private final List<EmbeddedZooKeeper> servers = new ArrayList<>();
    private final Set<Thread> foreignThreads =
            new HashSet<>(Thread.getAllStackTraces().keySet());

    @AfterEach
    void stopAll() {
        servers.forEach(EmbeddedZooKeeper::close);
    }

    @ParameterizedTest(name = "as a member: {0}")
    @ValueSource(booleans = {false, true})
    void aServerThatLosesACriticalThreadIsReopenedWithItsDataAndSessions(boolean asMember) throws IOException {
        EnsembleMember self = member(0);
        EmbeddedZooKeeper server = started(
                asMember
                        ? EmbeddedZooKeeper.startMember(root, self, List.of(self))
                        : EmbeddedZooKeeper.startStandalone(root, 0));
        try (var probe = new ZooKeeperProbe(server.connectString())) {
            probe.write(Write.create("/kept"), Write.createEphemeral("/session", new byte[0]));
            Files.move(root.resolve("version-2"), root.resolve("elsewhere"));

            ownThread("SyncThread").interrupt();

            until(() -> server.fault().orElse("").contains("its files are missing"));
            assertThat(server.isServing()).isFalse();
            assertThat(root.resolve("version-2")).as("a new, empty database").doesNotExist();

            Files.move(root.resolve("elsewhere"), root.resolve("version-2"));
            until(() -> server.fault().isEmpty());
            until(() -> probe.children("/").containsAll(List.of("kept", "session")));
            probe.write(Write.create("/later"));
        }
    }

    @Test
    void aMemberThatCannotStoreItsLeadersSnapshotStaysOutUntilItCan() throws Exception {
        List<EnsembleMember> ensemble =
                IntStream.range(0, 3).mapToObj(ServerSupervisorTest::member).toList();
        ensemble.forEach(member -> started(start(member, ensemble)));
        until(() -> servers.stream().allMatch(EmbeddedZooKeeper::isServing));
        servers.remove(0).close();
        Path data = root.resolve("m0/version-2");
        Utils.delete(data.toFile());
        try (var probe = new ZooKeeperProbe(servers.get(0).connectString())) {
            until(() -> probe.write(Write.createSequential("/node", new byte[0])) != null);
            long zxid = SessionFaults.pzxidOf(probe.session(), "/");
            Path obstacle = Files.createDirectories(data.resolve("snapshot." + Long.toHexString(zxid) + ".tmp/full"));

            EmbeddedZooKeeper failing = started(start(ensemble.get(0), ensemble));

            until(() -> failing.fault().isPresent() || failing.isServing());
            assertThat(failing.fault())
                    .hasValueSatisfying(fault -> assertThat(fault).contains("snapshot."));
            assertThat(data.resolve("currentEpoch"))
                    .as("no claim to data that it lacks")
                    .hasContent("0");
            assertThat(servers.subList(0, 2)).allMatch(other -> other.fault().isEmpty());

            Utils.delete(obstacle.getParent().toFile());
            until(() -> failing.fault().isEmpty() && failing.isServing());
        }
    }

    @Test
    void anExitRequestFailsOnlyTheServerWhoseThreadMadeIt() throws Exception {
        var bystander = new ServerFailure(() -> {});
        var failure = new ServerFailure(() -> {});
        var request = new FutureTask<>(() -> ServiceUtils.requestSystemExit(12), "it went on");
        Thread thread = failure.owningThreadsOf(() -> new Thread(request, "worker"));

        bystander.owningThreadsOf(() -> {
            thread.start();
            until(() -> !thread.isAlive());
            return thread;
        });

        assertThatThrownBy(request::get).hasCauseInstanceOf(IllegalStateException.class);
        assertThat(failure.cause()).contains("its thread worker asked to exit with code 12");
        assertThat(bystander.cause()).isEmpty();
    }

    private EmbeddedZooKeeper start(EnsembleMember self, List<EnsembleMember> ensemble) {
        return EmbeddedZooKeeper.startMember(root.resolve("m" + self.brokerId()), self, ensemble);
    }

    private EmbeddedZooKeeper started(EmbeddedZooKeeper server) {
        servers.add(server);
        return server;
    }

    private Thread ownThread(String prefix) {
        List<Thread> found = Thread.getAllStackTraces().keySet().stream()
                .filter(thread ->
                        !foreignThreads.contains(thread) && thread.getName().startsWith(prefix))
                .toList();
        assertThat(found).hasSize(1);
        return found.get(0);
    }

    private static EnsembleMember member(int id) {
        return new EnsembleMember(id, "127.0.0.1", Ports.free(), Ports.free(), Ports.free());
    }

    private static void until(Callable<Boolean> condition) {
        await().atMost(Clients.TIMEOUT)
                .pollInterval(Duration.ofMillis(10))
                .ignoreExceptionsMatching(ZooKeeperException::isTransient)
                .until(condition);
    }
}
