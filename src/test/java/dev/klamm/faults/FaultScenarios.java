package dev.klamm.faults;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.klamm.testing.ChildProcess;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.common.message.MetadataResponseData.MetadataResponsePartition;
import org.apache.kafka.common.utils.Utils;

/** Each method injects a fault into a cluster, requires the service that should survive it, and removes the fault. */
record FaultScenarios(FaultFixture fixture, Random random) {
    /** From a broker's launch until it has joined the cluster bus, which is the last step of its start. */
    private static final int START_MS = 3000;

    void killLeader() {
        killAndRestart(leader());
    }

    void killController() {
        killAndRestart(controller());
    }

    void killAll() {
        killAtOnce(brokers());
        brokers().forEach(ChildProcess::start);
    }

    /** The leader is thawed as soon as it has been replaced, before it knows of that. */
    void freezeLeader() {
        ChildProcess leader = fixture.broker(leader());
        leader.freeze();
        fixture.awaitProgress();
        leader.thaw();
    }

    void freezeController() {
        freezePastItsSession(controller());
    }

    void freezeZooKeeperLeader() {
        freezePastItsSession(fixture.find("the leader of ZooKeeper", fixture.roles()::zooKeeperLeader));
    }

    void freezeAll() throws InterruptedException {
        brokers().forEach(ChildProcess::freeze);
        Thread.sleep(FaultClusterLayout.SESSION.plusSeconds(1).toMillis());
        brokers().forEach(ChildProcess::thaw);
    }

    /** A leader loses its logs and its ZooKeeper member's data, and is back before its session has expired. */
    void wipeDisk() throws IOException {
        int victim = leader();
        fixture.broker(victim).kill();
        Utils.delete(logDir(victim).toFile());
        fixture.broker(victim).start();
    }

    /** A leader hangs in its next write of the metadata counter, since a FIFO has taken that file's place. */
    void hangDisk() throws Exception {
        int victim = leader();
        int other = (victim + 1) % FaultClusterLayout.BROKERS;
        Path counter = logDir(victim).resolve(".klamm-counter");
        Path fifo = logDir(victim).resolveSibling("fifo");
        run("mkfifo", fifo.toString());
        Files.move(fifo, counter, ATOMIC_MOVE);
        var topic = new NewTopic("raises-the-counter-" + System.nanoTime(), Map.of(0, List.of(other)));
        fixture.cluster().admin().createTopics(List.of(topic)).all().get();
        fixture.await(
                "broker " + victim + " to lead nothing",
                () -> fixture.roles().partitionsSeenBy(other).stream()
                        .noneMatch(partition -> partition.leaderId() == victim));
        fixture.awaitProgress();
        FileChannel.open(Files.move(counter, fifo), READ, WRITE).close();
        Files.delete(fifo);
        fixture.cluster().admin().deleteTopics(List.of(topic.name())).all().get();
    }

    /** Sets a limit on file size that ZooKeeper's transaction log reaches, but no log segment does. */
    void fillZooKeeperDisk() {
        int victim = shuffledIds().get(0);
        String pid = Long.toString(fixture.broker(victim).pid());
        run("prlimit", "--pid", pid, "--fsize=8000000:");
        fixture.await("the member of broker " + victim + " to fail", () -> {
            fixture.roles().writeToZooKeeper(500_000);
            return !fixture.roles().isReady(victim);
        });
        fixture.keepProgressingFor(Duration.ofMillis(random.nextLong(FaultClusterLayout.SESSION.toMillis())));
        run("prlimit", "--pid", pid, "--fsize=unlimited:");
    }

    /** All crash, and a leader comes back with a copy of its disk that was taken while it ran. */
    void putBackOlderDisk() throws IOException {
        int victim = leader();
        Path copy = copyWhileFrozen(fixture.broker(victim), logDir(victim));
        fixture.awaitProgress();
        killAtOnce(brokers());
        Utils.delete(logDir(victim).toFile());
        Files.move(copy, logDir(victim));
        brokers().forEach(ChildProcess::start);
    }

    /** A ZooKeeper member that missed changes and one that lost its disk start first, and would form a majority. */
    void startEmptyAndStaleMemberFirst() throws IOException {
        List<Integer> order = shuffledIds();
        ChildProcess stale = fixture.broker(order.get(0));
        ChildProcess empty = fixture.broker(order.get(1));
        ChildProcess whole = fixture.broker(order.get(2));
        stale.kill();
        fixture.awaitProgress();
        killAtOnce(List.of(empty, whole));
        Utils.delete(logDir(order.get(1)).toFile());
        stale.start();
        startAndAwaitLine(empty, "has no data, and waits");
        whole.start();
    }

