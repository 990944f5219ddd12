package dev.klamm.zookeeper.znode;

import dev.klamm.metadata.BrokerIdentity;
import dev.klamm.metadata.PartitionInfo;
import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import java.util.List;
import java.util.function.UnaryOperator;

/**
 * A partition's leader and in-sync replicas. The node's version is the partition epoch. Kafka ignores the fields from
 * {@code eligible} on, and drops them when it rewrites the node.
 *
 * @param leaderRecovering whether the leader was elected uncleanly and has not yet reported that it has recovered
 * @param eligible the eligible leader replicas (ELR): they left the ISR while the high watermark stood still, and so
 *     hold every committed record
 * @param lastKnown replicas that were in the ISR or ELR until their broker was marked untrusted; their logs are
 *     compared if no trusted replica is left
 * @param restarted ISR or ELR members whose broker has restarted after a crash. They lead only after their logs are
 *     compared, since an older copy of a disk looks just like the disk after a crash.
 * @param eligibleMinIsr the minimum ISR sent to the leader of this epoch; below it, replicas leave the ISR for the ELR
 * @param leaderBrokerEpoch the broker epoch of the leader when it was given this leader epoch, or -1
 * @param uncleanEpoch the latest leader epoch whose leader was not known to have every committed record, or 0
 */
public record PartitionStateZnode(
        int controllerEpoch,
        int leader,
        int leaderEpoch,
        List<Integer> isr,
        boolean leaderRecovering,
        List<Integer> eligible,
        List<Integer> lastKnown,
        List<Integer> restarted,
        int eligibleMinIsr,
        long leaderBrokerEpoch,
        int uncleanEpoch) {
    /** In place of the unclean epoch, until a restored partition has a leader: every record predates that leader. */
    private static final int NOT_LED_SINCE_RESTORE = Integer.MAX_VALUE;

    /** A state with no leader and no trusted replica, so that the logs are compared, and one of the favoured leads. */
    public static PartitionStateZnode restored(int controllerEpoch, int leaderEpoch, List<Integer> favoured) {
        return new PartitionStateZnode(
                controllerEpoch,
                PartitionInfo.NO_LEADER,
                leaderEpoch,
                List.of(),
                false,
                List.of(),
                favoured,
                List.of(),
                1,
                BrokerIdentity.NO_EPOCH,
                NOT_LED_SINCE_RESTORE);
    }

    public static PartitionStateZnode parse(byte[] data) {
        return ZnodeJson.parse(
                data,
                "a partition's state",
                json -> new PartitionStateZnode(
                        json.getInteger("controller_epoch"),
                        json.getInteger("leader"),
                        json.getInteger("leader_epoch"),
                        ZnodeJson.ints(json.getJsonArray("isr")),
                        json.getInteger("leader_recovery_state", 0) != 0,
                        ZnodeJson.intsOrNone(json, "klamm_eligible"),
                        ZnodeJson.intsOrNone(json, "klamm_last_known"),
                        ZnodeJson.intsOrNone(json, "klamm_restarted"),
                        json.getInteger("klamm_eligible_min_isr", 1),
                        json.getLong("klamm_leader_broker_epoch", -1L),
                        json.getInteger("klamm_unclean_epoch", 0)));
    }

    public byte[] toBytes() {
        JsonObject json = ZnodeJson.ofVersion(1)
                .put("controller_epoch", controllerEpoch)
                .put("leader", leader)
                .put("leader_epoch", leaderEpoch)
                .put("isr", new JsonArray(isr));
        if (leaderRecovering) {
            json.put("leader_recovery_state", 1);
        }
        if (!eligible.isEmpty()) {
            json.put("klamm_eligible", new JsonArray(eligible));
        }
        if (eligibleMinIsr > 1) {
            json.put("klamm_eligible_min_isr", eligibleMinIsr);
        }
        if (!lastKnown.isEmpty()) {
            json.put("klamm_last_known", new JsonArray(lastKnown));
        }
        if (!restarted.isEmpty()) {
            json.put("klamm_restarted", new JsonArray(restarted));
        }
        if (uncleanEpoch > 0) {
            json.put("klamm_unclean_epoch", uncleanEpoch);
        }
        if (leaderBrokerEpoch >= 0) {
            json.put("klamm_leader_broker_epoch", leaderBrokerEpoch);
        }
        return ZnodeJson.bytes(json);
    }

    /** Whether the broker's log may be needed to choose a leader. */
    public boolean countsOn(int broker) {
        return isr.contains(broker) || eligible.contains(broker) || lastKnown.contains(broker);
    }

    /** Whether the partition still waits for its first leader after a restore of ZooKeeper. */
    public boolean isRestored() {
        return uncleanEpoch == NOT_LED_SINCE_RESTORE;
    }

    public PartitionStateZnode writtenBy(int newControllerEpoch) {
        return copy(newControllerEpoch, leaderEpoch, ids -> ids);
    }

    public PartitionStateZnode inNextLeaderEpoch() {
        return copy(controllerEpoch, leaderEpoch + 1, ids -> ids);
    }

    /** A copy whose replica lists hold only these brokers. */
    public PartitionStateZnode amongOnly(List<Integer> brokers) {
        return copy(
                controllerEpoch,
                leaderEpoch,
                ids -> ids.stream().filter(brokers::contains).toList());
    }

    private PartitionStateZnode copy(int newControllerEpoch, int newLeaderEpoch, UnaryOperator<List<Integer>> kept) {
        return new PartitionStateZnode(
                newControllerEpoch,
                leader,
                newLeaderEpoch,
                kept.apply(isr),
                leaderRecovering,
                kept.apply(eligible),
                kept.apply(lastKnown),
                kept.apply(restarted),
                eligibleMinIsr,
                leaderBrokerEpoch,
                uncleanEpoch);
    }
}
