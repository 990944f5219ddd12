package dev.klamm.controller;

import dev.klamm.zookeeper.Write;
import dev.klamm.zookeeper.Znode;
import dev.klamm.zookeeper.ZooKeeperClient;
import io.vertx.core.Future;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The notes that others leave as sequential znodes under one parent. Each is acted on once. */
final class Notifications {
    private static final Logger LOG = LoggerFactory.getLogger(Notifications.class);

    private final ZooKeeperClient zookeeper;
    private final String parent;
    private final @Nullable FencedWriter remover;
    private final Consumer<byte[]> action;
    private Set<String> seen = Set.of();
    private final Freshness freshness = new Freshness();

    /**
     * Reads nothing before the first {@link #refresh}.
     *
     * @param remover removes each note once it is read, also those from before. Null if all brokers read the notes
     * @param action throws {@link IllegalArgumentException} for a note that it cannot read
     */
    Notifications(ZooKeeperClient zookeeper, String parent, @Nullable FencedWriter remover, Consumer<byte[]> action) {
        this.zookeeper = zookeeper;
        this.parent = parent;
        this.remover = remover;
        this.action = action;
    }

    String parent() {
        return parent;
    }

    void markStale() {
        freshness.markStale();
    }

    Future<Void> refresh() {
        return freshness.readIfStale(() -> zookeeper.children(parent).compose(this::read));
    }

    private Future<Void> read(List<String> names) {
        List<String> paths = names.stream()
                .filter(name -> !seen.contains(name))
                .map(name -> parent + "/" + name)
                .toList();
        return zookeeper.getAll(paths).compose(notes -> {
            notes.forEach(note -> note.ifPresent(this::act));
            if (remover == null) {
                seen = Set.copyOf(names);
                return Future.succeededFuture();
            }
            // If this controller fails before it has acted, the next reads and sends everything anyway.
            return remover.write(paths.stream()
                    .map(path -> List.of(Write.delete(path, Write.ANY_VERSION)))
                    .map(removal -> new FencedWriter.Unit(removal, () -> {}, this::markStale))
                    .toList());
        });
    }

    private void act(Znode note) {
        try {
            action.accept(note.data());
        } catch (IllegalArgumentException unreadable) {
            LOG.warn("A note under {} is ignored. {}", parent, unreadable.getMessage());
        }
    }
}
