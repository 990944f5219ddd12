package dev.klamm.cli.tool;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.klamm.cli.tool.CommandFailure.Kind;
import dev.klamm.ops.OffsetPosition;
import dev.klamm.registry.client.Decoded;
import dev.klamm.registry.client.RecordDecoder.Part;
import java.io.ByteArrayOutputStream;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRebalanceListener;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.RebalanceInProgressException;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.utils.Time;
import org.apache.kafka.common.utils.Timer;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "consume", description = "Print a topic's records, one a line, and wait for more.")
final class ConsumeCommand implements Runnable {
    private static final Duration POLL = Duration.ofMillis(100);
    private static final long LEAVE_TIMEOUT_SECONDS = 5;
    /** Decoded records can be far larger than what was fetched. */
    private static final int MAX_BUFFERED_BYTES = 1 << 20;

    private static final long UNKNOWN = -1;
    private static final int TOLERATED_FAILED_REBALANCES = 3;

    @Parameters(paramLabel = "TOPIC")
    String topic = "";

    @Option(names = "--from", paramLabel = "POSITION", description = Units.POSITIONS + ". Default: start.")
    @Nullable
    OffsetPosition from;

    @Mixin
    PartitionOption choice = new PartitionOption();

    @Option(
            names = {"-g", "--group"},
            paramLabel = "GROUP",
            description = "Read as a member, and commit what is printed. --from applies where it has no offset.")
    @Nullable
    String group;

    @Option(
            names = "--share",
            paramLabel = "GROUP",
            description =
                    "Read as a member of a share group, and accept what is printed. --from applies where it has not begun.")
    @Nullable
    String share;

    @Option(
            names = {"-n", "--max-records"},
            paramLabel = "N",
            description = "Stop after so many records.")
    long remaining = Long.MAX_VALUE;

    @Option(
            names = {"-e", "--exit-at-end"},
            description = "Stop at the end that the topic has now.")
    boolean exitAtEnd;

    @Option(names = "--key-separator", paramLabel = "TEXT", description = "Print the key and this before each value.")
    @Nullable
    String separator;

    @Option(names = "--read-committed", description = "Leave out the records of open and aborted transactions.")
    boolean readCommitted;

    @Option(names = "--decode", description = "Print as JSON what has a schema, into a pipe as on a terminal.")
    boolean decode;

    @Option(names = "--raw", description = "Decode nothing, and call no schema registry.")
    boolean raw;

    @Mixin
    RegistryOption registry = new RegistryOption();

    private final CommandSession session;
    private @Nullable ConsumedRecordDecoder decoder;
    private volatile boolean stopping;
    private boolean assigned;

    ConsumeCommand(CommandSession session) {
        this.session = session;
    }

    @Override
    public void run() {
        if (share != null) {
            checkShareOptions();
        }
        if ((group != null || share != null) && choice.indexes != null) {
            throw new CommandFailure(
                    Kind.USAGE, "A group's members are assigned their partitions.", "Leave out --partition.");
        }
        if (raw && decode) {
            throw new CommandFailure(Kind.USAGE, "--raw and --decode contradict each other.", "Choose one.");
        }
        boolean askedToDecode = decode || registry.url != null;
        if (raw || !(askedToDecode || session.json || session.terminal.outIsTty())) {
            consume();
            return;
        }
        try (var schemas = new ConsumedRecordDecoder(session, registry, topic, askedToDecode)) {
            decoder = schemas;
            consume();
        }
    }

    private void checkShareOptions() {
        if (group != null) {
            throw new CommandFailure(Kind.USAGE, "--share and --group contradict each other.", "Choose one.");
        }
        if (exitAtEnd) {
            throw new CommandFailure(
                    Kind.USAGE,
                    "A member of a share group has no position that could reach the end.",
                    "Use --max-records in place of --exit-at-end.");
        }
        if (readCommitted) {
            throw new CommandFailure(
                    Kind.USAGE,
                    "The members of a share group have one isolation level.",
                    "Leave out --read-committed, and run: klamm configs set --group GROUP share.isolation.level=read_committed");
        }
    }

