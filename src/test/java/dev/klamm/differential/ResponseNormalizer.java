package dev.klamm.differential;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.apache.kafka.common.record.internal.Record;
import org.apache.kafka.common.record.internal.RecordBatch;

/**
 * Reduces the responses of one script run to what two brokers must agree on. Ids become placeholders, numbered in order
 * of appearance, so that a wrong id still shows. Times, ports and messages are masked or dropped. Lists of structs
 * become maps by each struct's identifying fields, since their order is not part of the protocol.
 */
final class ResponseNormalizer {
    private static final Set<String> MESSAGES =
            Set.of("ErrorMessage", "AcknowledgeErrorMessage", "BatchIndexErrorMessage", "Documentation");
    private static final Set<String> ARBITRARY = Set.of("Port", "SessionId", "TotalBytes", "UsableBytes");
    private static final Set<String> IN_ORDER = Set.of("Synonyms", "AbortedTransactions");
    private static final List<String> IDENTIFYING = List.of(
            "Name",
            "Topic",
            "TopicName",
            "Partition",
            "PartitionIndex",
            "PartitionId",
            "Index",
            "GroupId",
            "Key",
            "ApiKey",
            "TransactionalId",
            "MemberId",
            "ProducerId",
            "LogDir",
            "User",
            "Mechanism",
            "ResourceType",
            "ResourceName",
            "PatternType",
            "Principal",
            "Operation",
            "PermissionType",
            "Entity",
            "EntityType");
    private static final Pattern RANDOM_TEXT = Pattern.compile("\\p{XDigit}{8}(-\\p{XDigit}{4}){3}-\\p{XDigit}{12}");

    private final ComparedBroker comparedBroker;
    private final String suffix;
    private final Map<Object, String> placeholders = new HashMap<>();

    ResponseNormalizer(ComparedBroker comparedBroker, String suffix) {
        this.comparedBroker = comparedBroker;
        this.suffix = suffix;
    }

    void name(Object id, String placeholder) {
        placeholders.put(id, "<" + placeholder + ">");
    }

    Map<String, Object> of(Map<?, ?> struct) {
        Map<String, Object> normalized = new LinkedHashMap<>();
        struct.forEach((name, value) -> {
            if (!MESSAGES.contains(name)) {
                normalized.put((String) name, of((String) name, value));
            }
        });
        return normalized;
    }

    private Object of(String field, Object value) {
        if (value instanceof Map<?, ?> struct) {
            return of(struct);
        } else if (value instanceof List<?> list) {
            return ofList(field, list);
        } else if (value instanceof MemoryRecords records) {
            return ofRecords(records);
        } else if (value instanceof Long number) {
            return ofNumber(field, number);
        } else if (value instanceof String text) {
            return field.equals("ClusterId") && !text.isEmpty() ? "<cluster>" : ofText(field, text);
        } else if (value instanceof UUID id) {
            return id.equals(SpecCodec.NO_ID) ? "<no id>" : placeholders.getOrDefault(id, "<id>");
        } else if (value instanceof byte[] bytes) {
            return ofText(field, new String(bytes, ISO_8859_1)).replaceAll("[^ -~]", ".");
        }
        return String.valueOf(value);
    }

    private String ofNumber(String field, long number) {
        if (field.endsWith("ErrorCode")) {
            return Errors.forCode((short) number).name();
        } else if (field.endsWith("ProducerId") && number >= 0) {
            return placeholder("producer", number);
        } else if (ARBITRARY.contains(field) && number > 0) {
            return "<positive>";
        }
        boolean isNow = Math.abs(number - System.currentTimeMillis())
                < Duration.ofMinutes(10).toMillis();
        return isNow ? "<now>" : Long.toString(number);
    }

    private String ofText(String field, String text) {
        if (placeholders.containsKey(text)) {
            return placeholders.get(text);
        }
        boolean isMember = field.equals("MemberId") || field.equals("Leader");
        String own = text.replace(suffix, "~").replace(comparedBroker.data().toString(), "<data>");
        return isMember ? RANDOM_TEXT.matcher(own).replaceAll(random -> placeholder("member", random.group())) : own;
    }

    private String placeholder(String kind, Object id) {
        long earlier = placeholders.values().stream()
                .filter(name -> name.startsWith("<" + kind))
                .count();
        return placeholders.computeIfAbsent(id, fresh -> "<" + kind + " " + (earlier + 1) + ">");
    }

    private Object ofList(String field, List<?> list) {
        if (!list.isEmpty() && !(list.get(0) instanceof Map)) {
            Stream<String> values =
                    list.stream().map(element -> of(field, element).toString());
            return (field.equals("OldStyleOffsets") ? values : values.sorted())
                    .toList()
                    .toString();
        }
        Map<String, Object> byIdentity = new TreeMap<>();
        for (Object element : list) {
            if (!isOfAnotherRun((Map<?, ?>) element)) {
                Map<String, Object> struct = of((Map<?, ?>) element);
                String identity = identityOf(struct);
                boolean byPlace = identity == null || IN_ORDER.contains(field);
                String key = "[" + (byPlace ? byIdentity.size() : identity) + "]";
                while (byIdentity.putIfAbsent(key, struct) != null) {
                    key += "'";
                }
            }
        }
        return byIdentity.isEmpty() ? "[]" : byIdentity;
    }

    private boolean isOfAnotherRun(Map<?, ?> struct) {
        return IDENTIFYING.stream()
                .map(name -> String.valueOf(struct.get(name)))
                .anyMatch(text -> ScriptRun.ANY_SUFFIX.matcher(text).find() && !text.contains(suffix));
    }

    /** Null for a struct that only its position identifies. */
    private static String identityOf(Map<String, Object> struct) {
        List<String> parts = IDENTIFYING.stream()
                .filter(struct::containsKey)
                .map(name -> struct.get(name).toString())
                .toList();
        return parts.isEmpty() ? (String) struct.get("TopicId") : String.join(" ", parts);
    }

    private Object ofRecords(MemoryRecords records) {
        Map<String, Object> byOffset = new LinkedHashMap<>();
        for (RecordBatch batch : records.batches()) {
            batch.ensureValid();
            for (Record record : batch) {
                Map<String, Object> fields = new LinkedHashMap<>();
                fields.put("Magic", batch.magic());
                fields.put("Codec", batch.compressionType());
                fields.put("BatchEnd", batch.lastOffset());
                fields.put("MaxTimestamp", batch.maxTimestamp());
                fields.put("LeaderEpoch", batch.partitionLeaderEpoch());
                fields.put("ProducerId", batch.producerId());
                fields.put("ProducerEpoch", batch.producerEpoch());
                fields.put("Transactional", batch.isTransactional());
                fields.put("Control", batch.isControlBatch());
                fields.put("TimestampType", batch.timestampType());
                fields.put("Timestamp", record.timestamp());
                fields.put("Sequence", record.sequence());
                fields.put("Key", hex(record.key()));
                fields.put("Value", hex(record.value()));
                fields.put("Headers", List.of(record.headers()).toString());
                byOffset.put("[" + record.offset() + "]", of(fields));
            }
        }
        return byOffset.isEmpty() ? "[]" : byOffset;
    }

    private static String hex(ByteBuffer content) {
        if (content == null) {
            return null;
        }
        var bytes = new byte[content.remaining()];
        content.duplicate().get(bytes);
        return HexFormat.of().formatHex(bytes);
    }
}
