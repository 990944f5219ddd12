package dev.klamm.share.deadletter;

import dev.klamm.config.BrokerConfig;
import dev.klamm.config.LiveConfig;
import dev.klamm.config.SchemasTopic;
import dev.klamm.config.Settings;
import dev.klamm.config.TopicSettings;
import dev.klamm.loop.Loop;
import dev.klamm.metadata.MetadataCache;
import dev.klamm.metadata.PartitionInfo;
import dev.klamm.metadata.TopicInfo;
import dev.klamm.peer.InterBrokerCalls;
import dev.klamm.protocol.Apis;
import dev.klamm.protocol.WriteDeadLetters;
import io.vertx.core.Future;
import java.util.Map;
import java.util.function.BiFunction;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.InvalidTopicException;
import org.apache.kafka.common.protocol.Errors;

/**
 * Finds the dead-letter topics, or creates them, and sends batches to their leaders. Confined to one loop.
 *
 * @param create creates a topic with these settings, and completes once it has leaders
 */
public record DeadLetterTopics(
        LiveConfig config,
        int brokerId,
        MetadataCache metadata,
        DeadLetterAppender local,
        InterBrokerCalls brokers,
        BiFunction<String, Map<String, String>, Future<?>> create) {
    /** Whoever may alter a group's settings chooses the name, and must not get to write to the brokers' own topics. */
    static void requireOrdinary(String topic) {
        if (topic.startsWith("__") || topic.equals(SchemasTopic.NAME)) {
            throw new InvalidTopicException("Its name is reserved. Give the group another topic.");
        }
    }

    /** As in Kafka, the source's partition chooses the topic's, so a partition's letters stay together. */
    Future<TopicPartition> partitionFor(String topic, int sourcePartition) {
        return Loop.attempt(() -> createIfMissing(topic)).map(exists -> {
            TopicInfo info = metadata.image().topic(topic);
            if (info == null) {
                throw new InvalidTopicException("It is being created or deleted.");
            }
            return new TopicPartition(topic, sourcePartition % info.partitions().size());
        });
    }

    /** Completes once the batch is committed, or fails with Kafka's exception for the leader's refusal. */
    Future<Void> append(TopicPartition partition, byte[] batch) {
        PartitionInfo info = metadata.image().partition(partition.topic(), partition.partition());
        if (info == null || info.leader() == PartitionInfo.NO_LEADER) {
            return Future.failedFuture(
                    "Its partition " + partition.partition() + " has no leader. Bring its replicas back.");
        }
        var request = new WriteDeadLetters.Request(partition.topic(), partition.partition(), batch);
        Future<WriteDeadLetters.Response> sent = info.leader() == brokerId
                ? local.append(request)
                : brokers.send(info.leader(), Apis.WRITE_DEAD_LETTERS, request)
                        .recover(cause -> Future.failedFuture(new KafkaException(
                                "Its leader, broker " + info.leader()
                                        + ", did not answer. It may be down, or of a release without share groups: "
                                        + cause,
                                cause)));
        return sent.compose(response -> response.errorCode() == Errors.NONE.code()
                ? Future.succeededFuture()
                : Future.failedFuture(Errors.forCode(response.errorCode()).exception(response.errorMessage())));
    }

    private Future<?> createIfMissing(String topic) {
        requireOrdinary(topic);
        BrokerConfig current = config.current();
        String prefix = current.get(Settings.ERRORS_DEADLETTERQUEUE_TOPIC_NAME_PREFIX);
        if (!topic.startsWith(prefix)) {
            throw new InvalidTopicException(
                    "Its name must begin with '" + prefix + "'. Give the group another topic, or change "
                            + Settings.ERRORS_DEADLETTERQUEUE_TOPIC_NAME_PREFIX.key() + ".");
        }
        String enable = TopicSettings.ERRORS_DEADLETTERQUEUE_GROUP_ENABLE.key();
        if (metadata.image().topic(topic) != null) {
            return Future.succeededFuture();
        } else if (!current.get(Settings.ERRORS_DEADLETTERQUEUE_AUTO_CREATE_TOPICS_ENABLE)) {
            throw new InvalidTopicException("It does not exist. Create it with " + enable + "=true, or turn on "
                    + Settings.ERRORS_DEADLETTERQUEUE_AUTO_CREATE_TOPICS_ENABLE.key() + ".");
        }
        return create.apply(topic, Map.of(enable, "true"));
    }
}
