package dev.klamm.zookeeper;

import dev.klamm.loop.BatchingLoop;
import dev.klamm.loop.FaultLog;
import dev.klamm.loop.Loop;
import dev.klamm.zookeeper.znode.ConfigChangeZnode;
import dev.klamm.zookeeper.znode.Write;
import dev.klamm.zookeeper.znode.Znode;
import dev.klamm.zookeeper.znode.ZnodePaths;
import io.vertx.core.Context;
import io.vertx.core.Future;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Tells this broker's parts which entities under {@code /config} they have to read again. It follows the notes under
 * {@code /config/changes} and removes the old ones. Its state belongs to one event loop; any thread may call it.
 */
public final class ConfigWatcher {
    /**
     * Keeps the entities of one type up to date. Calls come on the watcher's loop, one at a time, and may complete on any
     * thread. A call that fails for want of ZooKeeper is repeated.
     */
    public interface ChangeHandler {
        /** The names are as in the paths, such as {@code <default>} or {@code alice/clients/app}. */
        Future<?> reread(Set<String> entityNames);

        /** Comes first, and whenever notes may have been missed. */
        Future<?> rereadAll();
    }

    /**
     * Where the notes lie, and how one is read. Those about ACLs work as those about settings do.
     *
     * @param parser throws {@link IllegalArgumentException} for a note that it cannot read
     */
    public record Notifications(String path, Function<byte[], ConfigChangeZnode> parser) {}

    private static final Logger LOG = LoggerFactory.getLogger(ConfigWatcher.class);
    private static final FaultLog FAULTS = new FaultLog(LOG);

    /** As in Kafka. It is far longer than a session, so only a broker that lost its session can miss a note. */
    private static final Duration NOTIFICATION_LIFETIME = Duration.ofMinutes(15);

    private static final long RETRY_MS = 500;
    private static final int REMOVALS_AT_ONCE = 500;

    private final Context context;
    private final Loop loop;
    private final ZooKeeperClient zooKeeper;
    private final Notifications source;
    private final Duration noteLifetime;
    private final List<Subscription> subscriptions = new ArrayList<>();
    private final Rounds listings = new Rounds(this::list);

    /** When each note was first seen. Ages count from then, so that no two clocks have to agree. */
    private final Map<String, Long> seenAtNanos = new LinkedHashMap<>();

    private boolean listedInThisSession;
    private boolean stopped;

    /** The client must belong to the context. */
    public ConfigWatcher(Context context, ZooKeeperClient zooKeeper) {
        this(context, zooKeeper, NOTIFICATION_LIFETIME);
    }

    public ConfigWatcher(Context context, ZooKeeperClient zooKeeper, Notifications source) {
        this(context, zooKeeper, source, NOTIFICATION_LIFETIME);
    }

    ConfigWatcher(Context context, ZooKeeperClient zooKeeper, Duration noteLifetime) {
        this(context, zooKeeper, new Notifications(ZnodePaths.CONFIG_CHANGES, ConfigChangeZnode::parse), noteLifetime);
    }

    private ConfigWatcher(Context context, ZooKeeperClient zooKeeper, Notifications source, Duration noteLifetime) {
        this.source = source;
        this.context = context;
        this.loop = BatchingLoop.of(context);
        this.zooKeeper = zooKeeper;
        this.noteLifetime = noteLifetime;
    }

    /** Completes once the follower has read everything for the first time. */
    public Future<Void> subscribe(String entityType, ChangeHandler changeHandler) {
        return loop.call(() -> {
            if (subscriptions.isEmpty()) {
                start();
            }
            var subscription = new Subscription(entityType, changeHandler);
            subscriptions.add(subscription);
            return listings.request().compose(listed -> subscription.rounds.latest());
        });
    }

    /** Completes once every change that this broker stored before the call is in force here. */
    public Future<Void> catchUp() {
        return loop.call(() -> listings.request()
                .compose(listed -> Future.join(subscriptions.stream()
                                .map(subscription -> subscription.rounds.latest())
                                .toList())
                        .otherwiseEmpty())
                .mapEmpty());
    }

    /** Has the entity read again as if a note had named it. To be called on the watcher's loop. */
    public void onChanged(String entityType, String entityName) {
        for (Subscription subscription : subscriptions) {
            subscription.mark(new ConfigChangeZnode(entityType, entityName));
            subscription.startIfMarked();
        }
    }

    /** Afterwards no follower is called. */
    public Future<Void> stop() {
        return loop.call(() -> {
            stopped = true;
            zooKeeper.close();
            return Future.succeededFuture();
        });
    }