    /** Every broker must refuse the copy, and go on once the newest data is back. */
    void putBackOlderZooKeeper() throws Exception {
        ChildProcess zooKeeper = fixture.layout().externalZooKeeper().orElseThrow();
        Path data = ZooKeeperConfigFile.dataDirIn(fixture.cluster().directory());
        Path copy = copyWhileFrozen(zooKeeper, data);
        rollingRestart();
        killAtOnce(fixture.cluster().processes());
        Path newest = Files.move(data, data.resolveSibling("newest"));
        Files.move(copy, data);
        zooKeeper.start();
        brokers().forEach(ChildProcess::start);
        for (ChildProcess broker : brokers()) {
            assertThat(broker.awaitExit()).as("the status of %s", broker.log()).isEqualTo(1);
            assertThat(Files.readString(broker.log())).contains("ZooKeeper's data is older than the log directories");
        }
        zooKeeper.kill();
        Utils.delete(data.toFile());
        Files.move(newest, data);
        fixture.cluster().launch();
    }

    /**
     * Two brokers stop one after the other. The third loses records that it had acknowledged, as in a power failure,
     * and is the first to return. Only the second holds every record.
     */
    void truncateLastInSyncReplica() throws IOException {
        List<Integer> order = shuffledIds();
        int last = order.get(2);
        fixture.broker(order.get(0)).terminate();
        Path recoveryPoints = logDir(last).resolve("recovery-point-offset-checkpoint");
        Optional<byte[]> earlierPoints =
                Files.exists(recoveryPoints) ? Optional.of(Files.readAllBytes(recoveryPoints)) : Optional.empty();
        List<Integer> lengths = new ArrayList<>();
        for (int partition = 0; partition < FaultFixture.PARTITIONS; partition++) {
            lengths.add(fixture.replica(last, partition).bytes().length);
        }
        leaveAloneInSync(last, order.get(1));
        fixture.broker(last).kill();
        for (int partition = 0; partition < FaultFixture.PARTITIONS; partition++) {
            fixture.replica(last, partition).truncateAfter(lengths.get(partition));
        }
        // A leader alone in the ISR may have flushed. A power failure that loses records precedes that checkpoint.
        Files.deleteIfExists(recoveryPoints);
        if (earlierPoints.isPresent()) {
            Files.write(recoveryPoints, earlierPoints.get());
        }
        startWithTheRecordsLast(last, order.get(0), order.get(1));
    }

    /** The same, but the third comes back with an empty disk. */
    void wipeLastInSyncReplica() throws IOException {
        List<Integer> order = shuffledIds();
        int last = order.get(2);
        fixture.broker(order.get(0)).terminate();
        leaveAloneInSync(last, order.get(1));
        fixture.broker(last).terminate();
        Utils.delete(logDir(last).toFile());
        startWithTheRecordsLast(last, order.get(0), order.get(1));
    }

    /** ZooKeeper dies or freezes at some point of a broker's start, for less than a session or for several. */
    void loseZooKeeperDuringAStart() throws InterruptedException {
        ChildProcess zooKeeper = fixture.layout().externalZooKeeper().orElseThrow();
        loseDuringAStart(brokers().get(0), zooKeeper);
    }

    /** The same with the embedded ZooKeeper, whose other two members die or freeze. */
    void loseQuorumDuringAStart() throws InterruptedException {
        List<ChildProcess> order = brokers();
        loseDuringAStart(order.get(0), order.get(1), order.get(2));
    }

    void stopZooKeeperPastTheSessions() {
        ChildProcess zooKeeper = fixture.layout().externalZooKeeper().orElseThrow();
        zooKeeper.kill();
        fixture.keepProgressingFor(FaultClusterLayout.SESSION.plusSeconds(2));
        zooKeeper.start();
        // A restarted ZooKeeper grants the old sessions one more timeout, and only then drops their znodes.
        fixture.keepProgressingFor(FaultClusterLayout.SESSION.plusSeconds(2));
    }

    void cutLinkBetweenFollowerAndLeader() {
        int controller = controller();
        cutLink((controller + 1) % FaultClusterLayout.BROKERS, (controller + 2) % FaultClusterLayout.BROKERS);
    }

    void cutLinkToController() {
        int controller = controller();
        cutLink(controller, (controller + 1 + random.nextInt(2)) % FaultClusterLayout.BROKERS);
    }

    void cutCallsOfOneBroker() {
        LinkProxies links = fixture.layout().links().orElseThrow();
        links.cutCallsFrom(random.nextInt(FaultClusterLayout.BROKERS));
        fixture.keepProgressingFor(FaultClusterLayout.SESSION);
        links.restore();
    }

    /** Limits the links between brokers to less than the producer sends. */
    void slowDownLinks() {
        LinkProxies links = fixture.layout().links().orElseThrow();
        links.limitTo(30_000);
        fixture.keepProgressingFor(FaultClusterLayout.SESSION);
        links.limitTo(Long.MAX_VALUE);
    }

