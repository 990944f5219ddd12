package dev.klamm.protocol.codec;

import java.util.List;
import org.apache.kafka.common.message.DescribeConfigsResponseData.DescribeConfigsResourceResult;
import org.jspecify.annotations.Nullable;

/** Layouts of the topic, config and ACL request versions that kafka-clients dropped. See {@link ProjectedCodec}. */
@SuppressWarnings("SameNameButDifferent") // Each message has a Topic of its own.
final class OldAdminLayouts {
    private OldAdminLayouts() {}

    record CreateTopics(
            List<Topic> topics,
            int timeoutMs,
            @Field(since = 1) boolean validateOnly) {
        record Topic(
                String name,
                int numPartitions,
                short replicationFactor,
                List<Assignment> assignments,
                List<Config> configs) {}

        record Assignment(int partitionIndex, List<Integer> brokerIds) {}

        record Config(String name, @Nullable String value) {}
    }

    record CreatedTopics(List<Topic> topics) {
        record Topic(
                String name,
                short errorCode,
                @Field(since = 1) @Nullable String errorMessage) {}
    }

    record DeletedTopics(List<Topic> responses) {
        record Topic(String name, short errorCode) {}
    }

    record DescribeConfigs(List<Resource> resources) {
        record Resource(
                byte resourceType,
                String resourceName,
                @Nullable List<String> configurationKeys) {}
    }

    record DescribedConfigs(int throttleTimeMs, List<Resource> results) {
        record Resource(
                short errorCode,
                @Nullable String errorMessage,
                byte resourceType,
                String resourceName,
                List<Config> configs) {}

        record Config(String name, @Nullable String value, boolean readOnly, boolean isDefault, boolean isSensitive) {
            private static final byte FROM_DEFAULT = 5;

            static boolean isDefault(DescribeConfigsResourceResult config) {
                return config.configSource() == FROM_DEFAULT;
            }
        }
    }

    /** Version 0 has no pattern type. The generated messages default to LITERAL, which is what it means. */
    record AclFilter(
            byte resourceTypeFilter,
            @Nullable String resourceNameFilter,
            @Nullable String principalFilter,
            @Nullable String hostFilter,
            byte operation,
            byte permissionType) {}

    record DescribedAcls(
            int throttleTimeMs, short errorCode, @Nullable String errorMessage, List<Resource> resources) {
        record Resource(byte resourceType, String resourceName, List<Acl> acls) {}

        record Acl(String principal, String host, byte operation, byte permissionType) {}
    }

    record CreateAcls(List<Acl> creations) {
        record Acl(
                byte resourceType,
                String resourceName,
                String principal,
                String host,
                byte operation,
                byte permissionType) {}
    }

    record DeleteAcls(List<AclFilter> filters) {}

    record DeletedAcls(int throttleTimeMs, List<Filter> filterResults) {
        record Filter(short errorCode, @Nullable String errorMessage, List<Acl> matchingAcls) {}

        record Acl(
                short errorCode,
                @Nullable String errorMessage,
                byte resourceType,
                String resourceName,
                String principal,
                String host,
                byte operation,
                byte permissionType) {}
    }
}
