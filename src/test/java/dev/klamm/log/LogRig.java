package dev.klamm.log;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.klamm.config.BrokerConfig;
import dev.klamm.config.TopicConfig;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.Callable;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.record.internal.RecordBatch;
import org.jspecify.annotations.Nullable;

/**
 * One log in real files, with the test's thread as its owner and as its workers. A worker's task runs only when the
 * test waits for something, and then in a seeded order.
 */
final class LogRig implements Disk, AutoCloseable {
    static final TopicPartition PARTITION = new TopicPartition("t", 0);

    long nowMs = TestBatch.T0;
    int leaderEpoch;
    /** They count from the next restart. */
    final Map<String, String> brokerSettings = new HashMap<>(Map.of("log.retention.check.interval.ms", "1"));

    private final Path root;
    private final Map<String, String> settings = new HashMap<>();
    private final List<Runnable> tasks = new ArrayList<>();
    private final Random order = new Random(1);
    private Path directory;
    private int copyCount;
    private @Nullable LogStore store;
    private @Nullable StoredLog stored;
    private @Nullable Log log;

    /** The topic's settings, each as "key=value". */
    LogRig(Path root, String... topicSettings) {
        this.root = root;
        this.directory = root.resolve("logs");
        set(topicSettings);
        open(directory);
    }

    Log log() {
        return requireNonNull(log, () -> "Not loaded: " + store().damaged());
    }

    LogStore store() {
        return requireNonNull(store);
    }

    StoredLog stored() {
        return requireNonNull(stored);
    }

    LogFiles files() {
        return stored().files();
    }

    /** The last compaction that the log has offered. */
    @Nullable
    Compaction compaction() {
        return stored().compaction();
    }

    Path folder() {
        return folderIn(directory);
    }

    static Path folderIn(Path directory) {
        return directory.resolve(PARTITION.toString());
    }

    static List<Path> files(Path folder, String suffix) throws IOException {
        return Disks.list(folder).stream()
                .filter(file -> file.toString().endsWith(suffix))
                .sorted()
                .toList();
    }

    List<Long> segmentBases() {
        return files().segments().stream().map(Segment::baseOffset).toList();
    }

    void set(String... topicSettings) {
        for (String setting : topicSettings) {
            String[] parts = setting.split("=", 2);
            settings.put(parts[0], parts[1]);
        }
        if (log != null) {
            log.reconfigure(TopicConfig.of(broker(), settings));
        }
    }

    @Override
    public <T> Future<T> run(Callable<T> task) {
        Promise<T> outcome = Promise.promise();
        tasks.add(() -> {
            T result;
            try {
                result = task.call();
            } catch (Exception e) {
                outcome.fail(e);
                return;
            }
            outcome.complete(result);
        });
        return outcome.future();
    }

    /** Returns how many tasks ran. */
    int runAllTasks() {
        int count = 0;
        for (; !tasks.isEmpty(); count++) {
            tasks.remove(order.nextInt(tasks.size())).run();
        }
        return count;
    }

    /** Runs the newest tasks first, so that older ones, such as the flush after a roll, are left waiting. */
    <T extends @Nullable Object> T await(Future<T> future) {
        while (!future.isComplete()) {
            tasks.remove(tasks.size() - 1).run();
        }
        if (future.failed()) {
            throw future.cause() instanceof RuntimeException e ? e : new IllegalStateException(future.cause());
        }
        return future.result();
    }

    Appended append(TestBatch batch) throws IOException {
        return append(batch.build(), Origin.CLIENT);
    }

    Appended append(ByteBuffer batch, Origin origin) throws IOException {
        makeRoomFor(batch);
        Appended appended = log().appendAsLeader(batch, origin, leaderEpoch, nowMs);
        log().writeStaged();
        return appended;
    }

    void end(long producerId, int producerEpoch, boolean commits) throws IOException {
        append(TestBatch.marker(producerId, producerEpoch, commits, 0), Origin.COORDINATOR);
    }

    void replicate(ByteBuffer batch) throws IOException {
        replicate(batch, new LeaderOffsets(0, 0));
    }

    void replicate(ByteBuffer batch, LeaderOffsets leader) throws IOException {
        makeRoomFor(batch);
        log().appendAsFollower(batch, leader, nowMs);
        log().writeStaged();
    }

    void commit() {
        log().setHighWatermark(log().endOffset());
    }

