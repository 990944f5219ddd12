package dev.klamm.partition;

import dev.klamm.log.Log;
import dev.klamm.loop.Loop;
import dev.klamm.zookeeper.ZooKeeperClient;
import java.util.function.Supplier;

/** The remote tier of a broker that has one. */
public interface RemoteLogs {
    /** Touches neither the store nor ZooKeeper. The supplier gives the replica's present log. */
    RemoteLog open(Loop loop, ZooKeeperClient zooKeeper, Supplier<Log> local);
}
