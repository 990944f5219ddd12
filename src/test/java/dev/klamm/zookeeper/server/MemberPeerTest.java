package dev.klamm.zookeeper.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.klamm.config.EnsembleMember;
import dev.klamm.testing.Clients;
import dev.klamm.testing.LocalCluster;
import dev.klamm.testing.Ports;
import dev.klamm.testing.ZooKeeperProbe;
import dev.klamm.zookeeper.ClusterBootstrap;
import dev.klamm.zookeeper.ZooKeeperException;
import dev.klamm.zookeeper.znode.Write;
import dev.klamm.zookeeper.znode.ZnodePaths;
import java.io.File;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.zookeeper.server.ServerCnxnFactory;
import org.apache.zookeeper.server.quorum.QuorumPeer;
import org.apache.zookeeper.server.quorum.QuorumPeer.QuorumServer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Who may vote in an embedded ensemble and whom a member follows, with real servers. */
@Tag("faults")
class MemberPeerTest {
    /** Long enough for several elections. */
    private static final Duration A_WHILE = Duration.ofMillis(1500);

    @TempDir
    Path root;

    private final List<EnsembleMember> ensemble = IntStream.range(0, 3)
            .mapToObj(id -> new EnsembleMember(id, "127.0.0.1", Ports.free(), Ports.free(), Ports.free()))
            .toList();
    private final Map<Integer, EmbeddedZooKeeper> members = new HashMap<>();
    private final List<QuorumPeer> plainPeers = new ArrayList<>();

    @AfterEach
    void stopAll() {
        members.values().forEach(EmbeddedZooKeeper::close);
        members.clear();
        plainPeers.forEach(QuorumPeer::shutdown);
        plainPeers.clear();
    }

    @Test
    void bootstrapWaitsForAllAndSurvivesRestartsAtAnyMoment() throws InterruptedException {
        start(0, 1);
        assertNoneServes(0, 1);

        start(2);
        var random = new Random(1);
        for (int restart = 0; restart < 12; restart++) {
            Thread.sleep(random.nextInt(30 * restart + 1));
            int id = random.nextInt(3);
            stop(id);
            start(id);
        }

        awaitServing(0, 1, 2);
    }

    @Test
    void bootstrapContinuesIfOnlyItsLeaderHadStoredTheFirstEpoch() throws IOException {
        start(0);
        stop(0);
        storeEpochs(0, 1, 1);

        start(0, 1, 2);

        awaitServing(0, 1, 2);
    }

    @Test
    void anEmptyAndAStaleMemberWaitForTheOneThatHasEverything() {
        start(0, 1, 2);
        awaitServing(0, 1, 2);
        on(2, zooKeeper -> createCluster(zooKeeper, 0));
        stop(2);
        untilDone(0, zooKeeper -> zooKeeper.call(client -> ClusterBootstrap.createPath(client, "/later")));
        stopAll();
        LocalCluster.delete(directory(1));

        start(1, 2);
        assertNoneServes(1, 2);
        start(0);

        assertHolds("/later", 0, 1, 2);
    }

    @Test
    void anOlderCopyAndAStaleMemberElectTheOneThatStartsJustAfterThem() throws IOException {
        start(0, 1, 2);
        awaitServing(0, 1, 2);
        on(2, zooKeeper -> createCluster(zooKeeper, 0));
        stop(2);
        stop(1);
        copy(directory(1), root.resolve("copy"));
        start(1);
        untilDone(0, zooKeeper -> zooKeeper.call(client -> ClusterBootstrap.createPath(client, "/later")));
        stopAll();
        LocalCluster.delete(directory(1));
        Files.move(root.resolve("copy"), directory(1));

        start(1, 2);
        assertNoneServes(1, 2);
        start(0);

        assertHolds("/later", 0, 1, 2);
    }

    @Test
    void aMemberThatCrashedBetweenItsSnapshotAndItsEpochStartsAgain() throws IOException {
        start(0, 1, 2);
        awaitServing(0, 1, 2);
        on(2, zooKeeper -> createCluster(zooKeeper, 0));
        stop(2);
        storeEpochs(2, Long.parseLong(Files.readString(directory(2).resolve("version-2/acceptedEpoch"))), 0);

        start(2);

        assertHolds(ZnodePaths.CLUSTER_ID, 2);
    }

