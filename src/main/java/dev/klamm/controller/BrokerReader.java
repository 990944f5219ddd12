package dev.klamm.controller;

import dev.klamm.zookeeper.UntrustedZnode;
import dev.klamm.zookeeper.Write;
import dev.klamm.zookeeper.Znode;
import dev.klamm.zookeeper.Znodes;
import dev.klamm.zookeeper.ZooKeeperClient;
import io.vertx.core.Future;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Keeps the brokers in the mirror as they are in ZooKeeper, and removes the marks of untrusted ones. */
final class BrokerReader {
    private record Read(int id, Future<List<Optional<Znode>>> nodes) {}

    private final ZooKeeperClient zookeeper;
    private final Cluster cluster;
    private final String interBrokerListener;
    private final Runnable onRead;
    private final Freshness freshness = new Freshness();

    BrokerReader(ZooKeeperClient zookeeper, Cluster cluster, String interBrokerListener, Runnable onRead) {
        this.zookeeper = zookeeper;
        this.cluster = cluster;
        this.interBrokerListener = interBrokerListener;
        this.onRead = onRead;
    }

    void markStale() {
        freshness.markStale();
    }

    Future<Void> refresh() {
        return freshness.readIfStale(() -> zookeeper.children(Znodes.BROKER_IDS).compose(this::readAll));
    }

    /** Only for when no stored state counts on what a marked broker held before. */
    Future<Void> removeMarks(FencedWriter writer, Runnable onRemoved) {
        List<FencedWriter.Unit> removals = new ArrayList<>();
        cluster.marks().forEach((id, mark) -> {
            Runnable onStored = () -> {
                cluster.onMarkRemoved(id);
                onRemoved.run();
            };
            Write removal = Write.delete(Znodes.untrusted(id), mark.version());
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
                List<String> paths = List.of(Znodes.broker(id), Znodes.untrusted(id), Znodes.broker(id));
                reads.add(new Read(id, zookeeper.getAll(paths)));
            }
        }
        return Future.all(reads.stream().map(Read::nodes).toList()).map(all -> {
            apply(reads);
            return null;
        });
    }

    private void apply(List<Read> reads) {
        Map<Integer, Registration> registrations = new HashMap<>();
        Map<Integer, Cluster.Mark> marks = new HashMap<>();
        for (Read read : reads) {
            List<Optional<Znode>> nodes = read.nodes().result();
            nodes.get(0)
                    .filter(node -> nodes.get(2).map(Znode::czxid).equals(Optional.of(node.czxid())))
                    .flatMap(node -> registrationIn(node, read.id()))
                    .ifPresent(registration -> {
                        registrations.put(read.id(), registration);
                        nodes.get(1)
                                .map(mark -> new Cluster.Mark(UntrustedZnode.parse(mark.data()), mark.version()))
                                .ifPresent(mark -> marks.put(read.id(), mark));
                    });
        }
        cluster.onBrokersRead(registrations, marks);
        onRead.run();
    }

    private Optional<Registration> registrationIn(Znode node, int id) {
        Registration known = cluster.registrations().get(id);
        return known != null && known.epoch() == node.czxid()
                ? Optional.of(known)
                : Registration.of(id, node, interBrokerListener);
    }
}
