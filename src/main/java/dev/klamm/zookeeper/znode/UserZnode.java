package dev.klamm.zookeeper.znode;

import io.vertx.core.json.JsonObject;
import java.util.Map;
import java.util.TreeMap;

/**
 * Distinguishes a changed password from one that was deleted and set again, for a reader that missed the znode versions
 * in between.
 *
 * <p>Beside its config, a user's znode says since which version each SCRAM credential has existed without a break:
 * {@code "klamm":{"version":7,"since":{"SCRAM-SHA-256":2}}}. That is valid only in the version that it names, since
 * other writers may drop the field or copy it. Without it, a credential is known to exist only in the current version.
 */
public final class UserZnode {
    private UserZnode() {}

    /** Whether a config key is a SCRAM credential, and not a quota. */
    public static boolean isCredential(String key) {
        return key.startsWith("SCRAM-");
    }

    /** The earliest version from which the node is known to have always had a credential for the mechanism. */
    public static int existsSince(Znode node, String mechanism) {
        return ZnodeJson.parse(node.data(), "a user's config", json -> {
            if (json.getValue("klamm") instanceof JsonObject own
                    && Integer.valueOf(node.version()).equals(own.getValue("version"))
                    && own.getValue("since") instanceof JsonObject since
                    && since.getValue(mechanism) instanceof Integer version) {
                return version;
            }
            return node.version();
        });
    }

    /** A write that changes the config from {@code before} to {@code after}. It fails if the znode has changed. */
    public static Write replace(String path, Znode node, Map<String, String> before, Map<String, String> after) {
        var since = new JsonObject();
        after.keySet().stream()
                .filter(key -> isCredential(key) && before.containsKey(key))
                .forEach(mechanism -> since.put(mechanism, existsSince(node, mechanism)));
        JsonObject json = ZnodeJson.ofVersion(1).put("config", new JsonObject(new TreeMap<String, Object>(after)));
        if (!since.isEmpty()) {
            json.put("klamm", JsonObject.of("version", node.version() + 1, "since", since));
        }
        return Write.set(path, ZnodeJson.bytes(json), node.version());
    }
}
