package dev.klamm.zookeeper;

import dev.klamm.zookeeper.ZooKeeperException.Reason;
import dev.klamm.zookeeper.auth.ZooKeeperSecurity;
import dev.klamm.zookeeper.znode.Write;
import dev.klamm.zookeeper.znode.Znode;
import io.vertx.core.AsyncResult;
import io.vertx.core.Future;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.zookeeper.AddWatchMode;
import org.apache.zookeeper.KeeperException.Code;
import org.apache.zookeeper.Op;
import org.apache.zookeeper.OpResult;
import org.apache.zookeeper.Watcher;
import org.apache.zookeeper.ZooKeeper;
import org.apache.zookeeper.data.Stat;
import org.jspecify.annotations.Nullable;

/** Translates calls and their responses to and from ZooKeeper's own client. */
final class ZooKeeperCalls {
    /** Znodes per multi-read. At a kilobyte each, they fill half of ZooKeeper's default {@code jute.maxbuffer}. */
    static final int MOST_SMALL_NODES = 500;

    /** ZooKeeper's default {@code jute.maxbuffer}. */
    private static final int MAX_REQUEST_BYTES = 0xfffff;
    /** Covers an operation's header, its ACL and a chroot. */
    private static final int OVERHEAD_BYTES_PER_WRITE = 128;

    private static final byte[] NO_DATA = {};

    /** Sends one request. The callback runs on ZooKeeper's thread. */
    interface Call<T> {
        void send(ZooKeeper handle, Consumer<AsyncResult<T>> callback);
    }

    private ZooKeeperCalls() {}

    static Call<Optional<Znode>> get(String path) {
        return (handle, callback) -> handle.getData(
                path,
                false,
                (code, ignored, unused, data, stat) -> callback.accept(
                        switch (Code.get(code)) {
                            case OK -> Future.succeededFuture(Optional.of(nodeOf(data, stat)));
                            case NONODE -> Future.succeededFuture(Optional.empty());
                            default -> failure(code, ZooKeeperException.NO_OPERATION, path);
                        }),
                null);
    }

    static Call<List<Optional<Znode>>> getAll(List<String> paths) {
        return (handle, callback) -> handle.multi(
                paths.stream().map(Op::getData).toList(),
                (code, ignored, unused, results) -> callback.accept(nodesIn(paths, code, results)),
                null);
    }

    static Call<List<String>> children(String path) {
        return (handle, callback) -> handle.getChildren(
                path,
                false,
                (code, ignored, unused, names) -> callback.accept(
                        switch (Code.get(code)) {
                            case OK ->
                                Future.succeededFuture(names.stream().sorted().toList());
                            case NONODE -> Future.succeededFuture(List.of());
                            default -> failure(code, ZooKeeperException.NO_OPERATION, path);
                        }),
                null);
    }

    static Call<List<Write.Result>> multi(List<Write> writes, ZooKeeperSecurity security) {
        return (handle, callback) -> handle.multi(
                writes.stream().map(write -> toOp(write, security)).toList(),
                (code, ignored, unused, results) -> callback.accept(outcome(writes, code, results)),
                null);
    }

    static Call<Void> addWatch(String path, Watcher watcher, AddWatchMode mode) {
        return (handle, callback) -> handle.addWatch(
                path, watcher, mode, (code, ignored, unused) -> callback.accept(done(code, path)), null);
    }

    /** The server forgets the watch only with the connection, since other clients of the session may share it. */
    static Call<Void> removeWatch(String path, Watcher watcher) {
        return (handle, callback) -> handle.removeWatches(
                path,
                watcher,
                Watcher.WatcherType.Any,
                true,
                (code, ignored, unused) -> callback.accept(done(code, path)),
                null);
    }

    static boolean fitsOneRequest(List<Write> writes) {
        long sizeBytes = 0;
        for (Write write : writes) {
            sizeBytes += OVERHEAD_BYTES_PER_WRITE + write.path().length();
            if (write instanceof Write.Create create) {
                sizeBytes += create.data().length;
            } else if (write instanceof Write.SetData set) {
                sizeBytes += set.data().length;
            }
        }
        return sizeBytes <= MAX_REQUEST_BYTES;
    }