    private void consume() {
        List<TopicPartition> partitions = choice.ledIn(session, topic);
        // On Ctrl-C, let the consumer leave its group, which would otherwise wait for the session timeout.
        var closed = new CompletableFuture<Boolean>();
        var shutdownHook = new Thread(() -> {
            stopping = true;
            closed.completeOnTimeout(false, LEAVE_TIMEOUT_SECONDS, TimeUnit.SECONDS)
                    .join();
        });
        Runtime.getRuntime().addShutdownHook(shutdownHook);
        try {
            if (share == null) {
                readPartitions(AdminLookups.offsets(
                        session.admin(), partitions, Objects.requireNonNullElse(from, OffsetPosition.START)));
            } else {
                var reader = new ShareGroupReader(session, share, topic, () -> stopping);
                reader.begin(partitions, from);
                reader.read(remaining, this::beforePoll, this::print);
            }
        } catch (CommandSession.OutputClosed enough) {
            // As with `| head`: the reader has what it wanted.
        } finally {
            closed.complete(true);
        }
    }

    private void readPartitions(Map<TopicPartition, Long> starts) {
        var bytes = new ByteArrayDeserializer();
        try (var consumer = new KafkaConsumer<>(settings(), bytes, bytes)) {
            try {
                read(consumer, starts);
            } catch (TimeoutException e) {
                CommandFailure failure = CommandFailure.of(e, consumer.metrics());
                // An orderly close would wait for the same brokers again.
                consumer.close(CloseOptions.timeout(Duration.ZERO));
                throw failure;
            }
        }
    }

    private void read(Consumer<byte[], byte[]> consumer, Map<TopicPartition, Long> starts) {
        Map<TopicPartition, Long> ends = exitAtEnd ? consumer.endOffsets(starts.keySet()) : Map.of();
        begin(consumer, starts);
        Timer stalled = Time.SYSTEM.timer(session.connection.timeout);
        long leftBefore = UNKNOWN;
        while (!stopping && remaining > 0) {
            if (!assigned) {
                join(consumer, ends);
                leftBefore = UNKNOWN;
                continue;
            }
            if (exitAtEnd) {
                long left = leftToRead(consumer, ends);
                stalled.update();
                if (left == 0) {
                    return;
                } else if (left != leftBefore) {
                    stalled.reset(session.connection.timeoutMs());
                } else if (stalled.isExpired()) {
                    throw new TimeoutException("no record came, with up to " + left + " left to read");
                }
                leftBefore = left;
            }
            printNext(consumer, ends);
        }
    }

    /**
     * A rebalance may rightly outlast the timeout, as when it waits for a dead member. But the consumer also repeats one
     * that fails, as on a coordinator's full disk, for ever and in silence.
     */
    private void join(Consumer<byte[], byte[]> consumer, Map<TopicPartition, Long> ends) {
        Timer timer = Time.SYSTEM.timer(session.connection.timeout);
        long failedBefore = failedRebalances(consumer);
        while (!stopping && !assigned) {
            timer.update();
            long failed = failedRebalances(consumer) - failedBefore;
            if (timer.isExpired() && failed > TOLERATED_FAILED_REBALANCES) {
                throw new TimeoutException(failed + " attempts to join the group " + group + " failed");
            }
            printNext(consumer, ends);
        }
    }

    private static long failedRebalances(Consumer<byte[], byte[]> consumer) {
        return consumer.metrics().values().stream()
                .filter(metric -> metric.metricName().name().equals("failed-rebalance-total"))
                .mapToLong(metric -> ((Number) metric.metricValue()).longValue())
                .sum();
    }

    private Map<String, Object> settings() {
        Map<String, Object> settings = session.connection.clientSettings();
        settings.put("enable.auto.commit", false);
        settings.put("allow.auto.create.topics", false);
        settings.putIfAbsent("auto.offset.reset", "earliest");
        // Closing the consumer waits for the fetch in flight, so keep that short.
        settings.putIfAbsent("fetch.max.wait.ms", (int) POLL.toMillis());
        settings.compute("group.id", (key, inFile) -> group);
        if (readCommitted) {
            settings.put("isolation.level", "read_committed");
        }
        return settings;
    }

