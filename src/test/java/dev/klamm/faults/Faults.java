package dev.klamm.faults;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.klamm.testing.Program;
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

/** Each method hurts a whole cluster, requires the service that should survive that, and takes the hurt away. */
record Faults(Rig rig, Random random) {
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
        brokers().forEach(Program::start);
    }

    /** It wakes as soon as it has been replaced, still believing that it leads. */
    void freezeLeader() {
        Program leader = rig.broker(leader());
        leader.freeze();
        rig.awaitProgress();
        leader.thaw();
    }

    void freezeController() {
        freezePastItsSession(controller());
    }

    void freezeZooKeeperLeader() {
        freezePastItsSession(rig.find("the leader of ZooKeeper", rig.roles()::zooKeeperLeader));
    }

    void freezeAll() throws InterruptedException {
        brokers().forEach(Program::freeze);
        Thread.sleep(Layout.SESSION.plusSeconds(1).toMillis());
        brokers().forEach(Program::thaw);
    }

    /** A leader loses its logs and its member's share of ZooKeeper, and is back before its session has ended. */
    void wipeDisk() throws IOException {
        int victim = leader();
        rig.broker(victim).kill();
        Utils.delete(logDir(victim).toFile());
        rig.broker(victim).start();
    }

    /** A leader hangs in its next write of the metadata counter, since a FIFO has taken that file's place. */
    void hangDisk() throws Exception {
        int victim = leader();
        int other = (victim + 1) % Layout.BROKERS;
        Path counter = logDir(victim).resolve(".klamm-counter");
        Path fifo = logDir(victim).resolveSibling("fifo");
        run("mkfifo", fifo.toString());
        Files.move(fifo, counter, ATOMIC_MOVE);
        var topic = new NewTopic("raises-the-counter-" + System.nanoTime(), Map.of(0, List.of(other)));
        rig.cluster().admin().createTopics(List.of(topic)).all().get();
        rig.await(
                "broker " + victim + " to lead nothing",
                () -> rig.roles().partitionsSeenBy(other).stream()
                        .noneMatch(partition -> partition.leaderId() == victim));
        rig.awaitProgress();
        FileChannel.open(Files.move(counter, fifo), READ, WRITE).close();
        Files.delete(fifo);
        rig.cluster().admin().deleteTopics(List.of(topic.name())).all().get();
    }

    /** A limit on the size of files, which a member's transaction log reaches and no segment of its broker does. */
    void fillZooKeeperDisk() {
        int victim = shuffledIds().get(0);
        String pid = Long.toString(rig.broker(victim).pid());
        run("prlimit", "--pid", pid, "--fsize=8000000:");
        rig.await("the member of broker " + victim + " to fail", () -> {
            rig.roles().writeToZooKeeper(500_000);
            return !rig.roles().isReady(victim);
        });
        rig.keepProgressingFor(Duration.ofMillis(random.nextLong(Layout.SESSION.toMillis())));
        run("prlimit", "--pid", pid, "--fsize=unlimited:");
    }

    /** All crash, and a leader comes back with a copy of its disk that was taken while it ran. */
    void putBackOlderDisk() throws IOException {
        int victim = leader();
        Path copy = copyWhileFrozen(rig.broker(victim), logDir(victim));
        rig.awaitProgress();
        killAtOnce(brokers());
        Utils.delete(logDir(victim).toFile());
        Files.move(copy, logDir(victim));
        brokers().forEach(Program::start);
    }

    /** A member that missed changes and one that lost its disk would be a majority. */
    void startEmptyAndStaleMemberFirst() throws IOException {
        List<Integer> order = shuffledIds();
        Program stale = rig.broker(order.get(0));
        Program empty = rig.broker(order.get(1));
        Program whole = rig.broker(order.get(2));
        stale.kill();
        rig.awaitProgress();
        killAtOnce(List.of(empty, whole));
        Utils.delete(logDir(order.get(1)).toFile());
        stale.start();
        startAndAwaitLine(empty, "has no data, and waits");
        whole.start();
    }

    /** Every broker must refuse the copy, and go on once the newest data is back. */
    void putBackOlderZooKeeper() throws Exception {
        Program zooKeeper = rig.layout().externalZooKeeper().orElseThrow();
        Path data = ZooKeeperConfigFile.dataDirIn(rig.cluster().directory());
        Path copy = copyWhileFrozen(zooKeeper, data);
        rollingRestart();
        killAtOnce(rig.cluster().processes());
        Path newest = Files.move(data, data.resolveSibling("newest"));
        Files.move(copy, data);
        zooKeeper.start();
        brokers().forEach(Program::start);
        for (Program broker : brokers()) {
            assertThat(broker.awaitExit()).as("the status of %s", broker.log()).isEqualTo(1);
            assertThat(Files.readString(broker.log())).contains("ZooKeeper's data is older than the log directories");
        }
        zooKeeper.kill();
        Utils.delete(data.toFile());
        Files.move(newest, data);
        rig.cluster().launch();
    }

    /**
     * Two brokers leave one after the other. The third loses power, and with it records that it had acknowledged, and
     * is the first to return. Only the second holds everything.
     */
    void cutTailOfLastInSyncReplica() throws IOException {
        List<Integer> order = shuffledIds();
        int last = order.get(2);
        rig.broker(order.get(0)).terminate();
        Path recoveryPoints = logDir(last).resolve("recovery-point-offset-checkpoint");
        Optional<byte[]> earlierPoints =
                Files.exists(recoveryPoints) ? Optional.of(Files.readAllBytes(recoveryPoints)) : Optional.empty();
        List<Integer> lengths = new ArrayList<>();
        for (int partition = 0; partition < Rig.PARTITIONS; partition++) {
            lengths.add(rig.replica(last, partition).bytes().length);
        }
        leaveAloneInSync(last, order.get(1));
        rig.broker(last).kill();
        for (int partition = 0; partition < Rig.PARTITIONS; partition++) {
            rig.replica(last, partition).cutTailAfter(lengths.get(partition));
        }
        // A leader that is alone in sync may flush. A power cut that takes records comes before that.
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
        rig.broker(order.get(0)).terminate();
        leaveAloneInSync(last, order.get(1));
        rig.broker(last).terminate();
        Utils.delete(logDir(last).toFile());
        startWithTheRecordsLast(last, order.get(0), order.get(1));
    }

    /** ZooKeeper dies or freezes at some point of a broker's start, for less than a session or for several. */
    void loseZooKeeperDuringAStart() throws InterruptedException {
        Program zooKeeper = rig.layout().externalZooKeeper().orElseThrow();
        loseDuringAStart(brokers().get(0), zooKeeper);
    }

    /** The same with the embedded ZooKeeper, of which the other two members go. */
    void loseQuorumDuringAStart() throws InterruptedException {
        List<Program> order = brokers();
        loseDuringAStart(order.get(0), order.get(1), order.get(2));
    }

    void stopZooKeeperPastTheSessions() {
        Program zooKeeper = rig.layout().externalZooKeeper().orElseThrow();
        zooKeeper.kill();
        rig.keepProgressingFor(Layout.SESSION.plusSeconds(2));
        zooKeeper.start();
        // A restarted ZooKeeper grants the old sessions one more timeout, and only then drops their znodes.
        rig.keepProgressingFor(Layout.SESSION.plusSeconds(2));
    }

    void cutLinkBetweenFollowerAndLeader() {
        int controller = controller();
        cutLink((controller + 1) % Layout.BROKERS, (controller + 2) % Layout.BROKERS);
    }

    void cutLinkToController() {
        int controller = controller();
        cutLink(controller, (controller + 1 + random.nextInt(2)) % Layout.BROKERS);
    }

    void cutCallsOfOneBroker() {
        Links links = rig.layout().links().orElseThrow();
        links.cutCallsFrom(random.nextInt(Layout.BROKERS));
        rig.keepProgressingFor(Layout.SESSION);
        links.mend();
    }

    /** Slower than the writer. */
    void slowDownLinks() {
        Links links = rig.layout().links().orElseThrow();
        links.limitTo(30_000);
        rig.keepProgressingFor(Layout.SESSION);
        links.limitTo(Long.MAX_VALUE);
    }

    /** As an operator would do it, going by the readiness check alone. */
    void rollingRestart() {
        for (int id : shuffledIds()) {
            rig.broker(id).terminate();
            rig.awaitProgress();
            rig.broker(id).start();
            rig.await("broker " + id + " to be ready", () -> rig.roles().isReady(id));
        }
    }

    private void loseDuringAStart(Program starting, Program... lost) throws InterruptedException {
        if (random.nextBoolean()) {
            starting.terminate();
        } else {
            starting.kill();
        }
        rig.awaitProgress();
        starting.start();
        Thread.sleep(random.nextInt(START_MS));
        boolean killed = random.nextBoolean();
        Stream.of(lost).forEach(killed ? Program::kill : Program::freeze);
        Thread.sleep(random.nextLong(Layout.SESSION.multipliedBy(4).toMillis()));
        Stream.of(lost).forEach(killed ? Program::start : Program::thaw);
    }

    /** With the third broker down, waits for records that only these two hold, and then stops the other. */
    private void leaveAloneInSync(int last, int other) {
        rig.awaitProgress();
        rig.await(
                "two replicas in sync",
                () -> rig.roles().partitionsSeenBy(last).stream()
                        .allMatch(partition -> partition.isrNodes().size() == 2));
        rig.broker(other).terminate();
        rig.await(
                "one replica in sync",
                () -> rig.roles().partitionsSeenBy(last).stream()
                        .allMatch(partition -> partition.isrNodes().equals(List.of(last))));
    }

    private void startWithTheRecordsLast(int damaged, int stale, int whole) {
        rig.broker(damaged).start();
        rig.broker(stale).start();
        // These two would be enough to accept writes, if the cluster trusted either.
        rig.await(
                "the two that lack records to be back",
                () -> rig.cluster().brokers().get(damaged).metadata().brokers().size() == 2);
        rig.broker(whole).start();
    }

    private void startAndAwaitLine(Program server, String text) throws IOException {
        int earlier = Files.readString(server.log()).length();
        server.start();
        rig.await(
                "'" + text + "' in " + server.log(),
                () -> Files.readString(server.log()).indexOf(text, earlier) >= 0);
    }

    /** Frozen first, so that none of them sees another die. */
    private static void killAtOnce(List<Program> servers) {
        servers.forEach(Program::freeze);
        servers.forEach(Program::kill);
    }

    private static Path copyWhileFrozen(Program owner, Path directory) throws IOException {
        Path copy = directory.resolveSibling("copy");
        owner.freeze();
        FileUtils.copyDirectory(directory.toFile(), copy.toFile());
        owner.thaw();
        return copy;
    }

    private void run(String... command) {
        Program.run(rig.cluster().directory(), Map.of(), List.of(command));
    }

    private Path logDir(int id) {
        return rig.cluster().brokers().get(id).data();
    }

    private void killAndRestart(int id) {
        rig.broker(id).kill();
        rig.awaitProgress();
        rig.broker(id).start();
    }

    private void freezePastItsSession(int id) {
        rig.broker(id).freeze();
        rig.awaitProgress();
        rig.await("the session of broker " + id + " to end", () -> !rig.roles().isRegistered(id));
        rig.broker(id).thaw();
    }

    private void cutLink(int one, int other) {
        Links links = rig.layout().links().orElseThrow();
        links.cut(one, other);
        rig.keepProgressingFor(Layout.SESSION);
        links.mend();
    }

    private int controller() {
        return rig.find("the controller", rig.roles()::controller);
    }

    /** The leader of some partition, other than the controller unless that leads them all. */
    private int leader() {
        int controller = controller();
        List<Integer> leaders = rig.find("the leaders", () -> rig.roles().partitionsSeenBy(controller)).stream()
                .map(MetadataResponsePartition::leaderId)
                .filter(id -> id >= 0 && id != controller)
                .toList();
        return leaders.isEmpty() ? controller : leaders.get(random.nextInt(leaders.size()));
    }

    private List<Program> brokers() {
        return shuffledIds().stream().map(rig::broker).toList();
    }

    private List<Integer> shuffledIds() {
        List<Integer> ids =
                new ArrayList<>(IntStream.range(0, Layout.BROKERS).boxed().toList());
        Collections.shuffle(ids, random);
        return ids;
    }
}
