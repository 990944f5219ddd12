package dev.klamm.restore;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;

import dev.klamm.backup.CopyFiles;
import dev.klamm.backup.CopyStamp;
import dev.klamm.backup.MetadataCopy;
import dev.klamm.config.BrokerConfig;
import dev.klamm.config.TopicConfig;
import dev.klamm.config.TopicConfigValidator;
import dev.klamm.log.dir.LogInventory;
import dev.klamm.log.dir.MetadataCounterFiles.Bounds;
import dev.klamm.metadata.InternalTopic;
import dev.klamm.metadata.PartitionInfo;
import dev.klamm.ops.plan.ReassignmentPlan;
import dev.klamm.zookeeper.znode.ConfigZnode;
import dev.klamm.zookeeper.znode.CounterZnode;
import dev.klamm.zookeeper.znode.PartitionStateZnode;
import dev.klamm.zookeeper.znode.PlanPartZnode;
import dev.klamm.zookeeper.znode.ProducerIdBlockZnode;
import dev.klamm.zookeeper.znode.TopicZnode;
import dev.klamm.zookeeper.znode.TopicZnode.Replicas;
import dev.klamm.zookeeper.znode.ZnodePaths;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.junit.jupiter.api.Test;

/** A copy that was taken when each broker's counter stood at 100, and the disks of the brokers 1 to 4. */
class MetadataMergeTest {
    private static final Uuid ID = Uuid.randomUuid();
    private static final Uuid OTHER_ID = Uuid.randomUuid();
    private static final long COPIED_MS = 1_000_000;
    private static final CopyStamp STAMP = stampAt(100);
    private static final Map<String, String> ONE_DAY = Map.of("retention.ms", "86400000");

    private final SortedMap<String, byte[]> copied = new TreeMap<>(Map.of(ZnodePaths.FINALIZED, new byte[0]));
    private final List<TopicMerge.Held> logs = new ArrayList<>();
    private final Map<Uuid, Map<Integer, byte[]>> remoteHeads = new HashMap<>();

    /** By the id of each broker that reports. */
    private final Map<Integer, Long> counters = new TreeMap<>(Map.of(1, 101L, 2, 101L, 3, 101L, 4, 101L));

    /** Those of the brokers that have anything other than the one copy. */
    private final Map<Integer, List<CopySource>> copies = new HashMap<>();

    private String copyFile = CopyFiles.CURRENT;
    private long changedMs = COPIED_MS + 2000;
    private long unkeptUntilMs;
    private boolean trustsRetention;
    private long highestProducerId = -1;

    @Test
    void aCurrentCopyIsRestoredAsItIsWithNoLeaderAndHigherEpochs() {
        copyTopic(Replicas.of(List.of(3, 1, 2)));
        copied.put("/kafka-acl/Topic/t", new byte[] {1});
        hold(0, ID, 4, 1, 2, 3);

        MetadataMerge.Result merged = merge();

        assertThat(replicas(0)).isEqualTo(Replicas.of(List.of(3, 1, 2)));
        assertThat(settings("t")).isEqualTo(ONE_DAY);
        assertThat(merged.znodes().get("/kafka-acl/Topic/t")).containsExactly(1);
        assertThat(state(0).leader()).isEqualTo(PartitionInfo.NO_LEADER);
        assertThat(state(0).isr()).isEmpty();
        assertThat(state(0).leaderEpoch()).isGreaterThan(STAMP.leaderEpoch());
        assertThat(merged.controllerEpoch()).isGreaterThan(STAMP.controllerEpoch());
        assertThat(CounterZnode.parse(merged.znodes().get(ZnodePaths.counter(2)))
                        .value())
                .isGreaterThan(101);
    }

    @Test
    void theDisksWinWithHigherEpochsAndProducerIds() {
        copyTopic(Replicas.of(List.of(1)));
        copied.put(ZnodePaths.PRODUCER_ID_BLOCK, new ProducerIdBlockZnode(1, 0, 999).toBytes());
        hold(0, ID, 5_000_000, 1);
        highestProducerId = 7_000_000_000L;

        assertThat(state(0).leaderEpoch()).isGreaterThan(5_000_000);
        assertThat(ProducerIdBlockZnode.parse(merge().znodes().get(ZnodePaths.PRODUCER_ID_BLOCK))
                        .orElseThrow()
                        .lastId())
                .isGreaterThan(highestProducerId);
    }

