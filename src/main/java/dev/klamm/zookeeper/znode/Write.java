package dev.klamm.zookeeper.znode;

import java.util.Optional;
import org.apache.zookeeper.CreateMode;

/** One operation of a multi, ZooKeeper's transaction. */
@SuppressWarnings("ArrayRecordComponent") // Writes are sent, never compared.
public sealed interface Write {
    int ANY_VERSION = -1;

    String path();

    /** The parent must exist, or be created earlier in the same multi. */
    record Create(String path, byte[] data, CreateMode mode) implements Write {}

    record SetData(String path, byte[] data, int version) implements Write {}

    record Delete(String path, int version) implements Write {}

    record Check(String path, int version) implements Write {}

    /**
     * What one operation did.
     *
     * @param path the operation's path, with the counter of a sequential node
     * @param version the node's new version after a create or a set, and otherwise {@link #ANY_VERSION}
     */
    record Result(String path, int version) {}

    static Write create(String path) {
        return create(path, new byte[0]);
    }

    static Write create(String path, byte[] data) {
        return new Create(path, data, CreateMode.PERSISTENT);
    }

    static Write createEphemeral(String path, byte[] data) {
        return new Create(path, data, CreateMode.EPHEMERAL);
    }

    /** Creates a persistent znode, with a ten-digit counter appended to its name. */
    static Write createSequential(String prefix, byte[] data) {
        return new Create(prefix, data, CreateMode.PERSISTENT_SEQUENTIAL);
    }

    static Write set(String path, byte[] data, int version) {
        return new SetData(path, data, version);
    }

    /** Sets the znode at the version that was read, or creates it if it was absent. */
    static Write put(String path, Optional<Znode> read, byte[] data) {
        return read.map(node -> set(path, data, node.version())).orElseGet(() -> create(path, data));
    }

    static Write delete(String path, int version) {
        return new Delete(path, version);
    }

    static Write check(String path, int version) {
        return new Check(path, version);
    }
}
