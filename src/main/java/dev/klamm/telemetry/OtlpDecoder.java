package dev.klamm.telemetry;

import com.google.protobuf.CodedInputStream;
import com.google.protobuf.WireFormat;
import dev.klamm.metrics.ClientTraffic;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Reads the gauges and sums of OpenTelemetry's {@code MetricsData}. It enters only the messages that it knows, none of
 * which holds its own kind, so the input cannot deepen the stack. What it holds is bounded while it reads.
 */
final class OtlpDecoder {
    static final int MAX_SERIES = 1_000;
    static final int MAX_NAME_CHARS = 200;
    static final int MAX_LABELS = 8;
    static final int MAX_LABEL_NAME_CHARS = 64;

    // Each tag is a field's number, shifted by three bits, and its wire type.
    private static final int RESOURCE_METRICS = 1 << 3 | WireFormat.WIRETYPE_LENGTH_DELIMITED;
    private static final int RESOURCE = 1 << 3 | WireFormat.WIRETYPE_LENGTH_DELIMITED;
    private static final int RESOURCE_ATTRIBUTES = 1 << 3 | WireFormat.WIRETYPE_LENGTH_DELIMITED;
    private static final int SCOPE_METRICS = 2 << 3 | WireFormat.WIRETYPE_LENGTH_DELIMITED;
    private static final int METRICS = 2 << 3 | WireFormat.WIRETYPE_LENGTH_DELIMITED;
    private static final int NAME = 1 << 3 | WireFormat.WIRETYPE_LENGTH_DELIMITED;
    private static final int GAUGE = 5 << 3 | WireFormat.WIRETYPE_LENGTH_DELIMITED;
    private static final int SUM = 7 << 3 | WireFormat.WIRETYPE_LENGTH_DELIMITED;
    private static final int DATA_POINTS = 1 << 3 | WireFormat.WIRETYPE_LENGTH_DELIMITED;
    private static final int TEMPORALITY = 2 << 3 | WireFormat.WIRETYPE_VARINT;
    private static final int AS_DOUBLE = 4 << 3 | WireFormat.WIRETYPE_FIXED64;
    private static final int AS_INT = 6 << 3 | WireFormat.WIRETYPE_FIXED64;
    private static final int POINT_ATTRIBUTES = 7 << 3 | WireFormat.WIRETYPE_LENGTH_DELIMITED;
    private static final int KEY = 1 << 3 | WireFormat.WIRETYPE_LENGTH_DELIMITED;
    private static final int VALUE = 2 << 3 | WireFormat.WIRETYPE_LENGTH_DELIMITED;
    private static final int STRING_VALUE = 1 << 3 | WireFormat.WIRETYPE_LENGTH_DELIMITED;
    private static final int BOOL_VALUE = 2 << 3 | WireFormat.WIRETYPE_VARINT;
    private static final int INT_VALUE = 3 << 3 | WireFormat.WIRETYPE_VARINT;
    private static final int DOUBLE_VALUE = 4 << 3 | WireFormat.WIRETYPE_FIXED64;

    private static final int DELTA = 1;
    private static final ByteBuffer EMPTY = ByteBuffer.allocate(0);

    private interface Step {
        void read(ByteBuffer message) throws IOException;
    }

    /** The value is null if it is a list, a map or bytes. */
    private record Attribute(String key, @Nullable String value) {}

    private final Predicate<String> isAskedFor;
    private final TreeSet<PushedSeries> series = new TreeSet<>(PushedSeries.ORDER);
    private String group = "";
    private int omitted;

    private OtlpDecoder(Predicate<String> isAskedFor) {
        this.isAskedFor = isAskedFor;
    }

    /** Throws if the bytes are not Protobuf. */
    static DecodedPush decode(byte[] metricsData, Predicate<String> isAskedFor) throws IOException {
        var decoder = new OtlpDecoder(isAskedFor);
        forEach(ByteBuffer.wrap(metricsData), RESOURCE_METRICS, decoder::readResourceMetrics);
        return new DecodedPush(decoder.group, List.copyOf(decoder.series), decoder.omitted);
    }

    private void readResourceMetrics(ByteBuffer message) throws IOException {
        if (group.isEmpty()) {
            forEach(message, RESOURCE, resource -> forEach(resource, RESOURCE_ATTRIBUTES, this::readGroup));
        }
        forEach(message, SCOPE_METRICS, scope -> forEach(scope, METRICS, this::readMetric));
    }

    private void readGroup(ByteBuffer message) throws IOException {
        Attribute attribute = readAttribute(message);
        if (attribute.key.equals("group_id") && attribute.value != null) {
            group = ClientTraffic.labelOf(attribute.value);
        }
    }