    @Test
    void onlyLogsOfTheLatestEpochAndDamagedOnesAreFavoured() {
        copyTopic(Replicas.of(List.of(1, 2, 3)));
        hold(0, ID, 4, 1);
        hold(0, ID, 6, 2);
        logs.add(new TopicMerge.Held(3, new LogInventory.Entry("t", 0, Uuid.ZERO_UUID, -1, true)));

        assertThat(state(0).lastKnown()).containsExactly(2, 3);
    }

    @Test
    void aLaterMovePutsTheNewReplicaInThePlaceOfTheOld() {
        copyTopic(Replicas.of(List.of(1, 2, 3)));
        hold(0, ID, 4, 1, 3, 4);

        assertThat(replicas(0)).isEqualTo(Replicas.of(List.of(1, 4, 3)));
    }

    @Test
    void aMoveGoesOnOnlyWhileAllItsReplicasHaveLogs() {
        var moving = new Replicas(List.of(2, 1), List.of(2), List.of(1));
        copyTopic(moving, moving);
        hold(0, ID, 4, 1, 2);
        hold(1, ID, 4, 2);

        assertThat(replicas(0)).isEqualTo(moving);
        assertThat(replicas(1)).isEqualTo(Replicas.of(List.of(2)));
    }

    @Test
    void aBrokerWithEmptyDisksKeepsItsReplicasAndIsNotFavoured() {
        copyTopic(Replicas.of(List.of(1, 2)), Replicas.of(List.of(1)));
        counters.put(1, 0L);
        hold(0, ID, 4, 2);

        assertThat(replicas(0).all()).containsExactly(1, 2);
        assertThat(state(0).lastKnown()).containsExactly(2);
        assertThat(state(1).lastKnown()).containsExactly(1);
    }

    @Test
    void aBrokerThatIsGoneKeepsOnlyWhatNoOtherHas() {
        copyTopic(Replicas.of(List.of(3, 1, 2)), Replicas.of(List.of(3)));
        counters.remove(3);
        hold(0, ID, 4, 1, 2);

        assertThat(replicas(0).all()).containsExactly(1, 2);
        assertThat(replicas(1).all()).containsExactly(3);
        assertThat(topic().growing()).containsExactly(0);
    }

    @Test
    void addedPartitionsAreFoundEvenAroundOneWhoseLogsAreLost() {
        copyTopic(Replicas.of(List.of(1)));
        hold(0, ID, 4, 1);
        hold(2, ID, 0, 3);

        assertThat(topic().partitions()).containsOnlyKeys(0, 1, 2);
        assertThat(replicas(2).all()).containsExactly(3);
        assertThat(settings("t")).isEqualTo(ONE_DAY);
    }

    @Test
    void aLaterTopicKeepsEverythingUnlessItIsInternal() {
        hold(0, ID, 0, 1, 2);
        hold(1, ID, 0, 1, 2);
        logs.add(new TopicMerge.Held(1, new LogInventory.Entry(InternalTopic.CONSUMER_OFFSETS, 0, OTHER_ID, 0, false)));

        assertThat(topic().id()).isEqualTo(ID);
        assertThat(replicas(0).all().get(0)).isNotEqualTo(replicas(1).all().get(0));
        assertKeepsEverything();
        assertThat(merge().unknown()).containsExactly("t");
        assertThat(settings(InternalTopic.CONSUMER_OFFSETS)).contains(entry("cleanup.policy", "compact"));
    }

    @Test
    void aRecreatedTopicInheritsNeitherSettingsNorPartitions() {
        copyTopic(Replicas.of(List.of(1)), Replicas.of(List.of(1)));
        hold(0, OTHER_ID, 0, 2);

        assertThat(topic().id()).isEqualTo(OTHER_ID);
        assertThat(topic().partitions()).containsOnly(entry(0, Replicas.of(List.of(2))));
        assertKeepsEverything();
    }

