package dev.klamm.share.deadletter;

import dev.klamm.config.TopicSettings;
import dev.klamm.loop.UnexpectedErrors;
import dev.klamm.metrics.TopicTraffic;
import dev.klamm.partition.AppendRequest;
import dev.klamm.partition.Partitions;
import dev.klamm.protocol.Apis;
import dev.klamm.protocol.WriteDeadLetters;
import dev.klamm.record.Batches;
import dev.klamm.record.RecordErrors;
import io.vertx.core.Future;
import java.nio.ByteBuffer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.InvalidTopicException;
import org.apache.kafka.common.protocol.Errors;

/** Appends to the dead-letter topics that this broker leads. Any loop may call it. */
public record DeadLetterAppender(Partitions partitions, TopicTraffic traffic) {
    /** How long a batch waits for its replicas. */
    public static final long COMMIT_TIMEOUT_MS = 5_000;

    /** The batch is checked as a producer's is, so the topic's own rules hold for it too. */
    public Future<WriteDeadLetters.Response> append(WriteDeadLetters.Request request) {
        var partition = new TopicPartition(request.topic(), request.partition());
        ByteBuffer batch = ByteBuffer.wrap(request.batch());
        return partitions
                .withReplica(partition, replica -> {
                    replica.requireLeadership(AppendRequest.ANY_EPOCH);
                    DeadLetterTopics.requireOrdinary(request.topic());
                    if (!replica.log().config().takesDeadLetters()) {
                        throw new InvalidTopicException(
                                "Set " + TopicSettings.ERRORS_DEADLETTERQUEUE_GROUP_ENABLE.key() + "=true on it.");
                    }
                    return Future.succeededFuture(replica.log().topicId());
                })
                .compose(topicId -> {
                    var source = new AppendRequest.Client(Apis.PRODUCE.latestVersion(), topicId, null, request);
                    return partitions.append(
                            new AppendRequest(partition, batch, AppendRequest.Acks.ALL, COMMIT_TIMEOUT_MS, source),
                            () -> {});
                })
                .map(appended -> {
                    traffic.onAppended(request.topic(), Batches.recordCount(batch), request.batch().length);
                    return new WriteDeadLetters.Response(Errors.NONE.code(), null);
                })
                .otherwise(DeadLetterAppender::refusal);
    }

    private static WriteDeadLetters.Response refusal(Throwable cause) {
        UnexpectedErrors.stopBrokerUnlessClientCaused(cause);
        String message = cause instanceof RecordErrors records
                        && !records.faults().isEmpty()
                ? records.faults().get(0).message() + " Change the topic's settings so that it takes any record."
                : cause.getMessage();
        return new WriteDeadLetters.Response(Errors.forException(cause).code(), message);
    }
}