    void maintain() {
        await(log().maintain(nowMs));
        runAllTasks();
    }

    /** Every batch from the start offset on. */
    List<RecordBatch> batches() throws IOException {
        List<RecordBatch> all = new ArrayList<>();
        long offset = log().startOffset();
        for (LogSlice slice; (slice = await(log().read(offset, Long.MAX_VALUE, 1 << 20))) != null; ) {
            all.addAll(Seen.batchesIn(take(slice)));
            offset = all.get(all.size() - 1).nextOffset();
        }
        assertThat(offset).as("where a reader ends").isEqualTo(log().endOffset());
        return all;
    }

    List<Seen> records() throws IOException {
        return batches().stream().flatMap(batch -> Seen.in(batch).stream()).toList();
    }

    /** What a consumer of committed records gets, by the rule that Kafka's clients follow for each fetch. */
    List<Seen> committed(long fromOffset, int maxBytes) throws IOException {
        List<Seen> all = new ArrayList<>();
        long offset = fromOffset;
        for (CommittedSlice read;
                (read = await(log().readCommitted(offset, log().lastStableOffset(), maxBytes))) != null; ) {
            List<AbortedTransaction> ahead = new ArrayList<>(read.aborted());
            Set<Long> aborting = new HashSet<>();
            for (RecordBatch batch : Seen.batchesIn(take(read.slice()))) {
                while (!ahead.isEmpty() && ahead.get(0).firstOffset() <= batch.lastOffset()) {
                    aborting.add(ahead.remove(0).producerId());
                }
                if (isAbortMarker(batch)) {
                    aborting.remove(batch.producerId());
                } else if (!batch.isTransactional() || !aborting.contains(batch.producerId())) {
                    all.addAll(Seen.in(batch));
                }
                offset = batch.nextOffset();
            }
        }
        all.removeIf(seen -> seen.offset() < fromOffset);
        return all;
    }

    List<String> committed() throws IOException {
        return Seen.brief(committed(log().startOffset(), 1 << 20));
    }

    static boolean isAbortMarker(RecordBatch batch) {
        return batch.isControlBatch() && batch.iterator().next().key().getShort(Short.BYTES) == 0;
    }

    static ByteBuffer bytesOf(RecordBatch batch) {
        ByteBuffer bytes = ByteBuffer.allocate(batch.sizeInBytes());
        batch.writeTo(bytes);
        return bytes.flip();
    }

    /** Copies and releases the slice. */
    static ByteBuffer take(LogSlice slice) throws IOException {
        ByteBuffer bytes = ByteBuffer.allocate(slice.sizeBytes());
        slice.copyTo(bytes, 0);
        slice.release();
        return bytes.flip();
    }

    void restart() {
        continueIn(directory);
    }

    /** What a killed process would leave now: a copy of the log directory. */
    Path copy() throws IOException {
        Path copy = root.resolve("logs-" + ++copyCount);
        copyTree(directory, copy);
        return copy;
    }

    void continueIn(Path logDirectory) {
        close();
        open(logDirectory);
    }

    @Override
    public void close() {
        if (stored != null) {
            await(stored.detach());
        }
        store().close();
        stored = null;
        log = null;
    }

    BrokerConfig broker() {
        Map<String, String> all = new HashMap<>(brokerSettings);
        all.put("log.dirs", directory.toString());
        return BrokerConfig.of(all);
    }

    private void open(Path logDirectory) {
        directory = logDirectory;
        store = LogStore.open(broker());
        store.recover();
        if (store.damaged().isEmpty()) {
            stored = store.logs().isEmpty()
                    ? store.place(PARTITION).create(Uuid.randomUuid())
                    : store.logs().get(0);
            log = stored.attach(this, TopicConfig.of(broker(), settings));
        }
    }

    private void makeRoomFor(ByteBuffer batch) {
        if (!log().hasRoomFor(batch, nowMs)) {
            await(log().makeRoomFor(batch, nowMs));
        }
    }

    static void copyTree(Path source, Path target) throws IOException {
        try {
            Files.copy(source, target);
        } catch (NoSuchFileException e) {
            return; // Deleted segments are unlinked in the background.
        }
        if (Files.isDirectory(source)) {
            for (Path entry : Disks.list(source)) {
                copyTree(entry, target.resolve(entry.getFileName()));
            }
        }
    }
}