    @Test
    void aLogOfAnEarlierTopicOnABrokerThatWasDownDoesNotTakeTheName() {
        copyTopic(Replicas.of(List.of(1)));
        counters.put(2, 100L);
        counters.put(3, 100L);
        hold(0, ID, 0, 1);
        hold(0, OTHER_ID, 9, 2, 3);

        assertThat(topic().id()).isEqualTo(ID);
        assertThat(replicas(0).all()).containsExactly(1);
    }

    @Test
    void aTopicWithNoLogCountsAsDeletedOnlyIfItsBrokersHaveLaterDisks() {
        copyTopic(Replicas.of(List.of(1, 2)));
        assertThat(merge().deleted()).containsExactly("t");
        assertThat(merge().znodes()).doesNotContainKeys(ZnodePaths.topic("t"), ZnodePaths.topicConfig("t"));

        counters.put(2, 0L);
        assertThat(replicas(0).all()).containsExactly(1, 2);
    }

    @Test
    void aPendingDeletionIsNeitherUndoneNorAppliedToALaterTopic() {
        copyTopic(Replicas.of(List.of(1)));
        copied.put(ZnodePaths.deleteTopic("t"), new byte[0]);
        hold(0, ID, 4, 1);
        assertThat(merge().znodes()).doesNotContainKeys(ZnodePaths.topic("t"), ZnodePaths.deleteTopic("t"));

        hold(0, OTHER_ID, 0, 2);
        assertThat(topic().id()).isEqualTo(OTHER_ID);
        assertThat(merge().znodes()).doesNotContainKey(ZnodePaths.deleteTopic("t"));
    }

    @Test
    void theRetentionOfABackupAppliesOnlyIfTheOperatorTrustsIt() {
        copyTopic(Replicas.of(List.of(1)));
        hold(0, ID, 4, 1);
        copyFile = CopyFiles.BACKUP;
        assertThat(settings("t")).containsOnly(entry("retention.ms", "-1"), entry("retention.bytes", "-1"));
        assertThat(merge().withoutRetention()).containsOnly(entry("t", ONE_DAY));

        trustsRetention = true;
        assertThat(settings("t")).isEqualTo(ONE_DAY);
    }

    @Test
    void aCompactedTopicOfABackupKeepsItsPolicyButIsNotCompacted() {
        copyTopic(Replicas.of(List.of(1)));
        copied.put(
                ZnodePaths.topicConfig("t"),
                new ConfigZnode(Map.of("cleanup.policy", "compact", "max.compaction.lag.ms", "1000")).toBytes());
        hold(0, ID, 4, 1);
        copyFile = CopyFiles.BACKUP;

        TopicConfigValidator.check(settings("t"));
        TopicConfig restored = TopicConfig.of(BrokerConfig.of(Map.of()), settings("t"));
        assertThat(restored.compacts()).isTrue();
        assertThat(restored.minCompactionLagMs()).isEqualTo(Long.MAX_VALUE);
    }

    @Test
    void whatZooKeeperItselfHeldIsOutdatedByAnyLaterChange() {
        copyFile = CopyFiles.replaced(Path.of("data"), STAMP).toString();
        assertThat(isOutdated()).isTrue();
        counters.replaceAll((id, value) -> 100L);
        assertThat(isOutdated()).isFalse();
    }

    @Test
    void aCopyIsOutdatedWhereKafkaMayHaveRunSince() {
        assertThat(isOutdated()).isFalse();
        copied.remove(ZnodePaths.FINALIZED);
        assertThat(isOutdated()).isTrue();
    }

    @Test
    void aBrokersCopyIsOutdatedOnceTheDisksSawChangesAMinuteLater() {
        changedMs = COPIED_MS + 60_000;
        assertThat(isOutdated()).isFalse();
        changedMs++;
        assertThat(isOutdated()).isTrue();
        counters.replaceAll((id, value) -> 100L);
        assertThat(isOutdated()).isFalse();
    }

    @Test
    void aTopicWithRemoteRecordsIsTieredAndNeverTakenForDeleted() {
        copyTopic(Replicas.of(List.of(1)));
        remoteHeads.put(ID, Map.of(1, new byte[] {7}));

        assertThat(topic().partitions()).containsOnlyKeys(0, 1);
        assertThat(merge().znodes().get(ZnodePaths.TIER + "/" + ID + "/1")).containsExactly(7);
        assertThat(settings("t")).contains(entry("remote.storage.enable", "true"));
        assertKeepsEverything();
    }

