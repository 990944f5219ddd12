package dev.klamm.zookeeper.znode;

import static java.nio.charset.StandardCharsets.UTF_8;

/** The number of the latest controller, as plain digits. The node's version fences the writes of earlier ones. */
public record ControllerEpochZnode(int epoch) {
    public static ControllerEpochZnode parse(byte[] data) {
        return new ControllerEpochZnode(Integer.parseInt(new String(data, UTF_8).strip()));
    }

    public byte[] toBytes() {
        return Integer.toString(epoch).getBytes(UTF_8);
    }
}
