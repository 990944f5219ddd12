package dev.klamm.partition;

import dev.klamm.config.TopicConfig;
import dev.klamm.log.Log;
import dev.klamm.log.dir.LogMove;
import io.vertx.core.Future;
import java.util.Collection;
import java.util.function.Consumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;

/** Where one replica manager's logs come from. Calls are made, and complete, on that manager's loop. */
public interface LogSource {
    /** The manager's logs that were on disk at start-up. Called once. */
    Collection<Log> existing();

    /** Fails where the partition's files exist but cannot be used. */
    Future<Log> create(TopicPartition partition, Uuid topicId, TopicConfig config);

    /** Stores the topic id in a log that has none yet. */
    Future<Void> assignTopicId(Log log, Uuid topicId);

    Future<Void> delete(Log log);

    /** Renames the log's directory, so that the name is free and an operator can inspect the files. */
    Future<Void> setAside(Log log);

    /** Passes the completed copy to {@code switchTo}, then deletes the original. Needs the log exclusively. */
    Future<Void> finishMove(Log log, LogMove move, Consumer<Log> switchTo);

    /** Whether a log directory could not be read, and so may hold logs that {@link #existing} does not list. */
    boolean mayHideLogs();

    /** The manager's partitions whose files were too damaged to open. */
    Collection<TopicPartition> unopened();

    /** Whether the partition is unopened, and only a new copy would help. */
    boolean isCorrupt(TopicPartition partition);

    /**
     * Deletes an unopened partition's files if they belong to the deleted topic, and otherwise sets them aside.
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
