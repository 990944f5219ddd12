package dev.klamm.http;

import static org.apache.kafka.common.acl.AclOperation.CREATE;
import static org.apache.kafka.common.resource.ResourceType.GROUP;
import static org.apache.kafka.common.resource.ResourceType.TOPIC;

import dev.klamm.security.acl.AccessRights;
import dev.klamm.security.acl.AclNames;
import java.util.Locale;
import java.util.function.Function;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.resource.ResourceType;
import org.jspecify.annotations.Nullable;

/** One ACL permission that a route requires. */
interface RequiredRight {
    String TOPIC_PARAMETER = "topic";

    /**
     * A description of the permission if the caller lacks it, or else null.
     *
     * @param parameters looks up the request's path and query parameters by name; null stands for every topic or group
     */
    @Nullable
    String lackingIn(AccessRights rights, Function<String, @Nullable String> parameters);

    static RequiredRight onCluster(AclOperation operation) {
        return (rights, parameters) ->
                rights.allowOnCluster(operation) ? null : AclNames.of(operation) + " on the cluster";
    }

    static RequiredRight onTopic(AclOperation operation) {
        return (rights, parameters) -> lacking(rights, operation, TOPIC, parameters.apply(TOPIC_PARAMETER));
    }

    static RequiredRight onGroup(AclOperation operation) {
        return (rights, parameters) -> lacking(rights, operation, GROUP, parameters.apply("id"));
    }

    static RequiredRight onEvery(AclOperation operation, ResourceType type) {
        return (rights, parameters) -> lacking(rights, operation, type, null);
    }

    static RequiredRight toCreateSomeTopic() {
        return (rights, parameters) -> rights.allowOnCluster(CREATE) || rights.allowOnSome(CREATE, TOPIC)
                ? null
                : "Create on the cluster or on a topic";
    }

    static @Nullable String lacking(
            AccessRights rights, AclOperation operation, ResourceType type, @Nullable String name) {
        if (name == null) {
            return rights.allowOnEvery(operation, type) ? null : AclNames.of(operation) + " on every " + noun(type);
        }
        return rights.allow(operation, type, name)
                ? null
                : AclNames.of(operation) + " on the " + noun(type) + " " + name;
    }

    private static String noun(ResourceType type) {
        return type.name().toLowerCase(Locale.ROOT).replace('_', ' ');
    }
}
