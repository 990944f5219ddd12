package dev.klamm.security.acl;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.apache.kafka.common.resource.PatternType.LITERAL;
import static org.apache.kafka.common.resource.PatternType.PREFIXED;
import static org.apache.kafka.common.resource.ResourceType.CLUSTER;
import static org.apache.kafka.common.resource.ResourceType.GROUP;
import static org.apache.kafka.common.resource.ResourceType.TOPIC;
import static org.apache.kafka.common.resource.ResourceType.TRANSACTIONAL_ID;

import dev.klamm.zookeeper.znode.Write;
import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.apache.kafka.common.acl.AccessControlEntry;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.acl.AclPermissionType;
import org.apache.kafka.common.resource.PatternType;
import org.apache.kafka.common.resource.ResourcePattern;
import org.apache.kafka.common.resource.ResourceType;
import org.apache.zookeeper.common.PathUtils;

/**
 * Where and how Kafka stores ACLs. Each pattern has one znode with all its entries; each change adds a notification.
 *
 * <pre>
 * /kafka-acl/Topic/orders, /kafka-acl-extended/prefixed/Topic/ord
 *     {"version":1,"acls":[{"principal":…,"permissionType":"Allow","operation":"Read","host":"*"}]}
 * /kafka-acl-changes/acl_changes_N
 *     TOPIC:orders
 * /kafka-acl-extended-changes/acl_changes_N
 *     {"version":1,"resourceType":"TOPIC","name":"ord","patternType":"PREFIXED"}
 * </pre>
 *
 * <p>An entry that allows an address range also has {@code "range":true}. Without that it is
 * {@link StoredAcl inactive}.
 */
final class AclZnodes {
    static final List<PatternType> KINDS = List.of(LITERAL, PREFIXED);
    static final List<ResourceType> TYPES =
            List.of(TOPIC, GROUP, CLUSTER, TRANSACTIONAL_ID, ResourceType.DELEGATION_TOKEN, ResourceType.USER);

    private AclZnodes() {}

    static String folder(PatternType kind, ResourceType type) {
        return (kind == LITERAL ? "/kafka-acl/" : "/kafka-acl-extended/prefixed/") + AclNames.of(type);
    }

    static String path(ResourcePattern pattern) {
        return folder(pattern.patternType(), pattern.resourceType()) + "/" + pattern.name();
    }

    static String notificationsPath(PatternType kind) {
        return kind == LITERAL ? "/kafka-acl-changes" : "/kafka-acl-extended-changes";
    }

    static Write notificationOf(ResourcePattern pattern) {
        String text = pattern.patternType() == LITERAL
                ? pattern.resourceType().name() + ":" + pattern.name()
                : new JsonObject()
                        .put("version", 1)
                        .put("resourceType", pattern.resourceType().name())
                        .put("name", pattern.name())
                        .put("patternType", pattern.patternType().name())
                        .encode();
        return Write.createSequential(notificationsPath(pattern.patternType()) + "/acl_changes_", text.getBytes(UTF_8));
    }

    /** Throws {@link IllegalArgumentException}, whatever is wrong with the data. */
    static ResourcePattern parseNotification(PatternType kind, byte[] data) {
        String text = new String(data, UTF_8);
        try {
            if (kind == LITERAL) {
                int colon = text.indexOf(':');
                return storable(new ResourcePattern(
                        AclNames.parse(ResourceType.class, text.substring(0, colon)), text.substring(colon + 1), kind));
            }
            var json = new JsonObject(text);
            return storable(new ResourcePattern(
                    AclNames.parse(ResourceType.class, json.getString("resourceType")), json.getString("name"), kind));
        } catch (RuntimeException e) {
            throw new IllegalArgumentException("The znode does not name a resource.", e);
        }
    }

    /** Throws {@link IllegalArgumentException} unless the name is one valid segment of a znode path. */
    static ResourcePattern storable(ResourcePattern pattern) {
        if (pattern.name().contains("/")) {
            throw new IllegalArgumentException("The name holds a slash.");
        }
        PathUtils.validatePath(path(pattern));
        return pattern;
    }

    /** Throws {@link IllegalArgumentException}, whatever is wrong with the data. */
    static Set<StoredAcl> parse(byte[] data) {
        Set<StoredAcl> entries = new LinkedHashSet<>();
        try {
            JsonArray acls =
                    data.length == 0 ? new JsonArray() : new JsonObject(new String(data, UTF_8)).getJsonArray("acls");
            for (int i = 0; i < acls.size(); i++) {
                JsonObject acl = acls.getJsonObject(i);
                var stored = StoredAcl.active(new AccessControlEntry(
                        acl.getString("principal"),
                        acl.getString("host"),
                        AclNames.parse(AclOperation.class, acl.getString("operation")),
                        AclNames.parse(AclPermissionType.class, acl.getString("permissionType"))));
                entries.add(new StoredAcl(stored.entry(), stored.allowsRange() && !acl.getBoolean("range", false)));
            }
            return entries;
        } catch (RuntimeException e) {
            throw new IllegalArgumentException("The znode does not hold ACLs.", e);
        }
    }

    static byte[] toBytes(Set<StoredAcl> entries) {
        var acls = new JsonArray();
        for (StoredAcl stored : entries) {
            AccessControlEntry entry = stored.entry();
            JsonObject acl = new JsonObject()
                    .put("principal", entry.principal())
                    .put("permissionType", AclNames.of(entry.permissionType()))
                    .put("operation", AclNames.of(entry.operation()))
                    .put("host", entry.host());
            acls.add(stored.allowsRange() && !stored.inactive() ? acl.put("range", true) : acl);
        }
        return new JsonObject().put("version", 1).put("acls", acls).encode().getBytes(UTF_8);
    }
}
