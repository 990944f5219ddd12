package dev.klamm.controller.mirror;

import dev.klamm.zookeeper.ZooKeeperClient;
import dev.klamm.zookeeper.znode.Write;
import dev.klamm.zookeeper.znode.Znode;
import io.vertx.core.Future;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Reads the notifications that others create as sequential znodes under one parent, and handles each once. */
public final class NotificationReader extends MirrorReader {
    private static final Logger LOG = LoggerFactory.getLogger(NotificationReader.class);

    private final ZooKeeperClient zookeeper;
    private final String parent;
    private final @Nullable FencedWriter remover;
    private final Consumer<byte[]> action;
    private Set<String> seen = Set.of();

    /**
     * Reads nothing before the first {@link #refresh}.
     *
     * @param remover deletes each notification once it is read. Null to keep them, where other brokers read them too
     * @param action throws {@link IllegalArgumentException} for a malformed notification
     */
    public NotificationReader(
            ZooKeeperClient zookeeper, String parent, @Nullable FencedWriter remover, Consumer<byte[]> action) {
        this.zookeeper = zookeeper;
        this.parent = parent;
        this.remover = remover;
        this.action = action;
    }

    public String parent() {
        return parent;
    }

    @Override
    Future<?> read() {
        return zookeeper.children(parent).compose(this::readNew);
    }

    private Future<Void> readNew(List<String> names) {
        List<String> paths = names.stream()
                .filter(name -> !seen.contains(name))
                .map(name -> parent + "/" + name)
                .toList();
        return zookeeper.getAll(paths).compose(nodes -> {
            nodes.forEach(node -> node.ifPresent(this::act));
            if (remover == null) {
                seen = Set.copyOf(names);
                return Future.succeededFuture();
            }
            // If this controller fails before it acts on them, the next controller reads and sends everything anyway.
            return remover.write(paths.stream()
                    .map(path -> List.of(Write.delete(path, Write.ANY_VERSION)))
                    .map(removal -> new FencedWriter.Unit(removal, () -> {}, this::markStale))
                    .toList());
        });
    }

    private void act(Znode node) {
        try {
            action.accept(node.data());
        } catch (IllegalArgumentException unreadable) {
            LOG.warn("A notification under {} is ignored. {}", parent, unreadable.getMessage());
        }
    }
}
