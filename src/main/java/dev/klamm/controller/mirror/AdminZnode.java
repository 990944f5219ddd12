package dev.klamm.controller.mirror;

import static java.util.Objects.requireNonNullElse;

import dev.klamm.zookeeper.ZooKeeperClient;
import dev.klamm.zookeeper.znode.Write;
import dev.klamm.zookeeper.znode.Znode;
import io.vertx.core.Future;
import java.util.List;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A znode under {@code /admin}, which an operator creates as a request and the controller deletes when it is done. */
public final class AdminZnode extends MirrorReader {
    private static final Logger LOG = LoggerFactory.getLogger(AdminZnode.class);

    private final ZooKeeperClient zookeeper;
    private final FencedWriter writer;
    private final String path;
    private Optional<Znode> node = Optional.empty();

    public AdminZnode(ZooKeeperClient zookeeper, FencedWriter writer, String path) {
        this.zookeeper = zookeeper;
        this.writer = writer;
        this.path = path;
    }

    public String path() {
        return path;
    }

    /** As last read or written. */
    public Optional<Znode> node() {
        return node;
    }

    @Override
    Future<?> read() {
        return zookeeper.get(path).map(found -> node = found);
    }

    /** Deletes the znode. Like the other writes, it fails if the operator has changed the znode since it was read. */
    public Future<Void> remove() {
        return write(Write.delete(path, node.orElseThrow().version()), Optional.empty());
    }

    public Future<Void> replace(byte[] data) {
        Znode old = node.orElseThrow();
        var replaced = new Znode(data, old.version() + 1, old.czxid(), old.ephemeralOwner());
        return write(Write.set(path, data, old.version()), Optional.of(replaced));
    }

    /** Deletes the znode, since it would keep the operator from creating a corrected one. */
    public Future<Void> refuse(String cause) {
        return remove().onSuccess(removed ->
                LOG.warn("The request at {} is refused and removed, and has changed nothing. {}", path, cause));
    }

    public Future<Void> refuse(IllegalArgumentException unreadable) {
        String detail = String.valueOf(
                requireNonNullElse(unreadable.getCause(), unreadable).getMessage());
        return refuse(unreadable.getMessage() + " " + detail.lines().findFirst().orElse(""));
    }

    private Future<Void> write(Write write, Optional<Znode> after) {
        return writer.write(List.of(new FencedWriter.Unit(List.of(write), () -> node = after, this::markStale)));
    }
}
