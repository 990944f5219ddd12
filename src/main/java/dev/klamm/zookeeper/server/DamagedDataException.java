package dev.klamm.zookeeper.server;

import org.jspecify.annotations.Nullable;

/** A server's files do not hold all that it has written. Unchecked, so that ZooKeeper passes it on as it is. */
final class DamagedDataException extends RuntimeException {
    private static final long serialVersionUID = 1;

    DamagedDataException(String damage, @Nullable Throwable cause) {
        super(damage, cause);
    }
}