    /** As an operator would do it, going by the readiness check alone. */
    void rollingRestart() {
        for (int id : shuffledIds()) {
            fixture.broker(id).terminate();
            fixture.awaitProgress();
            fixture.broker(id).start();
            fixture.await("broker " + id + " to be ready", () -> fixture.roles().isReady(id));
        }
    }

    private void loseDuringAStart(ChildProcess starting, ChildProcess... lost) throws InterruptedException {
        if (random.nextBoolean()) {
            starting.terminate();
        } else {
            starting.kill();
        }
        fixture.awaitProgress();
        starting.start();
        Thread.sleep(random.nextInt(START_MS));
        boolean killed = random.nextBoolean();
        Stream.of(lost).forEach(killed ? ChildProcess::kill : ChildProcess::freeze);
        Thread.sleep(random.nextLong(FaultClusterLayout.SESSION.multipliedBy(4).toMillis()));
        Stream.of(lost).forEach(killed ? ChildProcess::start : ChildProcess::thaw);
    }

    /** With the third broker down, waits for records that only these two hold, and then stops {@code other}. */
    private void leaveAloneInSync(int last, int other) {
        fixture.awaitProgress();
        fixture.await(
                "two replicas in sync",
                () -> fixture.roles().partitionsSeenBy(last).stream()
                        .allMatch(partition -> partition.isrNodes().size() == 2));
        fixture.broker(other).terminate();
        fixture.await(
                "one replica in sync",
                () -> fixture.roles().partitionsSeenBy(last).stream()
                        .allMatch(partition -> partition.isrNodes().equals(List.of(last))));
    }

    private void startWithTheRecordsLast(int damaged, int stale, int whole) {
        fixture.broker(damaged).start();
        fixture.broker(stale).start();
        // These two would be enough to accept writes, if the cluster trusted either.
        fixture.await(
                "the two that lack records to be back",
                () -> fixture.cluster()
                                .brokers()
                                .get(damaged)
                                .metadata()
                                .brokers()
                                .size()
                        == 2);
        fixture.broker(whole).start();
    }

    private void startAndAwaitLine(ChildProcess server, String text) throws IOException {
        int earlier = Files.readString(server.log()).length();
        server.start();
        fixture.await(
                "'" + text + "' in " + server.log(),
                () -> Files.readString(server.log()).indexOf(text, earlier) >= 0);
    }

    /** Freezes all first, so that none can react to the death of another. */
    private static void killAtOnce(List<ChildProcess> servers) {
        servers.forEach(ChildProcess::freeze);
        servers.forEach(ChildProcess::kill);
    }

    private static Path copyWhileFrozen(ChildProcess owner, Path directory) throws IOException {
        Path copy = directory.resolveSibling("copy");
        owner.freeze();
        FileUtils.copyDirectory(directory.toFile(), copy.toFile());
        owner.thaw();
        return copy;
    }

    private void run(String... command) {
        ChildProcess.run(fixture.cluster().directory(), Map.of(), List.of(command));
    }

    private Path logDir(int id) {
        return fixture.cluster().brokers().get(id).data();
    }

    private void killAndRestart(int id) {
        fixture.broker(id).kill();
        fixture.awaitProgress();
        fixture.broker(id).start();
    }

    private void freezePastItsSession(int id) {
        fixture.broker(id).freeze();
        fixture.awaitProgress();
        fixture.await(
                "the session of broker " + id + " to end",
                () -> !fixture.roles().isRegistered(id));
        fixture.broker(id).thaw();
    }

    private void cutLink(int one, int other) {
        LinkProxies links = fixture.layout().links().orElseThrow();
        links.cut(one, other);
        fixture.keepProgressingFor(FaultClusterLayout.SESSION);
        links.restore();
    }

    private int controller() {
        return fixture.find("the controller", fixture.roles()::controller);
    }

    /** The leader of some partition, other than the controller unless that leads them all. */
    private int leader() {
        int controller = controller();
        List<Integer> leaders = fixture
                .find("the leaders", () -> fixture.roles().partitionsSeenBy(controller))
                .stream()
                .map(MetadataResponsePartition::leaderId)
                .filter(id -> id >= 0 && id != controller)
                .toList();
        return leaders.isEmpty() ? controller : leaders.get(random.nextInt(leaders.size()));
    }

    private List<ChildProcess> brokers() {
        return shuffledIds().stream().map(fixture::broker).toList();
    }

    private List<Integer> shuffledIds() {
        List<Integer> ids = new ArrayList<>(
                IntStream.range(0, FaultClusterLayout.BROKERS).boxed().toList());
        Collections.shuffle(ids, random);
        return ids;
    }
}
