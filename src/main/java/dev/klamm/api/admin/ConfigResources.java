package dev.klamm.api.admin;

import dev.klamm.admin.ConfigAdmin;
import dev.klamm.api.access.AccessContext;
import dev.klamm.config.DescribedSetting;
import dev.klamm.security.acl.AclNames;
import java.util.List;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.errors.InvalidRequestException;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.requests.DescribeConfigsResponse.ConfigSource;
import org.jspecify.annotations.Nullable;

/** What the config handlers share. */
final class ConfigResources {
    private ConfigResources() {}

    static ConfigResource of(byte type, String name) {
        return new ConfigResource(ConfigResource.Type.forId(type), name);
    }

    /** As in Kafka, only a broker itself alters its settings: validating them needs its config file. */
    static ConfigResource toAlter(byte type, String name, ConfigAdmin admin) {
        ConfigResource resource = of(type, name);
        if (resource.type() == ConfigResource.Type.BROKER && !resource.isDefault()) {
            admin.requireThisBroker(resource);
        }
        return resource;
    }

    /** A topic's or a group's settings need the operation on that resource. All others need it on the cluster. */
    static Errors check(AccessContext<?, ?> access, AclOperation operation, byte type, String name) {
        return switch (ConfigResource.Type.forId(type)) {
            case TOPIC -> access.checkTopic(operation, name);
            case GROUP -> access.checkGroup(operation, name);
            default -> access.checkCluster(operation);
        };
    }

    /** The audit log names settings without their values, which may be secret. */
    static String auditSubject(byte type, String name, List<String> keys) {
        return AclNames.of(ConfigResource.Type.forId(type)) + ":" + name + " " + String.join(",", keys);
    }

    static String required(String key, @Nullable String value) {
        if (value == null) {
            throw new InvalidRequestException("Null value not supported for: " + key);
        }
        return value;
    }

    /** The protocol's id for where a value comes from. */
    static byte sourceId(DescribedSetting.Level level) {
        ConfigSource source = switch (level) {
            case TOPIC -> ConfigSource.TOPIC_CONFIG;
            case GROUP -> ConfigSource.GROUP_CONFIG;
            case CLIENT_METRICS -> ConfigSource.CLIENT_METRICS_CONFIG;
            case LIVE_BROKER -> ConfigSource.DYNAMIC_BROKER_CONFIG;
            case LIVE_CLUSTER -> ConfigSource.DYNAMIC_DEFAULT_BROKER_CONFIG;
            case LOGGER -> ConfigSource.DYNAMIC_BROKER_LOGGER_CONFIG;
            case BROKER -> ConfigSource.STATIC_BROKER_CONFIG;
            case DEFAULT -> ConfigSource.DEFAULT_CONFIG;
        };
        return source.id();
    }
}