    @Test
    void theBrokerWithTheNewestCopyRebuildsOnceAllThatItKnowsHaveReported() {
        SortedMap<Integer, DiskReport> reports = new TreeMap<>();
        reports.put(1, report(1, List.of(), List.of(), List.of()));
        assertThat(new Participants(reports).reasonToWait()).get().asString().contains("a broker that has a copy");

        reports.put(2, report(2, List.of(source(CopyFiles.CURRENT, stampAt(90))), List.of(2, 3), List.of()));
        reports.put(3, report(3, List.of(source(CopyFiles.BACKUP, STAMP)), List.of(1, 2, 3, 4), List.of()));
        assertThat(new Participants(reports).rebuilder().brokerId()).isEqualTo(3);
        assertThat(new Participants(reports).reasonToWait()).get().asString().contains("the brokers [4]");

        reports.put(1, report(1, List.of(), List.of(), List.of(1, 2, 3)));
        assertThat(new Participants(reports).reasonToWait()).isEmpty();
    }

    @Test
    void theRebuildWaitsForEveryBrokerThatAnyReportKnows() {
        SortedMap<Integer, DiskReport> reports = new TreeMap<>();
        reports.put(1, report(1, List.of(source(CopyFiles.CURRENT, STAMP)), List.of(1), List.of()));
        reports.put(2, report(2, List.of(), List.of(1, 2, 3), List.of()));

        assertThat(new Participants(reports).reasonToWait()).get().asString().contains("the brokers [3]");
    }

    @Test
    void aCopyOfAnOlderZooKeeperThatOneBrokerRanOnLosesAndTheWinnerIsOutdated() {
        copyTopic(Replicas.of(List.of(1)));
        hold(0, ID, 4, 1);
        copies.put(3, List.of(source(CopyFiles.CURRENT, stampOf(90, 90, 500, 90))));

        assertThat(participants().newestCopy().orElseThrow().stamp()).isEqualTo(STAMP);
        assertThat(participants().rebuilder().brokerId()).isOne();
        assertThat(settings("t")).contains(entry("retention.ms", "-1"));

        copies.put(3, List.of(source(CopyFiles.CURRENT, stampOf(90, 90, 100, 90))));
        assertThat(settings("t")).isEqualTo(ONE_DAY);
    }

    @Test
    void whatAnOlderZooKeeperHoldsDoesNotHideABrokersOwnCopyHoweverLongItWasUsed() {
        CopySource own = source(CopyFiles.CURRENT, STAMP);
        CopySource forked = source(CopyFiles.REPLACED + 770, stampOf(90, 90, 500, 90));
        CopySource older = source(CopyFiles.BACKUP, stampAt(95));

        assertThat(CopySource.latestOf("c", List.of(forked, older, own))).containsExactly(own, forked);
    }

    @Test
    void aCopyIsOutdatedIfAReleaseThatKeepsNoneRanAfterIt() {
        counters.replaceAll((id, value) -> 100L);
        unkeptUntilMs = COPIED_MS;
        assertThat(isOutdated()).isFalse();
        unkeptUntilMs += 3_600_000;
        assertThat(isOutdated()).isTrue();
    }

    @Test
    void aCopyIsOutdatedIfOneOfItsBrokersIsEmptyOrMissing() {
        copies.put(3, List.of());
        assertThat(isOutdated()).as("with a counter that shows what it saw").isFalse();
        counters.put(3, 0L);
        assertThat(isOutdated()).isTrue();
        counters.remove(3);
        assertThat(isOutdated()).isTrue();
    }

    @Test
    void aRecreatedTopicWinsOverAnOutdatedCopysTopicThatHasNoLog() {
        copyTopic(Replicas.of(List.of(1)));
        counters.put(1, 100L);
        counters.put(2, 0L);
        hold(0, OTHER_ID, 0, 2);
        assertThat(topic().id()).as("by a current copy").isEqualTo(ID);

        copyFile = CopyFiles.BACKUP;
        assertThat(topic().id()).isEqualTo(OTHER_ID);

        hold(0, Uuid.ZERO_UUID, -1, 1);
        assertThat(topic().id()).as("while a log with no id may be its own").isEqualTo(ID);

        logs.removeIf(held -> held.brokerId() == 1);
        counters.remove(1);
        assertThat(topic().id()).as("while a missing broker may have its log").isEqualTo(ID);
    }

