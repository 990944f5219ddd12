package dev.klamm.zookeeper.znode;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.vertx.core.json.JsonObject;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import java.util.Map;
import java.util.TreeMap;

/** The settings of a group or of a subscription to clients' metrics. It holds the name, which may be any text. */
public record NamedConfigZnode(String name, Map<String, String> config) {
    public static NamedConfigZnode parse(byte[] data) {
        return ZnodeJson.parse(
                data,
                "a name and its config",
                json -> new NamedConfigZnode(
                        ZnodeJson.text(json, "name"), ZnodeJson.textsByKey(json.getJsonObject("config"))));
    }

    /** A short, plain name is its own znode's name. Any other becomes {@code %} and its SHA-256. */
    public static String nodeName(String name) {
        if (name.matches("[\\w-][\\w.-]{0,63}")) {
            return name;
        }
        try {
            return "%"
                    + HexFormat.of()
                            .formatHex(MessageDigest.getInstance("SHA-256").digest(name.getBytes(UTF_8)));
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException("Every JDK has SHA-256", e);
        }
    }

    public byte[] toBytes() {
        return ZnodeJson.bytes(ZnodeJson.ofVersion(1)
                .put("name", name)
                .put("config", new JsonObject(new TreeMap<String, Object>(config))));
    }
}
