package dev.klamm.log.dir;

import dev.klamm.log.files.EpochEnd;
import dev.klamm.log.producer.ProducerStateManager;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;

/**
 * What a broker's logs show of the metadata, for a restore of ZooKeeper.
 *
 * @param highestProducerId of the producers that any log remembers, or -1
 */
public record LogInventory(List<Entry> logs, long highestProducerId) {
    /** A client may send any producer id, but none that a controller gave out comes near this. */
    private static final long MAX_PRODUCER_ID = Long.MAX_VALUE / 2;

    /**
     * One replica's log.
     *
     * @param topicId {@link Uuid#ZERO_UUID} if it has none, or is damaged
     * @param leaderEpoch the latest in which it was written or has led; -1 if there is none, or it is damaged
     */
    public record Entry(String topic, int partition, Uuid topicId, int leaderEpoch, boolean damaged) {}

    /** The time of day at which a high watermark in the directory was last seen to move, by any release, or 0. */
    public static long checkpointedMs(Path logDir) {
        return logDir.resolve("replication-offset-checkpoint").toFile().lastModified();
    }

    /** For logs that are recovered, and that no replica uses yet. */
    public static LogInventory of(LogManager manager) {
        List<Entry> logs = new ArrayList<>();
        long highestProducerId = -1;
        for (StoredLog log : manager.logs()) {
            TopicPartition name = log.partition();
            int epoch = log.files().epochs().epochAt(Long.MAX_VALUE);
            logs.add(new Entry(name.topic(), name.partition(), log.topicId(), epoch, false));
            for (ProducerStateManager.ProducerEntry producer : log.producers().all()) {
                if (producer.id() < MAX_PRODUCER_ID) {
                    highestProducerId = Math.max(highestProducerId, producer.id());
                }
            }
        }
        for (TopicPartition name : manager.damaged().keySet()) {
            logs.add(new Entry(name.topic(), name.partition(), Uuid.ZERO_UUID, EpochEnd.NO_EPOCH, true));
        }
        return new LogInventory(logs, highestProducerId);
    }
}
