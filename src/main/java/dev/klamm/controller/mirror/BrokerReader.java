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

/** Keeps the mirror's brokers in step with ZooKeeper, and removes their marks ({@link UntrustedZnode}). */
public final class BrokerReader extends MirrorReader {
    private record Read(int id, Future<List<Optional<Znode>>> nodes) {}

    private final ZooKeeperClient zookeeper;
    private final ZooKeeperMirror mirror;
    private final String interBrokerListener;
    private final Runnable onRead;

    public BrokerReader(
            ZooKeeperClient zookeeper, ZooKeeperMirror mirror, String interBrokerListener, Runnable onRead) {
        this.zookeeper = zookeeper;
        this.mirror = mirror;
        this.interBrokerListener = interBrokerListener;
        this.onRead = onRead;
    }

    @Override
    Future<?> read() {
        return zookeeper.children(ZnodePaths.BROKER_IDS).compose(this::readAll);
    }

    /** Call only once the stored partition states allow for the records that the marked brokers may have lost. */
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
                // The registration is read before and after the untrusted mark, to be sure that both belong to one
                // incarnation. Otherwise a later incarnation's mark could be removed while the mirror still holds the
                // earlier one.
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