    @Test
    void onlyACurrentCopysPlanBeginsMoreMoves() {
        var move = new ReassignmentPlan.Move(new TopicPartition("t", 0), List.of(1, 2, 3), List.of(1), 0);
        PlanPartZnode part =
                PlanPartZnode.split(List.of(move), false, List.of()).get(0);
        String path = ZnodePaths.PLAN_PARTS + "/000000";
        copied.put(path, part.toBytes());
        copied.put(ZnodePaths.PLAN_PARTS + "/000001", new byte[] {'{'});
        assertThat(PlanPartZnode.parse(merge().znodes().get(path))).isEqualTo(part);

        copyFile = CopyFiles.BACKUP;
        PlanPartZnode restored = PlanPartZnode.parse(merge().znodes().get(path));
        assertThat(restored.waiting()).isEmpty();
        assertThat(restored.moves()).containsExactly(move);
    }

    private void copyTopic(Replicas... partitions) {
        SortedMap<Integer, Replicas> byIndex = new TreeMap<>();
        Stream.of(partitions).forEach(replicas -> byIndex.put(byIndex.size(), replicas));
        copied.put(ZnodePaths.topic("t"), new TopicZnode(ID, byIndex).toBytes());
        copied.put(ZnodePaths.topicConfig("t"), new ConfigZnode(ONE_DAY).toBytes());
    }

    private void hold(int partition, Uuid topicId, int leaderEpoch, int... brokers) {
        for (int broker : brokers) {
            logs.add(new TopicMerge.Held(broker, new LogInventory.Entry("t", partition, topicId, leaderEpoch, false)));
        }
    }

    private Participants participants() {
        SortedMap<Integer, DiskReport> reports = new TreeMap<>();
        counters.keySet()
                .forEach(id -> reports.put(
                        id,
                        report(id, copies.getOrDefault(id, List.of(source(copyFile, STAMP))), List.of(), List.of())));
        return new Participants(reports);
    }

    private DiskReport report(int id, List<CopySource> copies, List<Integer> known, List<Integer> named) {
        var activity = new DiskActivity(new Bounds(counters.get(id), counters.get(id)), changedMs, unkeptUntilMs);
        return new DiskReport(id, "c", named, trustsRetention, activity, highestProducerId, copies, known, 0);
    }

    private static CopySource source(String file, CopyStamp stamp) {
        return CopySource.of(Path.of(file), stamp);
    }

    private MetadataMerge.Result merge() {
        return MetadataMerge.of(
                BrokerConfig.of(Map.of()),
                participants(),
                Optional.of(new MetadataCopy(STAMP, copied)),
                logs,
                remoteHeads);
    }

    private boolean isOutdated() {
        return participants().isOutdated(new MetadataCopy(STAMP, copied));
    }

    private TopicZnode topic() {
        return TopicZnode.parse(merge().znodes().get(ZnodePaths.topic("t")));
    }

    private Replicas replicas(int partition) {
        return topic().partitions().get(partition);
    }

    private PartitionStateZnode state(int partition) {
        return PartitionStateZnode.parse(merge().znodes().get(ZnodePaths.partitionState("t", partition)));
    }

    private Map<String, String> settings(String topic) {
        return ConfigZnode.parse(merge().znodes().get(ZnodePaths.topicConfig(topic)))
                .config();
    }

    private void assertKeepsEverything() {
        assertThat(settings("t"))
                .contains(
                        entry("cleanup.policy", "delete"), entry("retention.ms", "-1"), entry("retention.bytes", "-1"));
    }

    private static CopyStamp stampAt(long counter) {
        return stampOf(counter, counter, counter, counter);
    }

    private static CopyStamp stampOf(long... values) {
        List<CopyStamp.BrokerCounter> counters = IntStream.rangeClosed(1, 4)
                .mapToObj(id -> new CopyStamp.BrokerCounter(id, values[id - 1]))
                .toList();
        return new CopyStamp("c", COPIED_MS, 12, 30, List.of(1, 2, 3, 4), counters);
    }
}
