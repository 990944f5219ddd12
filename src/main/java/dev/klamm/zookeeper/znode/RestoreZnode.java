package dev.klamm.zookeeper.znode;

/**
 * The last restore that was completed in this ZooKeeper. The znode's version fences the writes of a restore, as that of
 * {@code /controller_epoch} does a controller's.
 *
 * @param controllerEpoch the epoch that the restore stored, which is above every earlier one; 0 for no restore
 */
public record RestoreZnode(int controllerEpoch) {
    public static final RestoreZnode NONE = new RestoreZnode(0);

    public static RestoreZnode parse(byte[] data) {
        return data.length == 0
                ? NONE
                : ZnodeJson.parse(data, "a restore", json -> new RestoreZnode(json.getInteger("controller_epoch")));
    }

    public byte[] toBytes() {
        return ZnodeJson.bytes(ZnodeJson.ofVersion(1).put("controller_epoch", controllerEpoch));
    }
}
