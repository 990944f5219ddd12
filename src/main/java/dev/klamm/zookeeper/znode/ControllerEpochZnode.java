package dev.klamm.zookeeper.znode;

import static java.nio.charset.StandardCharsets.UTF_8;

/** The latest controller epoch, as plain digits. The znode's version fences the writes of earlier controllers. */
public record ControllerEpochZnode(int epoch) {
    public static ControllerEpochZnode parse(byte[] data) {
        return new ControllerEpochZnode(Integer.parseInt(new String(data, UTF_8).strip()));
    }

    public byte[] toBytes() {
        return Integer.toString(epoch).getBytes(UTF_8);
    }
}
