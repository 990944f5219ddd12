package dev.klamm.zookeeper.znode;

import java.util.Optional;

/** The producer ids that were last handed out, both ends included. */
public record ProducerIdBlockZnode(int brokerId, long firstId, long lastId) {
    /** Empty until the first block is handed out. */
    public static Optional<ProducerIdBlockZnode> parse(byte[] data) {
        if (data.length == 0) {
            return Optional.empty();
        }
        return Optional.of(ZnodeJson.parse(
                data,
                "a block of producer ids",
                json -> new ProducerIdBlockZnode(
                        json.getInteger("broker"),
                        Long.parseLong(json.getString("block_start")),
                        Long.parseLong(json.getString("block_end")))));
    }

    public byte[] toBytes() {
        return ZnodeJson.bytes(ZnodeJson.ofVersion(1)
                .put("broker", brokerId)
                .put("block_start", Long.toString(firstId))
                .put("block_end", Long.toString(lastId)));
    }
}
