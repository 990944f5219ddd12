package dev.klamm.faults;

import dev.klamm.bench.ServerProcess;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.apache.kafka.common.message.MetadataResponseData.MetadataResponsePartition;
import org.apache.kafka.common.utils.Utils;

/** Each method hurts a whole cluster, requires the service that should survive that, and takes the hurt away. */
record Faults(Rig rig, Random random) {
    void killLeader() {
        killAndRestart(leader());
    }

    void killController() {
        killAndRestart(controller());
    }

    void killAll() {
        // Frozen first, so that none of them sees another die.
        brokers().forEach(ServerProcess::freeze);
        brokers().forEach(ServerProcess::kill);
        brokers().forEach(ServerProcess::start);
    }

    /** It wakes as soon as it has been replaced, still believing that it leads. */
    void freezeLeader() {
        ServerProcess leader = rig.broker(leader());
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
        brokers().forEach(ServerProcess::freeze);
        Thread.sleep(Layout.SESSION.plusSeconds(1).toMillis());
        brokers().forEach(ServerProcess::thaw);
    }

    /** A leader loses its logs and its member's share of ZooKeeper, and is back before its session has ended. */
    void wipeDisk() throws IOException {
        int victim = leader();
        rig.broker(victim).kill();
        Utils.delete(rig.cluster().brokers().get(victim).data().getParent().toFile());
        rig.broker(victim).start();
    }

    /**
     * Two brokers leave one after the other. The third loses power, and with it records that it had acknowledged, and
     * is the first to return. Only the second holds everything.
     */
    void cutTailOfLastInSyncReplica() throws IOException {
        List<Integer> order = shuffledIds();
        int last = order.get(2);
        rig.broker(order.get(0)).stop();
        List<Integer> lengths = new ArrayList<>();
        for (int partition = 0; partition < Rig.PARTITIONS; partition++) {
            lengths.add(rig.replica(last, partition).bytes().length);
        }
        rig.awaitProgress();
        rig.await(
                "two replicas in sync",
                () -> rig.roles().partitionsSeenBy(last).stream()
                        .allMatch(partition -> partition.isrNodes().size() == 2));
        rig.broker(order.get(1)).stop();
        rig.await(
                "one replica in sync",
                () -> rig.roles().partitionsSeenBy(last).stream()
                        .allMatch(partition -> partition.isrNodes().equals(List.of(last))));
        rig.broker(last).kill();
        for (int partition = 0; partition < Rig.PARTITIONS; partition++) {
            rig.replica(last, partition).cutTailAfter(lengths.get(partition));
        }
        rig.broker(last).start();
        rig.broker(order.get(0)).start();
        // These two would be enough to accept writes, if the cluster trusted either.
        rig.await(
                "the two that lack records to be back",
                () -> rig.cluster().brokers().get(last).metadata().brokers().size() == 2);
        rig.broker(order.get(1)).start();
    }

    void stopZooKeeperPastTheSessions() {
        ServerProcess zooKeeper = rig.layout().externalZooKeeper().orElseThrow();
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

    /** As an operator would do it, going by the readiness check alone. */
    void rollingRestart() {
        for (int id : shuffledIds()) {
            rig.broker(id).stop();
            rig.awaitProgress();
            rig.broker(id).start();
            rig.await("broker " + id + " to be ready", () -> rig.roles().isReady(id));
        }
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

    private List<ServerProcess> brokers() {
        return shuffledIds().stream().map(rig::broker).toList();
    }

    private List<Integer> shuffledIds() {
        List<Integer> ids =
                new ArrayList<>(IntStream.range(0, Layout.BROKERS).boxed().toList());
        Collections.shuffle(ids, random);
        return ids;
    }
}
