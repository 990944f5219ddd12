package dev.klamm.zookeeper.znode;

/** The ephemeral znode that names the active controller. */
public record ControllerZnode(int brokerId, long timestampMs) {
    public static ControllerZnode parse(byte[] data) {
        return ZnodeJson.parse(
                data,
                "a controller's claim",
                json -> new ControllerZnode(
                        json.getInteger("brokerid"), Long.parseLong(json.getString("timestamp", "0"))));
    }

    public byte[] toBytes() {
        return ZnodeJson.bytes(ZnodeJson.ofVersion(2)
                .put("brokerid", brokerId)
                .put("timestamp", Long.toString(timestampMs))
                .put("kraftControllerEpoch", -1));
    }
}