    private static Znode nodeOf(byte @Nullable [] data, Stat stat) {
        return new Znode(data == null ? NO_DATA : data, stat.getVersion(), stat.getCzxid(), stat.getEphemeralOwner());
    }

    private static Future<List<Optional<Znode>>> nodesIn(
            List<String> paths, int code, @Nullable List<OpResult> results) {
        if (results == null) {
            return failure(code, ZooKeeperException.NO_OPERATION, paths.get(0));
        }
        List<Optional<Znode>> nodes = new ArrayList<>(results.size());
        for (OpResult result : results) {
            if (result instanceof OpResult.ErrorResult error && error.getErr() != Code.NONODE.intValue()) {
                return failure(error.getErr(), ZooKeeperException.NO_OPERATION, paths.get(nodes.size()));
            }
            nodes.add(
                    result instanceof OpResult.GetDataResult found
                            ? Optional.of(nodeOf(found.getData(), found.getStat()))
                            : Optional.empty());
        }
        return Future.succeededFuture(nodes);
    }

    private static Op toOp(Write write, ZooKeeperSecurity security) {
        if (write instanceof Write.Create create) {
            // Kafka recognizes a znode that was never written by its null data.
            byte[] data = create.data().length == 0 ? null : create.data();
            return Op.create(create.path(), data, security.aclOf(create.path()), create.mode());
        }
        if (write instanceof Write.SetData set) {
            return Op.setData(set.path(), set.data(), set.version());
        }
        if (write instanceof Write.Delete delete) {
            return Op.delete(delete.path(), delete.version());
        }
        return Op.check(write.path(), ((Write.Check) write).version());
    }

    private static Future<List<Write.Result>> outcome(List<Write> writes, int code, @Nullable List<OpResult> results) {
        if (results == null) {
            return failure(code, ZooKeeperException.NO_OPERATION, writes.get(0).path());
        }
        List<Write.Result> written = new ArrayList<>(results.size());
        for (int i = 0; i < results.size(); i++) {
            String path = writes.get(i).path();
            OpResult result = results.get(i);
            if (result instanceof OpResult.ErrorResult error && error.getErr() != Code.OK.intValue()) {
                return failure(error.getErr(), i, path);
            } else if (result instanceof OpResult.CreateResult created) {
                // The path in the response includes the chroot.
                String name = created.getPath().substring(created.getPath().lastIndexOf('/'));
                written.add(new Write.Result(path.substring(0, path.lastIndexOf('/')) + name, 0));
            } else if (result instanceof OpResult.SetDataResult set) {
                written.add(new Write.Result(path, set.getStat().getVersion()));
            } else {
                written.add(new Write.Result(path, Write.ANY_VERSION));
            }
        }
        return Future.succeededFuture(written);
    }

    private static Future<Void> done(int code, String path) {
        return code == Code.OK.intValue()
                ? Future.succeededFuture()
                : failure(code, ZooKeeperException.NO_OPERATION, path);
    }

    private static <T> Future<T> failure(int code, int operationIndex, String path) {
        Reason reason = switch (Code.get(code)) {
            case NONODE -> Reason.NO_NODE;
            case NODEEXISTS -> Reason.NODE_EXISTS;
            case BADVERSION -> Reason.BAD_VERSION;
            case NOTEMPTY -> Reason.NOT_EMPTY;
            case NOAUTH, INVALIDACL, BADARGUMENTS, NOCHILDRENFOREPHEMERALS, QUOTAEXCEEDED, UNIMPLEMENTED ->
                Reason.REFUSED;
            default -> Reason.OUTCOME_UNKNOWN;
        };
        return Future.failedFuture(new ZooKeeperException(reason, operationIndex, path + " (" + Code.get(code) + ")"));
    }
}
