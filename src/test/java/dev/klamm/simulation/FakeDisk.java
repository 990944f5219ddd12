package dev.klamm.simulation;

import dev.klamm.config.TopicConfig;
import dev.klamm.log.Disk;
import dev.klamm.log.Log;
import dev.klamm.log.LogMove;
import dev.klamm.partition.Logs;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.function.Consumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.errors.KafkaStorageException;

/** One broker's logs, across the lives of its process. */
final class FakeDisk implements Logs, Disk {
    /** A whole log, or the records that were cut from one. It survives a loss of power. */
    record Stray(TopicPartition partition, Uuid topicId, List<Batch> batches) {}

    final Flaw flaw;
    /** What was set aside, oldest first. */
    final List<Stray> strays = new ArrayList<>();

    private final World world;
    private final Map<TopicPartition, FakeLog> logs = new LinkedHashMap<>();
    private FakeProcess process;
    private boolean failed;

    FakeDisk(World world, Flaw flaw) {
        this.world = world;
        this.flaw = flaw;
    }

    void mount(FakeProcess owner) {
        process = owner;
        logs.values().forEach(log -> log.recoverUpTo(log.endOffset()));
    }

    /** Null where there is none. */
    FakeLog log(TopicPartition partition) {
        return logs.get(partition);
    }

    /** Each log keeps some of what was not flushed, and often none of it. */
    void loseUnflushed() {
        for (FakeLog log : logs.values()) {
            int unflushed = (int) (log.endOffset() - log.flushedOffset());
            log.recoverUpTo(log.flushedOffset() + (world.chance(0.5) ? 0 : world.between(0, unflushed)));
        }
    }

    void wipe() {
        logs.clear();
        strays.clear();
        failed = false;
    }

    void fail() {
        failed = true;
    }

    boolean isCold() {
        return world.chance(0.1);
    }

    /** Does the work after a disk's delay, unless the process dies first. */
    Future<Void> later(Runnable work) {
        return run(() -> {
            work.run();
            return null;
        });
    }

    @Override
    public <T> Future<T> run(Callable<T> task) {
        Promise<Void> waited = Promise.promise();
        process.schedule(world.between(1, 10), waited::complete);
        return waited.future().compose(done -> {
            try {
                return Future.succeededFuture(task.call());
            } catch (Exception e) {
                return Future.failedFuture(e);
            }
        });
    }

    @Override
    public Collection<Log> existing() {
        return List.copyOf(logs.values());
    }

    @Override
    public Future<Log> create(TopicPartition partition, Uuid topicId, TopicConfig config) {
        return failed
                ? Future.failedFuture(new KafkaStorageException("The simulated disk has failed"))
                : run(() -> logs.computeIfAbsent(partition, absent -> new FakeLog(this, partition, topicId, config)));
    }

    @Override
    public Future<Void> finishMove(Log log, LogMove move, Consumer<Log> switchTo) {
        throw new UnsupportedOperationException("A simulated broker has one directory");
    }

    @Override
    public boolean mayHideLogs() {
        return false;
    }

    @Override
    public Future<Void> adopt(Log log, Uuid topicId) {
        throw new UnsupportedOperationException("Simulated logs are made with their topic's id");
    }

    @Override
    public Future<Void> delete(Log log) {
        return later(() -> logs.remove(log.partition()));
    }

    @Override
    public Future<Void> setAside(Log log) {
        return later(() -> strays.add(logs.remove(log.partition()).strayFrom(0)));
    }

    @Override
    public Collection<TopicPartition> unopened() {
        return List.of();
    }

    @Override
    public Future<Void> removeUnopened(TopicPartition partition, Uuid deletedTopicId) {
        return Future.succeededFuture();
    }

    @Override
    public boolean isOffline(Log log) {
        return failed;
    }

    @Override
    public void onFailure(Log log, Throwable cause) {
        fail();
    }
}
