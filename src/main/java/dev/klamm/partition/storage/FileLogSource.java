package dev.klamm.partition.storage;

import dev.klamm.config.TopicConfig;
import dev.klamm.log.Log;
import dev.klamm.log.dir.LogManager;
import dev.klamm.log.dir.LogMove;
import dev.klamm.log.dir.StoredLog;
import dev.klamm.log.io.BlockingExecutor;
import dev.klamm.log.io.DirectoryExecutor;
import dev.klamm.partition.LogSource;
import io.vertx.core.Future;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;

/** The logs on disk that belong to one replica manager. */
public final class FileLogSource implements LogSource {
    private final LogManager store;
    private final BlockingExecutor sharedWorkers;
    private final Function<DirectoryExecutor, BlockingExecutor> workersOf;
    private final TopicConfig defaults;
    private final Predicate<TopicPartition> ownsPartition;
    private final Map<TopicPartition, StoredLog> attached = new HashMap<>();

    /** The originals of moved logs, until they are deleted. One that stays would be loaded at the next start. */
    private final Map<TopicPartition, StoredLog> movedOriginals = new HashMap<>();

    /** {@code sharedWorkers} runs the work that is not tied to a single directory. */
    public FileLogSource(
            LogManager store,
            BlockingExecutor sharedWorkers,
            Function<DirectoryExecutor, BlockingExecutor> workersOf,
            TopicConfig defaults,
            Predicate<TopicPartition> ownsPartition) {
        this.store = store;
        this.sharedWorkers = sharedWorkers;
        this.workersOf = workersOf;
        this.defaults = defaults;
        this.ownsPartition = ownsPartition;
    }

    @Override
    public Collection<Log> existing() {
        return store.logs().stream()
                .filter(stored -> ownsPartition.test(stored.partition()))
                .map(stored -> attach(stored, defaults))
                .toList();
    }

    @Override
    public Future<Log> create(TopicPartition partition, Uuid topicId, TopicConfig config) {
        return Future.succeededFuture(partition)
                .map(store::place)
                .compose(placed -> workersOf.apply(placed.work()).run(() -> placed.create(topicId)))
                .map(stored -> attach(stored, config));
    }

    @Override
    public Future<Void> assignTopicId(Log log, Uuid topicId) {
        StoredLog stored = storedOf(log);
        return workersOf.apply(stored.work()).perform(() -> store.assignTopicId(stored, topicId));
    }

    @Override
    public Future<Void> delete(Log log) {
        return remove(log, store::delete);
    }

    @Override
    public Future<Void> setAside(Log log) {
        return remove(log, store::setAside);
    }

    private Future<Void> remove(Log log, Consumer<StoredLog> disposal) {
        StoredLog stored = storedOf(log);
        return stored.detach()
                .transform(detached -> workersOf.apply(stored.work()).perform(() -> disposal.accept(stored)))
                .andThen(deleted -> {
                    if (deleted.succeeded()) {
                        attached.remove(log.partition());
                    }
                });
    }

    @Override
    public Future<Void> finishMove(Log log, LogMove move, Consumer<Log> switchTo) {
        return log.flush().compose(flushed -> sharedWorkers.run(move::arrive)).compose(arrived -> {
            StoredLog original = move.source();
            movedOriginals.put(log.partition(), original);
            switchTo.accept(attach(arrived, log.config()));
            return original.detach()
                    .compose(detached -> sharedWorkers.perform(move::retireSource))
                    .onSuccess(retired -> movedOriginals.remove(log.partition()));
        });
    }

    @Override
    public boolean mayHideLogs() {
        return store.mayHideLogs();
    }

    @Override
    public Collection<TopicPartition> unopened() {
        return store.damaged().keySet().stream().filter(ownsPartition).toList();
    }

    @Override
    public boolean isCorrupt(TopicPartition partition) {
        return store.isCorrupt(partition);
    }

    @Override
    public Future<Void> removeUnopened(TopicPartition partition, Uuid deletedTopicId) {
        return sharedWorkers.perform(() -> store.removeDamaged(partition, deletedTopicId));
    }

    @Override
    public boolean isOffline(Log log) {
        StoredLog original = movedOriginals.get(log.partition());
        return store.isOffline(storedOf(log)) || (original != null && store.isOffline(original));
    }

    @Override
    public boolean isStalled(TopicPartition partition) {
        return store.isStalled(partition);
    }

    @Override
    public void requireRecovery(Log log) {
        StoredLog stored = attached.get(log.partition());
        if (stored != null) {
            stored.requireRecovery();
        }
    }

    @Override
    public void onFailure(Log log, Throwable cause) {
        StoredLog stored = storedOf(log);
        sharedWorkers.perform(() -> store.onFailure(stored, cause));
    }

    /** Completes once no log has work under way, except in a directory that has stalled. */
    public Future<?> detachAll() {
        return Future.join(attached.values().stream()
                        .map(stored -> stored.work()
                                .unlessStalled(() -> stored.detach().toCompletionStage()))
                        .map(Future::fromCompletionStage)
                        .toList())
                .otherwiseEmpty();
    }

    private Log attach(StoredLog stored, TopicConfig config) {
        attached.put(stored.partition(), stored);
        return stored.attach(workersOf.apply(stored.work()), config);
    }

    private StoredLog storedOf(Log log) {
        return Objects.requireNonNull(attached.get(log.partition()));
    }
}
