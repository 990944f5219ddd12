package dev.klamm.api.admin;

import dev.klamm.admin.ConfigAdmin;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.errors.InvalidRequestException;
import org.jspecify.annotations.Nullable;

/** The resources and values that the requests about settings name. */
final class ConfigResources {
    private ConfigResources() {}

    static ConfigResource of(byte type, String name) {
        return new ConfigResource(ConfigResource.Type.forId(type), name);
    }

    /** As in Kafka, a broker checks its own settings, since only it knows its file. */
    static ConfigResource toAlter(byte type, String name, ConfigAdmin admin) {
        ConfigResource resource = of(type, name);
        if (resource.type() == ConfigResource.Type.BROKER && !resource.isDefault()) {
            admin.requireThisBroker(resource);
        }
        return resource;
    }

    static String required(String key, @Nullable String value) {
        if (value == null) {
            throw new InvalidRequestException("Null value not supported for: " + key);
        }
        return value;
    }
}