    private void readMetric(ByteBuffer message) throws IOException {
        String name = "";
        ByteBuffer data = null;
        boolean isDelta = false;
        CodedInputStream in = open(message);
        for (int tag; (tag = in.readTag()) != 0; ) {
            switch (tag) {
                case NAME -> name = in.readString();
                case GAUGE, SUM -> {
                    data = in.readByteBuffer();
                    isDelta = tag == SUM && isDelta(data);
                }
                default -> skip(in, tag);
            }
        }
        if (!isAskedFor.test(name)) {
            return;
        }
        if (data == null || name.length() > MAX_NAME_CHARS || !TelemetryText.isValidName(name)) {
            omitted++;
        } else {
            readPoints(data, name, isDelta);
        }
    }

    private static boolean isDelta(ByteBuffer sum) throws IOException {
        CodedInputStream in = open(sum);
        for (int tag; (tag = in.readTag()) != 0; skip(in, tag)) {
            if (tag == TEMPORALITY) {
                return in.readEnum() == DELTA;
            }
        }
        return false;
    }

    private void readPoints(ByteBuffer data, String name, boolean isDelta) throws IOException {
        forEach(data, DATA_POINTS, point -> readPoint(point, name, isDelta));
    }

    private void readPoint(ByteBuffer message, String name, boolean isDelta) throws IOException {
        double value = Double.NaN;
        Map<String, String> labels = new TreeMap<>();
        boolean labelsFit = true;
        CodedInputStream in = open(message);
        for (int tag; (tag = in.readTag()) != 0; ) {
            if (tag == AS_DOUBLE) {
                value = in.readDouble();
            } else if (tag == AS_INT) {
                value = (double) in.readSFixed64();
            } else if (tag == POINT_ATTRIBUTES && labelsFit) {
                labelsFit = addLabel(labels, readAttribute(in.readByteBuffer()));
            } else {
                skip(in, tag);
            }
        }
        if (!Double.isFinite(value)) {
            return; // A client's average of no samples is NaN.
        }
        List<String> inTurn = labels.entrySet().stream()
                .flatMap(label -> Stream.of(label.getKey(), label.getValue()))
                .toList();
        if (!labelsFit || !series.add(new PushedSeries(name, inTurn, value, isDelta))) {
            omitted++;
        } else if (series.size() > MAX_SERIES) {
            series.pollLast();
            omitted++;
        }
    }

    /** Returns false if the series cannot be kept with this label. To Prometheus, an empty label is an absent one. */
    private static boolean addLabel(Map<String, String> labels, Attribute attribute) {
        if (attribute.value == null || attribute.key.length() > MAX_LABEL_NAME_CHARS) {
            return false;
        }
        return attribute.value.isEmpty()
                || (labels.put(TelemetryText.labelName(attribute.key), ClientTraffic.labelOf(attribute.value)) == null
                        && labels.size() <= MAX_LABELS);
    }

    private static Attribute readAttribute(ByteBuffer message) throws IOException {
        String key = "";
        ByteBuffer value = EMPTY;
        CodedInputStream in = open(message);
        for (int tag; (tag = in.readTag()) != 0; ) {
            switch (tag) {
                case KEY -> key = in.readString();
                case VALUE -> value = in.readByteBuffer();
                default -> skip(in, tag);
            }
        }
        return new Attribute(key, readScalar(open(value)));
    }

    private static @Nullable String readScalar(CodedInputStream in) throws IOException {
        return switch (in.readTag()) {
            case 0 -> "";
            case STRING_VALUE -> in.readString();
            case BOOL_VALUE -> Boolean.toString(in.readBool());
            case INT_VALUE -> Long.toString(in.readInt64());
            case DOUBLE_VALUE -> Double.toString(in.readDouble());
            default -> null;
        };
    }

    private static void forEach(ByteBuffer message, int wantedTag, Step step) throws IOException {
        CodedInputStream in = open(message);
        for (int tag; (tag = in.readTag()) != 0; ) {
            if (tag == wantedTag) {
                step.read(in.readByteBuffer());
            } else {
                skip(in, tag);
            }
        }
    }

    /** Skipping a group would recurse, and OTLP has none. */
    private static void skip(CodedInputStream in, int tag) throws IOException {
        int type = WireFormat.getTagWireType(tag);
        if (type == WireFormat.WIRETYPE_START_GROUP || type == WireFormat.WIRETYPE_END_GROUP) {
            throw new IOException("OTLP has no groups");
        }
        in.skipField(tag);
    }

    /** The messages that are read from the result share its bytes. */
    private static CodedInputStream open(ByteBuffer message) {
        CodedInputStream in = CodedInputStream.newInstance(message);
        in.enableAliasing(true);
        return in;
    }
}
