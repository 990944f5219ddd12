package dev.klamm.restore;

import dev.klamm.backup.CopiedZnodes;
import dev.klamm.backup.ZnodeReader;
import dev.klamm.zookeeper.SingleConnection;
import dev.klamm.zookeeper.znode.ClusterIdZnode;
import dev.klamm.zookeeper.znode.RestoreZnode;
import dev.klamm.zookeeper.znode.Write;
import dev.klamm.zookeeper.znode.Znode;
import dev.klamm.zookeeper.znode.ZnodePaths;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.function.ToIntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Replaces the cluster's znodes with those of a restore. The cluster's id goes first and comes back last, so no broker
 * of any release uses or copies what lies between, and after a crash the next attempt begins anew. Every transaction
 * checks the version of {@link ZnodePaths#RESTORE}, so that a later attempt ends this one.
 */
final class ZnodeRewrite {
    private static final int WRITES_PER_BATCH = 500;
    private static final int BATCH_BYTES = 256 * 1024;

    /** What would mislead the restored cluster, besides the znodes that a copy holds. */
    private static final List<String> OBSOLETE = List.of(
            ZnodePaths.REASSIGN_PARTITIONS,
            ZnodePaths.PREFERRED_ELECTION,
            ZnodePaths.INCARNATIONS,
            ZnodePaths.UNTRUSTED,
            ZnodePaths.LOGIN_MISMATCHES);

    private final SingleConnection connection;
    private final int fence;

    private ZnodeRewrite(SingleConnection connection, int fence) {
        this.connection = connection;
        this.fence = fence;
    }

    /** Fails if another attempt has begun since that version of the restore's znode, or if a broker is registered. */
    static ZnodeRewrite begin(SingleConnection connection, int restoreVersion) {
        List<Optional<Znode>> nodes =
                connection.call(zooKeeper -> zooKeeper.getAll(List.of(ZnodePaths.BROKER_IDS, ZnodePaths.CLUSTER_ID)));
        List<Write> writes = new ArrayList<>();
        writes.add(Write.set(ZnodePaths.RESTORE, RestoreZnode.NONE.toBytes(), restoreVersion));
        // ZooKeeper deletes no znode that has children, and has no other way to check for them in a transaction.
        nodes.get(0).ifPresent(node -> writes.add(Write.delete(ZnodePaths.BROKER_IDS, Write.ANY_VERSION)));
        nodes.get(1).ifPresent(node -> writes.add(Write.delete(ZnodePaths.CLUSTER_ID, node.version())));
        connection.call(zooKeeper -> zooKeeper.multi(writes));
        return new ZnodeRewrite(connection, restoreVersion + 1);
    }

    void removeOldZnodes() {
        List<String> roots =
                Stream.concat(CopiedZnodes.roots().stream(), OBSOLETE.stream()).toList();
        List<Optional<Znode>> nodes = connection.call(zooKeeper -> zooKeeper.getAll(roots));
        remove(IntStream.range(0, roots.size())
                .filter(i -> nodes.get(i).isPresent())
                .mapToObj(roots::get)
                .toList());
    }

    /** Creates the missing parents too. */
    void write(SortedMap<String, byte[]> znodes) {
        SortedSet<String> paths = new TreeSet<>(List.of(ZnodePaths.CLUSTER));
        for (String path : Stream.concat(Stream.of(ZnodePaths.BROKER_SEQUENCE), znodes.keySet().stream())
                .toList()) {
            for (String each = path; !each.isEmpty() && paths.add(each); ) {
                each = each.substring(0, each.lastIndexOf('/'));
            }
        }
        inBatches(List.copyOf(paths), path -> znodes.getOrDefault(path, new byte[0]).length, batch -> {
            List<Optional<Znode>> present = connection.call(zooKeeper -> zooKeeper.getAllSmall(batch));
            commit(IntStream.range(0, batch.size())
                    .filter(i -> present.get(i).isEmpty() || znodes.containsKey(batch.get(i)))
                    .mapToObj(i ->
                            Write.put(batch.get(i), present.get(i), znodes.getOrDefault(batch.get(i), new byte[0])))
                    .toList());
        });
    }

    /** The last generated broker id is the version of a znode, which only a write can raise. */
    void raiseBrokerSequence(int wanted) {
        int version = connection
                .call(zooKeeper -> zooKeeper.get(ZnodePaths.BROKER_SEQUENCE))
                .orElseThrow()
                .version();
        for (; version < wanted; version += WRITES_PER_BATCH) {
            commit(Collections.nCopies(
                    Math.min(WRITES_PER_BATCH, wanted - version),
                    Write.set(ZnodePaths.BROKER_SEQUENCE, new byte[0], Write.ANY_VERSION)));
        }
    }

    void finish(String clusterId, RestoreZnode restore) {
        commit(List.of(
                Write.create(ZnodePaths.CLUSTER_ID, new ClusterIdZnode(clusterId).toBytes()),
                Write.set(ZnodePaths.RESTORE, restore.toBytes(), fence)));
    }

    private void remove(List<String> paths) {
        inBatches(paths, path -> 0, batch -> {
            remove(new ZnodeReader(connection).childrenOf(batch));
            commit(batch.stream()
                    .map(path -> Write.delete(path, Write.ANY_VERSION))
                    .toList());
        });
    }

    private void commit(List<Write> writes) {
        List<Write> fenced = new ArrayList<>(List.of(Write.check(ZnodePaths.RESTORE, fence)));
        fenced.addAll(writes);
        connection.call(zooKeeper -> zooKeeper.multi(fenced));
    }

    private static void inBatches(List<String> paths, ToIntFunction<String> dataBytes, Consumer<List<String>> action) {
        int start = 0;
        int sizeBytes = 0;
        for (int i = 0; i < paths.size(); i++) {
            int ownBytes = paths.get(i).length() + dataBytes.applyAsInt(paths.get(i));
            if (i > start && (i - start == WRITES_PER_BATCH || sizeBytes + ownBytes > BATCH_BYTES)) {
                action.accept(paths.subList(start, i));
                start = i;
                sizeBytes = 0;
            }
            sizeBytes += ownBytes;
        }
        if (start < paths.size()) {
            action.accept(paths.subList(start, paths.size()));
        }
    }
}