    private void begin(Consumer<byte[], byte[]> consumer, Map<TopicPartition, Long> starts) {
        if (group == null) {
            consumer.assign(starts.keySet());
            starts.forEach(consumer::seek);
            assigned = true;
            return;
        }
        // This fails within the timeout if the group has no coordinator, for which polling would wait for ever.
        consumer.committed(starts.keySet());
        consumer.subscribe(List.of(topic), new ConsumerRebalanceListener() {
            @Override
            public void onPartitionsAssigned(Collection<TopicPartition> partitions) {
                Map<TopicPartition, OffsetAndMetadata> committed = consumer.committed(Set.copyOf(partitions));
                partitions.stream()
                        .filter(id -> committed.get(id) == null)
                        .forEach(id -> consumer.seek(id, starts.getOrDefault(id, 0L)));
                assigned = true;
            }

            @Override
            public void onPartitionsRevoked(Collection<TopicPartition> partitions) {
                assigned = false;
            }
        });
    }

    private static long leftToRead(Consumer<byte[], byte[]> consumer, Map<TopicPartition, Long> ends) {
        return consumer.assignment().stream()
                .mapToLong(id -> Math.max(0, ends.getOrDefault(id, 0L) - consumer.position(id)))
                .sum();
    }

    /** Commits only after printing, so that the group never skips a record that was not printed. */
    private void printNext(Consumer<byte[], byte[]> consumer, Map<TopicPartition, Long> ends) {
        beforePoll();
        var text = new ByteArrayOutputStream();
        Map<TopicPartition, OffsetAndMetadata> printed = new HashMap<>();
        for (ConsumerRecord<byte[], byte[]> record : consumer.poll(POLL)) {
            var id = new TopicPartition(record.topic(), record.partition());
            if (remaining > 0 && record.offset() < ends.getOrDefault(id, Long.MAX_VALUE)) {
                append(text, record);
                printed.put(id, new OffsetAndMetadata(record.offset() + 1, record.leaderEpoch(), ""));
                remaining--;
            }
            if (text.size() >= MAX_BUFFERED_BYTES) {
                session.write(text.toByteArray());
                text.reset();
            }
        }
        session.write(text.toByteArray());
        if (group != null && !printed.isEmpty()) {
            try {
                consumer.commitSync(printed);
            } catch (RebalanceInProgressException e) {
                session.note("The group is rebalancing, so some records may be read again.");
            }
        }
    }

    private void beforePoll() {
        if (decoder != null) {
            decoder.onPoll();
        }
    }

    private void print(ConsumerRecord<byte[], byte[]> record) {
        var text = new ByteArrayOutputStream();
        append(text, record);
        session.write(text.toByteArray());
    }

    private void append(ByteArrayOutputStream text, ConsumerRecord<byte[], byte[]> record) {
        if (session.json) {
            text.writeBytes(JsonRecordFormat.format(record, decoded(record, Part.KEY), decoded(record, Part.VALUE))
                    .getBytes(UTF_8));
            return;
        }
        if (separator != null) {
            text.writeBytes(shown(record.key(), decoded(record, Part.KEY)));
            text.writeBytes(separator.getBytes(UTF_8));
        }
        text.writeBytes(shown(record.value(), decoded(record, Part.VALUE)));
        text.write('\n');
    }

    private @Nullable Decoded decoded(ConsumerRecord<byte[], byte[]> record, Part part) {
        return decoder == null ? null : decoder.decode(record, part);
    }

    /** What names a schema is JSON, or else hex. Plain text, whose schema can only be in a header, stays as it is. */
    private byte[] shown(byte @Nullable [] bytes, @Nullable Decoded decoded) {
        if (bytes == null || decoded == null) {
            return shown(bytes);
        } else if (decoded.json() != null) {
            return shown(decoded.text().getBytes(UTF_8));
        }
        boolean plain = new String(bytes, UTF_8).chars().noneMatch(c -> Character.isISOControl(c) || c == '\uFFFD');
        return plain ? shown(bytes) : HexFormat.of().formatHex(bytes).getBytes(UTF_8);
    }

    /** Escapes control characters for a terminal. A pipe gets the bytes unchanged. */
    private byte[] shown(byte @Nullable [] bytes) {
        if (bytes == null) {
            return "null".getBytes(UTF_8);
        }
        return session.terminal.outIsTty()
                ? Terminal.escape(new String(bytes, UTF_8)).getBytes(UTF_8)
                : bytes;
    }
}
