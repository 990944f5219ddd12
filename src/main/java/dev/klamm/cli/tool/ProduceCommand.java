package dev.klamm.cli.tool;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.klamm.cli.tool.CommandFailure.Kind;
import java.io.BufferedInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "produce", description = "Write records: the values given, or else each line of standard input.")
final class ProduceCommand implements Runnable {
    record Written(String topic, long records) {}

    /** Bounds the memory for input with no line ends. It exceeds the default of socket.request.max.bytes. */
    private static final int MAX_LINE_BYTES = 128 << 20;

    @Parameters(index = "0", paramLabel = "TOPIC")
    String topic = "";

    @Parameters(index = "1..*", paramLabel = "VALUE")
    List<String> values = new ArrayList<>();

    @Option(
            names = {"-k", "--key"},
            paramLabel = "KEY",
            description = "The key of every record.")
    @Nullable
    String key;

    @Option(names = "--key-separator", paramLabel = "TEXT", description = "Take what precedes it as the key.")
    @Nullable
    String separator;

    @Option(names = "--null-marker", paramLabel = "TEXT", description = "The value that stands for a tombstone.")
    @Nullable
    String nullMarker;

    @Option(names = "--from-json", description = "Read records as consume --json prints them.")
    boolean fromJson;

    @Option(
            names = {"-H", "--header"},
            paramLabel = "KEY=VALUE",
            description = "A header of every record; may be repeated.")
    @Nullable
    Map<String, String> headers;

    @Option(
            names = {"-p", "--partition"},
            paramLabel = "N",
            description = "Default: chosen by the key.")
    @Nullable
    Integer partition;

    private final CommandSession session;
    private final AtomicLong acknowledged = new AtomicLong();
    private final AtomicReference<@Nullable Exception> firstFailure = new AtomicReference<>();

    ProduceCommand(CommandSession session) {
        this.session = session;
    }

    @Override
    public void run() {
        if ((key != null && separator != null)
                || (fromJson && (key != null || separator != null || nullMarker != null))) {
            throw new CommandFailure(Kind.USAGE, "The options name the key or the value in two ways.", "Choose one.");
        }
        if (partition != null) {
            AdminLookups.partitions(session.admin(), topic, List.of(partition));
        }
        var serializer = new ByteArraySerializer();
        try (var producer = new KafkaProducer<>(session.connection.clientSettings(), serializer, serializer)) {
            sendAll(producer);
        } catch (RuntimeException e) {
            firstFailure.compareAndSet(null, e);
        }
        String outcome = Units.count(acknowledged.get(), "record") + " to " + topic;
        Exception failure = firstFailure.get();
        if (failure != null) {
            if (acknowledged.get() > 0) {
                session.note("Wrote only " + outcome + ".");
            }
            throw CommandFailure.of(failure);
        }
        session.done("Wrote " + outcome + ".", new Written(topic, acknowledged.get()));
    }

    private void sendAll(Producer<byte[], byte[]> producer) {
        if (values.isEmpty() && session.terminal.inIsTty()) {
            session.note("Type one record a line, and Ctrl-D to end.");
        }
        var in = new BufferedInputStream(session.terminal.in());
        for (long number = 1; firstFailure.get() == null; number++) {
            byte[] line = values.isEmpty() ? readLine(in) : argument(number);
            if (line == null) {
                return;
            }
            ProducerRecord<byte[], byte[]> record = record(line, "line " + number);
            if (headers != null) {
                headers.forEach((name, value) -> record.headers().add(name, value.getBytes(UTF_8)));
            }
            send(producer, record);
        }
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The callback has the outcome.
    private void send(Producer<byte[], byte[]> producer, ProducerRecord<byte[], byte[]> record) {
        producer.send(record, (position, failure) -> {
            if (failure == null) {
                acknowledged.incrementAndGet();
            } else {
                firstFailure.compareAndSet(null, failure);
            }
        });
    }

    private byte @Nullable [] argument(long number) {
        return number > values.size() ? null : values.get((int) number - 1).getBytes(UTF_8);
    }

    private ProducerRecord<byte[], byte[]> record(byte[] line, String origin) {
        if (fromJson) {
            return JsonRecordFormat.parse(text(line, origin), origin, topic, partition);
        }
        byte[] keyBytes = key == null ? null : key.getBytes(UTF_8);
        byte[] value = line;
        if (separator != null) {
            // Latin-1 has one character for each byte, so the search works on any encoding.
            String wanted = new String(separator.getBytes(UTF_8), ISO_8859_1);
            int at = new String(line, ISO_8859_1).indexOf(wanted);
            if (at < 0) {
                throw new CommandFailure(
                        Kind.USAGE, "There is no \"" + separator + "\" in " + origin + ".", "Give it a key.");
            }
            keyBytes = Arrays.copyOf(line, at);
            value = Arrays.copyOfRange(line, at + wanted.length(), line.length);
        }
        boolean tombstone = nullMarker != null && Arrays.equals(value, nullMarker.getBytes(UTF_8));
        return new ProducerRecord<>(topic, partition, keyBytes, tombstone ? null : value);
    }

    private static String text(byte[] line, String origin) {
        try {
            return UTF_8.newDecoder().decode(ByteBuffer.wrap(line)).toString().replaceFirst("^\uFEFF", "");
        } catch (CharacterCodingException e) {
            throw new CommandFailure(Kind.USAGE, "The JSON of " + origin + " is not in UTF-8.", "Convert the input.");
        }
    }

    /** Returns a line without its LF or CRLF, or null at the end of the input. */
    private static byte @Nullable [] readLine(InputStream in) {
        var line = new ByteArrayOutputStream();
        try {
            for (int next = in.read(); next != '\n'; next = in.read()) {
                if (next < 0) {
                    return line.size() == 0 ? null : line.toByteArray();
                }
                if (line.size() == MAX_LINE_BYTES) {
                    throw new CommandFailure(
                            Kind.USAGE, "A line is longer than " + Units.size(MAX_LINE_BYTES) + ".", "");
                }
                line.write(next);
            }
        } catch (IOException e) {
            throw new UncheckedIOException("Cannot read the input", e);
        }
        byte[] bytes = line.toByteArray();
        return bytes.length > 0 && bytes[bytes.length - 1] == '\r' ? Arrays.copyOf(bytes, bytes.length - 1) : bytes;
    }
}
