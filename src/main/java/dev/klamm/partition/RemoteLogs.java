package dev.klamm.partition;

import dev.klamm.log.Log;
import dev.klamm.loop.Loop;
import dev.klamm.zookeeper.ZooKeeperClient;
import io.vertx.core.Future;
import java.util.function.Supplier;
import org.apache.kafka.common.Uuid;

/** The remote tier of a broker that has one. */
public interface RemoteLogs {
    /** Touches neither the store nor ZooKeeper. The supplier gives the replica's current log. */
    RemoteLog open(Loop loop, ZooKeeperClient zooKeeper, Supplier<Log> local);

    /** Records that the controller is deleting this topic. Without that record its remote objects are kept. */
    Future<Void> onTopicDeleted(ZooKeeperClient zooKeeper, Uuid topicId);
}
