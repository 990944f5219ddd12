package dev.klamm.zookeeper.znode;

/** Tells every broker to read an entity's config again. The name may have parts, as in {@code alice/clients/app}. */
public record ConfigChangeZnode(String entityType, String entityName) {
    public static ConfigChangeZnode parse(byte[] data) {
        return ZnodeJson.parse(data, "a config change", json -> {
            String path = json.getString("entity_path");
            if (path == null) {
                return new ConfigChangeZnode(ZnodeJson.text(json, "entity_type"), ZnodeJson.text(json, "entity_name"));
            }
            int typeEnd = path.indexOf('/');
            return new ConfigChangeZnode(path.substring(0, typeEnd), path.substring(typeEnd + 1));
        });
    }

    public byte[] toBytes() {
        return ZnodeJson.bytes(ZnodeJson.ofVersion(2).put("entity_path", entityType + "/" + entityName));
    }
}