    @Test
    void aMemberWhoseDiskIsGoneLeavesTheElectionToTheOthers() throws IOException {
        start(0, 1, 2);
        awaitServing(0, 1, 2);
        on(2, zooKeeper -> createCluster(zooKeeper, 0));
        stop(0);
        stop(1);
        until(() -> !members.get(2).isServing());
        Path aside = Files.move(directory(2), root.resolve("aside"));

        start(0);
        assertNoneServes(0, 2);
        start(1);
        assertHolds(ZnodePaths.CLUSTER_ID, 0, 1);

        Files.move(aside, directory(2));
        awaitServing(2);
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 2})
    void newMembersCopyTheDataOfAStandaloneServer(int lone) {
        createLoneCluster(lone, "/old", 0);

        start(lone, 1);
        assertNoneServes(lone, 1);
        start(2 - lone);

        assertHolds("/old", 0, 1, 2);
    }

    @Test
    void aStandaloneServerThatNobodyHasJoinedStillStartsAlone() {
        createLoneCluster(0, "/old", 0);
        start(0);
        stop(0);

        members.put(0, EmbeddedZooKeeper.startStandalone(directory(0), 0));

        assertHolds("/old", 0);
    }

    @Test
    void theLastMemberWithDataIsJoinedOnlyAfterItHasRunAsTheSoleOne() throws IOException {
        start(0, 1, 2);
        awaitServing(0, 1, 2);
        on(0, zooKeeper -> createCluster(zooKeeper, 0));
        stopAll();
        LocalCluster.delete(directory(1));
        LocalCluster.delete(directory(2));

        start(0, 1, 2);
        assertNoneServes(0, 1, 2);
        stop(0);
        assertThatThrownBy(() -> EmbeddedZooKeeper.startMember(directory(0), ensemble.get(0), ensemble.subList(0, 1)))
                .hasMessageContaining("names only this broker, but its data is of the ensemble 0@")
                .hasMessageContaining("sole-member");
        Files.createFile(directory(0).resolve("sole-member"));
        members.put(0, EmbeddedZooKeeper.startMember(directory(0), ensemble.get(0), ensemble.subList(0, 1)));
        awaitServing(0);
        assertNoneServes(1, 2);
        stop(0);
        start(0);

        assertHolds(ZnodePaths.CLUSTER_ID, 0, 1, 2);
        until(() -> Files.notExists(directory(0).resolve("sole-member")));
    }

    @Test
    void aMemberOfAnotherClusterNeitherOverwritesNorIsOverwrittenAndStopsNobody() throws IOException {
        createLoneCluster(0, "/ours", 0);
        copy(directory(0), directory(1));
        createLoneCluster(2, "/theirs", 20);

        start(2, 0);
        assertNoneServes(0, 2);
        start(1);

        assertHolds("/ours", 0, 1);
        assertNoneServes(2);
        stopAll();
        members.put(2, EmbeddedZooKeeper.startStandalone(directory(2), 0));
        assertHolds("/theirs", 2);
    }

    @Test
    void anEmptyMemberCopiesFromMembersThatGiveNoStatusAndThenVotesWithThem() throws IOException {
        startPlain(0, 1);
        on(ensemble.get(0).clientAddress(), zooKeeper -> createCluster(zooKeeper, 0));

        start(2);
        assertHolds(ZnodePaths.CLUSTER_ID, 2);

        plainPeers.remove(1).shutdown();
        untilDone(2, zooKeeper -> zooKeeper.call(client -> ClusterBootstrap.createPath(client, "/later")));
        assertHolds("/later", 2);
    }

    /**
     * Two such members serve, and are asked on their client ports. One alone cannot, so only its snapshot is checked.
     */
    @ParameterizedTest
    @ValueSource(ints = {1, 2})
    void membersOfAnotherClusterThatGiveNoStatusOverwriteNothing(int count) throws IOException {
        createLoneCluster(2, "/ours", 0);
        startPlain(0, 1);
        on(ensemble.get(0).clientAddress(), zooKeeper -> createCluster(zooKeeper, 0));
        if (count == 1) {
            plainPeers.remove(1).shutdown();
        }

        start(2);
        await().during(A_WHILE.multipliedBy(2)).until(() -> !members.get(2).isServing());
        stopAll();

        Files.delete(directory(2).resolve("myid"));
        members.put(2, EmbeddedZooKeeper.startStandalone(directory(2), 0));
        assertHolds("/ours", 2);
    }

    private Path directory(int id) {
        return root.resolve("m" + id);
    }

    private void start(int... ids) {
        for (int id : ids) {
            members.put(id, EmbeddedZooKeeper.startMember(directory(id), ensemble.get(id), ensemble));
        }
    }

    private void storeEpochs(int id, long accepted, long current) throws IOException {
        Path database = directory(id).resolve("version-2");
        new FlushedStateFile(database).update(state -> state.withEpochs(accepted, current));
        Files.writeString(database.resolve("acceptedEpoch"), Long.toString(accepted));
        Files.writeString(database.resolve("currentEpoch"), Long.toString(current));
    }

    private void stop(int id) {
        members.remove(id).close();
    }

    /** ZooKeeper's own peers, as Klamm 0.1 runs them. */
    private void startPlain(int... ids) throws IOException {
        System.setProperty("zookeeper.admin.enableServer", "false");
        for (int id : ids) {
            Map<Long, QuorumServer> voters = new HashMap<>();
            ensemble.forEach(member -> voters.put(
                    (long) member.brokerId(),
                    new QuorumServer(
                            member.brokerId(),
                            new InetSocketAddress(member.host(), member.quorumPort()),
                            new InetSocketAddress(member.host(), member.electionPort()))));
            File files = directory(id).toFile();
            var port = ServerCnxnFactory.createFactory(
                    new InetSocketAddress(
                            ensemble.get(id).host(), ensemble.get(id).clientPort()),
                    0);
            var peer = new QuorumPeer(voters, files, files, 3, id, EmbeddedZooKeeper.TICK_MS, 50, 10, 10, port);
            peer.setMultiAddressEnabled(false);
            peer.initialize();
            peer.start();
            plainPeers.add(peer);
        }
        until(() -> plainPeers.stream().allMatch(peer -> peer.getZabState() == QuorumPeer.ZabState.BROADCAST));
    }

    private void createLoneCluster(int id, String path, int furtherWrites) {
        try (var server = EmbeddedZooKeeper.startStandalone(directory(id), 0)) {
            on(server.connectString(), zooKeeper -> {
                createCluster(zooKeeper, furtherWrites);
                zooKeeper.write(Write.create(path));
            });
        }
    }

    private static void createCluster(ZooKeeperProbe zooKeeper, int furtherWrites) {
        zooKeeper.call(ClusterBootstrap::establish);
        zooKeeper.write(Write.create(ZnodePaths.CONTROLLER_EPOCH));
        IntStream.range(0, furtherWrites).forEach(each -> zooKeeper.call(ClusterBootstrap::nextBrokerSequence));
    }

    private void on(int id, Consumer<ZooKeeperProbe> work) {
        on(members.get(id).connectString(), work);
    }

    private static void on(String connectString, Consumer<ZooKeeperProbe> work) {
        try (var probe = new ZooKeeperProbe(connectString)) {
            work.accept(probe);
        }
    }

    private void awaitServing(int... ids) {
        until(() -> IntStream.of(ids).allMatch(id -> members.get(id).isServing()));
    }

    private void assertNoneServes(int... ids) {
        await().during(A_WHILE)
                .until(() -> IntStream.of(ids).noneMatch(id -> members.get(id).isServing()));
    }

    private void assertHolds(String path, int... ids) {
        awaitServing(ids);
        for (int id : ids) {
            untilDone(id, zooKeeper -> assertThat(zooKeeper.get(path)).isPresent());
        }
    }

    /** Repeats work that an election has interrupted. */
    private void untilDone(int id, Consumer<ZooKeeperProbe> work) {
        until(() -> {
            on(id, work);
            return true;
        });
    }

    private static void until(Callable<Boolean> condition) {
        await().atMost(Clients.TIMEOUT)
                .pollInterval(Duration.ofMillis(10))
                .ignoreExceptionsMatching(ZooKeeperException::isTransient)
                .until(condition);
    }

    private static void copy(Path source, Path target) throws IOException {
        try (Stream<Path> files = Files.walk(source)) {
            for (Path file : files.toList()) {
                Files.copy(file, target.resolve(source.relativize(file)));
            }
        }
    }
}
