package dev.klamm.group;

import dev.klamm.zookeeper.SessionEvent;
import dev.klamm.zookeeper.ZooKeeperClient;
import dev.klamm.zookeeper.znode.TopicZnode;
import dev.klamm.zookeeper.znode.Write;
import dev.klamm.zookeeper.znode.Znode;
import dev.klamm.zookeeper.znode.ZnodePaths;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import org.apache.kafka.common.Uuid;

/** The topics' znodes, on a ZooKeeper server that catches up with its leader only when a write goes through it. */
public final class MemoryTopicNodes implements ZooKeeperClient {
    public final Map<String, byte[]> onLeader = new ConcurrentHashMap<>();
    public final List<String> markedForDeletion = new ArrayList<>();
    private Map<String, byte[]> onMember = Map.of();
    private Future<Void> connected = Future.succeededFuture();
    private int writes;

    public void create(String topic, Uuid id) {
        onLeader.put(ZnodePaths.topic(topic), new TopicZnode(id, new TreeMap<>()).toBytes());
    }

    /** Writes wait until the promise is completed. */
    public Promise<Void> disconnect() {
        Promise<Void> reconnected = Promise.promise();
        connected = reconnected.future();
        return reconnected;
    }

    public int writes() {
        return writes;
    }

    @Override
    public Future<Optional<Znode>> get(String path) {
        return Future.succeededFuture(
                Optional.ofNullable(onMember.get(path)).map(data -> new Znode(data, 0, 0, NO_SESSION)));
    }

    @Override
    public Future<List<String>> children(String path) {
        return Future.succeededFuture(path.equals(ZnodePaths.DELETE_TOPICS) ? markedForDeletion : List.of());
    }

    @Override
    public Future<List<Write.Result>> multi(List<Write> checks) {
        writes++;
        return connected.map(up -> {
            onMember = Map.copyOf(onLeader);
            return List.of();
        });
    }

    @Override
    public Runnable watch(String path, Runnable listener) {
        throw new UnsupportedOperationException();
    }

    @Override
    public long sessionId() {
        throw new UnsupportedOperationException();
    }

    @Override
    public Runnable onSession(Consumer<SessionEvent> listener) {
        throw new UnsupportedOperationException();
    }

    @Override
    public void close() {}
}
