package dev.klamm.controller;

import dev.klamm.zookeeper.UntrustedZnode;
import dev.klamm.zookeeper.Write;
import dev.klamm.zookeeper.Znode;
import dev.klamm.zookeeper.Znodes;
import io.vertx.core.Future;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps the brokers in the controller's picture as they are in ZooKeeper, and removes the marks of untrusted ones. */
final class BrokerReader {
    private static final Logger LOG = LoggerFactory.getLogger(BrokerReader.class);

    private record Read(int id, Future<List<Optional<Znode>>> nodes) {}

    private final Term term;
    private final Cluster cluster;
    private final Consumer<List<Registration>> onRead;
    private final Freshness freshness = new Freshness();

    BrokerReader(Term term, Consumer<List<Registration>> onRead) {
        this.term = term;
        this.cluster = term.cluster();
        this.onRead = onRead;
    }

    void markStale() {
        freshness.markStale();
    }

    Future<Void> refresh() {
        return freshness.readIfStale(
                () -> term.zookeeper().children(Znodes.BROKER_IDS).compose(this::readAll));
    }

    /** Only for when no stored state counts on what a marked broker held before. */
    Future<Void> removeMarks() {
        List<FencedWriter.Unit> removals = new ArrayList<>();
        for (Broker broker : cluster.brokers.values()) {
            Broker.Mark mark = broker.mark;
            if (mark != null) {
                Runnable trust = () -> {
                    broker.mark = null;
                    cluster.reconsiderAll();
                };
                Write removal = Write.delete(Znodes.untrusted(broker.id()), mark.version());
                removals.add(new FencedWriter.Unit(List.of(removal), trust, this::markStale));
            }
        }
        return term.writer().write(removals);
    }

    private Future<Void> readAll(List<String> names) {
        List<Read> reads = new ArrayList<>();
        for (String name : names) {
            if (name.matches("\\d{1,10}") && Long.parseLong(name) <= Integer.MAX_VALUE) {
                int id = Integer.parseInt(name);
                // The registration is read on both sides of the mark, to be sure that the two belong to one life.
                // Otherwise the mark of a later life could be removed while the earlier one is still believed in.
                List<String> paths = List.of(Znodes.broker(id), Znodes.untrusted(id), Znodes.broker(id));
                reads.add(new Read(id, term.zookeeper().getAll(paths)));
            }
        }
        return Future.all(reads.stream().map(Read::nodes).toList()).map(all -> {
            apply(reads);
            return null;
        });
    }

    private void apply(List<Read> reads) {
        Map<Integer, Broker> before = new TreeMap<>(cluster.brokers);
        cluster.brokers.clear();
        for (Read read : reads) {
            List<Optional<Znode>> nodes = read.nodes().result();
            nodes.get(0)
                    .filter(node -> nodes.get(2).map(Znode::czxid).equals(Optional.of(node.czxid())))
                    .flatMap(node -> brokerOf(read.id(), node, before.get(read.id())))
                    .ifPresent(broker -> {
                        broker.mark = nodes.get(1)
                                .map(mark -> new Broker.Mark(UntrustedZnode.parse(mark.data()), mark.version()))
                                .orElse(null);
                        cluster.brokers.put(broker.id(), broker);
                    });
        }
        before.forEach((id, broker) -> {
            if (cluster.brokers.get(id) != broker) {
                LOG.info("Broker {} has left the cluster.", id);
                term.events().accept(new ClusterEvent.BrokerLeft(id));
            }
        });
        cluster.brokers.forEach((id, broker) -> {
            if (before.get(id) != broker) {
                term.events().accept(new ClusterEvent.BrokerJoined(id));
            }
        });
        cluster.reconsiderAll();
        onRead.accept(cluster.brokers.values().stream()
                .map(broker -> broker.registration)
                .toList());
    }

    private Optional<Broker> brokerOf(int id, Znode node, @Nullable Broker known) {
        return known != null && known.epoch() == node.czxid()
                ? Optional.of(known)
                : Registration.of(id, node, term.config().interBrokerListenerName())
                        .map(Broker::new);
    }
}