    private void start() {
        zooKeeper.onSession(event -> listedInThisSession &= event != SessionEvent.EXPIRED);
        zooKeeper.watch(source.path, listings::request);
        context.owner().setPeriodic(Math.max(1, noteLifetime.toMillis() / 15), timer -> removeOldNotifications());
    }

    private Future<?> list() {
        return zooKeeper.children(source.path).compose(names -> {
            List<String> unread = listedInThisSession
                    ? names.stream()
                            .filter(name -> !seenAtNanos.containsKey(name))
                            .map(this::pathOf)
                            .toList()
                    : List.of();
            if (!listedInThisSession) {
                listedInThisSession = true;
                subscriptions.forEach(Subscription::markAll);
            }
            return zooKeeper.getAll(unread).map(notes -> {
                notes.forEach(this::onNotification);
                seenAtNanos.keySet().retainAll(new HashSet<>(names));
                names.forEach(name -> seenAtNanos.putIfAbsent(name, System.nanoTime()));
                subscriptions.forEach(Subscription::startIfMarked);
                return names;
            });
        });
    }

    /** A note that is gone or garbled might have been about anything. */
    private void onNotification(Optional<Znode> note) {
        try {
            ConfigChangeZnode change = source.parser.apply(note.map(Znode::data).orElse(new byte[0]));
            subscriptions.forEach(subscription -> subscription.mark(change));
        } catch (IllegalArgumentException unreadable) {
            subscriptions.forEach(Subscription::markAll);
        }
    }

    /** Every broker does this. Where another is quicker, our attempt fails, and the watch shows what is left. */
    private void removeOldNotifications() {
        List<Write> removals = seenAtNanos.entrySet().stream()
                .filter(note -> System.nanoTime() - note.getValue() >= noteLifetime.toNanos())
                .map(note -> Write.delete(pathOf(note.getKey()), Write.ANY_VERSION))
                .toList();
        for (int from = 0; from < removals.size() && !stopped; from += REMOVALS_AT_ONCE) {
            zooKeeper
                    .multi(removals.subList(from, Math.min(removals.size(), from + REMOVALS_AT_ONCE)))
                    .onFailure(failure -> LOG.debug("Old notes of changes stay for now: {}", failure.getMessage()));
        }
    }

    private String pathOf(String note) {
        return source.path + "/" + note;
    }

    /** What one follower has yet to read. A slow follower holds up no other. */
    private final class Subscription {
        private final String entityType;
        private final ChangeHandler changeHandler;
        private final Rounds rounds = new Rounds(this::reread);
        private Set<String> names = new HashSet<>();
        private boolean all = true;

        Subscription(String entityType, ChangeHandler changeHandler) {
            this.entityType = entityType;
            this.changeHandler = changeHandler;
        }

        void mark(ConfigChangeZnode change) {
            if (change.entityType().equals(entityType)) {
                names.add(change.entityName());
            }
        }

        void markAll() {
            all = true;
        }

        void startIfMarked() {
            if (all || !names.isEmpty()) {
                rounds.request();
            }
        }

        private Future<?> reread() {
            Set<String> due = names;
            boolean allDue = all;
            names = new HashSet<>();
            all = false;
            Future<?> read = allDue ? changeHandler.rereadAll() : changeHandler.reread(due);
            return Future.fromCompletionStage(read.toCompletionStage(), context).andThen(outcome -> {
                if (outcome.failed() && ZooKeeperException.isTransient(outcome.cause())) {
                    names.addAll(due);
                    all |= allDue;
                }
            });
        }
    }

    /** Runs work one round at a time. All requests that come during a round share the next. */
    private final class Rounds {
        private final Supplier<Future<?>> work;
        private Future<Void> latest = Future.succeededFuture();
        private boolean nextIsWaiting;

        Rounds(Supplier<Future<?>> work) {
            this.work = work;
        }

        Future<Void> latest() {
            return latest;
        }

        /** Completes with a round that starts after this call. */
        Future<Void> request() {
            if (!nextIsWaiting) {
                nextIsWaiting = true;
                latest = latest.transform(previous -> {
                    nextIsWaiting = false;
                    return untilDone();
                });
            }
            return latest;
        }

        private Future<Void> untilDone() {
            if (stopped) {
                return Future.succeededFuture();
            }
            return Future.succeededFuture()
                    .compose(begun -> work.get().<Void>mapEmpty())
                    .recover(failure -> {
                        if (ZooKeeperException.isTransient(failure)) {
                            return context.owner().timer(RETRY_MS).compose(waited -> untilDone());
                        }
                        FAULTS.error(
                                source.path,
                                "A change noted under {} is not in force: {}",
                                source.path,
                                failure.toString());
                        return Future.failedFuture(failure);
                    });
        }
    }
}
