package dev.klamm.controller.mirror;

import dev.klamm.zookeeper.ZooKeeperClient;
import dev.klamm.zookeeper.znode.UntrustedZnode;
import dev.klamm.zookeeper.znode.Write;
import dev.klamm.zookeeper.znode.Znode;
import dev.klamm.zookeeper.znode.ZnodePaths;
import io.vertx.core.Future;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Keeps the brokers in the mirror as they are in ZooKeeper, and removes the marks of untrusted ones. */
public final class BrokerReader {
    private record Read(int id, Future<List<Optional<Znode>>> nodes) {}

    private final ZooKeeperClient zookeeper;
    private final ZooKeeperMirror mirror;
    private final String interBrokerListener;
    private final Runnable onRead;
    private final StaleFlag staleFlag = new StaleFlag();

    public BrokerReader(
            ZooKeeperClient zookeeper, ZooKeeperMirror mirror, String interBrokerListener, Runnable onRead) {
        this.zookeeper = zookeeper;
        this.mirror = mirror;
        this.interBrokerListener = interBrokerListener;
        this.onRead = onRead;
    }

    public void markStale() {
        staleFlag.markStale();
    }

    public Future<Void> refresh() {
        return staleFlag.readIfStale(
                () -> zookeeper.children(ZnodePaths.BROKER_IDS).compose(this::readAll));
    }

    /** Only for when no stored state counts on what a marked broker held before. */
    public Future<Void> removeMarks(FencedWriter writer, Runnable onRemoved) {
        List<FencedWriter.Unit> removals = new ArrayList<>();
        mirror.marks().forEach((id, mark) -> {
            Runnable onStored = () -> {
                mirror.onMarkRemoved(id);
                onRemoved.run();
            };
            Write removal = Write.delete(ZnodePaths.untrusted(id), mark.version());
            removals.add(new FencedWriter.Unit(List.of(removal), onStored, this::markStale));
        });
        return writer.write(removals);
    }

    private Future<Void> readAll(List<String> names) {
        List<Read> reads = new ArrayList<>();
        for (String name : names) {
            if (name.matches("\\d{1,10}") && Long.parseLong(name) <= Integer.MAX_VALUE) {
                int id = Integer.parseInt(name);
                // The registration is read on both sides of the mark, to be sure that the two belong to one life.
                // Otherwise the mark of a later life could be removed while the earlier one is still believed in.
                List<String> paths = List.of(ZnodePaths.broker(id), ZnodePaths.untrusted(id), ZnodePaths.broker(id));
                reads.add(new Read(id, zookeeper.getAll(paths)));
            }
        }
        return Future.all(reads.stream().map(Read::nodes).toList()).map(all -> {
            apply(reads);
            return null;
        });
    }

    private void apply(List<Read> reads) {
        Map<Integer, RegisteredBroker> registrations = new HashMap<>();
        Map<Integer, ZooKeeperMirror.UntrustedMark> marks = new HashMap<>();
        for (Read read : reads) {
            List<Optional<Znode>> nodes = read.nodes().result();
            nodes.get(0)
                    .filter(node -> nodes.get(2).map(Znode::czxid).equals(Optional.of(node.czxid())))
                    .flatMap(node -> registrationIn(node, read.id()))
                    .ifPresent(registration -> {
                        registrations.put(read.id(), registration);
                        nodes.get(1)
                                .map(mark -> new ZooKeeperMirror.UntrustedMark(
                                        UntrustedZnode.parse(mark.data()), mark.version()))
                                .ifPresent(mark -> marks.put(read.id(), mark));
                    });
        }
        mirror.onBrokersRead(registrations, marks);
        onRead.run();
    }

    private Optional<RegisteredBroker> registrationIn(Znode node, int id) {
        RegisteredBroker known = mirror.registrations().get(id);
        return known != null && known.epoch() == node.czxid()
                ? Optional.of(known)
                : RegisteredBroker.of(id, node, interBrokerListener);
    }
}
