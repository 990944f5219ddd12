package dev.klamm.zookeeper.znode;

/** Tells the controller that one of a broker's log directories has failed. */
public record LogDirEventZnode(int brokerId) {
    private static final int FAILURE = 1;

    public static LogDirEventZnode parse(byte[] data) {
        return ZnodeJson.parse(data, "a log directory event", json -> new LogDirEventZnode(json.getInteger("broker")));
    }

    public byte[] toBytes() {
        return ZnodeJson.bytes(ZnodeJson.ofVersion(1).put("broker", brokerId).put("event", FAILURE));
    }
}
