package dev.klamm.api.admin;

import static dev.klamm.testing.Clients.TIMEOUT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.DescribeConfigsOptions;
import org.apache.kafka.clients.admin.LogDirDescription;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.TopicPartitionInfo;
import org.apache.kafka.common.config.ConfigResource;
import org.jspecify.annotations.Nullable;

/** Short forms of the admin client's calls. */
final class AdminShortcuts {
    static final ConfigResource ALL_BROKERS = new ConfigResource(ConfigResource.Type.BROKER, "");

    private AdminShortcuts() {}

    static ConfigResource topic(String name) {
        return new ConfigResource(ConfigResource.Type.TOPIC, name);
    }

    static ConfigResource broker(int id) {
        return new ConfigResource(ConfigResource.Type.BROKER, Integer.toString(id));
    }

    static KafkaFuture<Void> alter(
            Admin admin, ConfigResource resource, AlterConfigOp.OpType operation, String key, @Nullable String value) {
        return admin.incrementalAlterConfigs(
                        Map.of(resource, List.of(new AlterConfigOp(new ConfigEntry(key, value), operation))))
                .all();
    }

    static void set(Admin admin, ConfigResource resource, String key, Object value) {
        result(alter(admin, resource, AlterConfigOp.OpType.SET, key, value.toString()));
    }

    static void unset(Admin admin, ConfigResource resource, String key) {
        result(alter(admin, resource, AlterConfigOp.OpType.DELETE, key, null));
    }

    static ConfigEntry describe(Admin admin, ConfigResource resource, String key) {
        return result(admin.describeConfigs(List.of(resource), new DescribeConfigsOptions().includeSynonyms(true))
                        .all())
                .get(resource)
                .get(key);
    }

    static Map<String, LogDirDescription> logDirs(Admin admin, int brokerId) {
        return result(admin.describeLogDirs(List.of(brokerId)).allDescriptions())
                .get(brokerId);
    }

    static TopicPartitionInfo partition(Admin admin, TopicPartition partition) {
        return result(admin.describeTopics(List.of(partition.topic())).allTopicNames())
                .get(partition.topic())
                .partitions()
                .get(partition.partition());
    }

    static <T> T result(java.util.concurrent.Future<T> future) {
        try {
            return future.get(TIMEOUT.toSeconds(), TimeUnit.SECONDS);
        } catch (ExecutionException | InterruptedException | java.util.concurrent.TimeoutException e) {
            throw new AssertionError(e);
        }
    }

    static Throwable refusal(java.util.concurrent.Future<?> future) {
        return assertThat(future)
                .failsWithin(TIMEOUT)
                .withThrowableThat()
                .havingCause()
                .actual();
    }

    static void eventually(org.awaitility.core.ThrowingRunnable assertion) {
        await().atMost(TIMEOUT)
                .ignoreExceptions()
                .pollInterval(Duration.ofMillis(20))
                .untilAsserted(assertion);
    }
}
