package dev.klamm.partition;

import dev.klamm.config.TopicConfig;
import dev.klamm.log.Log;
import dev.klamm.log.dir.LogMove;
import io.vertx.core.Future;
import java.util.Collection;
import java.util.function.Consumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;

/** Where one shard's logs come from. Calls are made, and complete, on the shard's loop. */
public interface LogSource {
    /** The shard's logs that were on disk at start-up. Called once. */
    Collection<Log> existing();

    /** Fails where the partition's files exist but cannot be used. */
    Future<Log> create(TopicPartition partition, Uuid topicId, TopicConfig config);

    /** Gives an inherited log its topic's id. */
    Future<Void> adopt(Log log, Uuid topicId);

    Future<Void> delete(Log log);

    /** Frees the log's name, and keeps its files for an operator to judge. */
    Future<Void> setAside(Log log);

    /** Exclusive. Has the caller switch to the copy as soon as that is whole, and then deletes the original. */
    Future<Void> finishMove(Log log, LogMove move, Consumer<Log> switchTo);

    /** Whether a log that is not among those that exist may lie in a directory that could not be read. */
    boolean mayHideLogs();

    /** The shard's partitions whose files were too damaged to open. */
    Collection<TopicPartition> unopened();

    /**
     * Deletes such files if they belong to this deleted topic, and otherwise sets them aside.
     *
     * @param deletedTopicId {@link Uuid#ZERO_UUID} if no topic is known to be deleted
     */
    Future<Void> removeUnopened(TopicPartition partition, Uuid deletedTopicId);

    boolean isOffline(Log log);

    /** Whether the partition's log, or the one that would be made for it, needs a directory that has stalled. */
    boolean isStalled(TopicPartition partition);

    /** Memory may no longer match the log's files, so the next start must recover it as after a crash. */
    void requireRecovery(Log log);

    /** Takes the log's directory offline. */
    void onFailure(Log log, Throwable cause);
}
