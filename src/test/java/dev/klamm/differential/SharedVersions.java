package dev.klamm.differential;

import dev.klamm.differential.MessageSpec.Field;
import dev.klamm.differential.MessageSpec.Versions;
import dev.klamm.testing.KafkaRelease;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.UnaryOperator;

/** The requests and versions that Klamm shares with one release of Kafka, and their layouts in that release. */
final class SharedVersions {
    /** Kafka 3.9 has these, but on ZooKeeper it refuses them, whether it advertises them or not. */
    private static final Set<String> KRAFT_ONLY =
            Set.of("ConsumerGroupHeartbeat", "ConsumerGroupDescribe", "DescribeTopicPartitions");

    private final Map<String, MessageSpec> specsOf39 = MessageSpec.allOf(KafkaRelease.V3_9);
    private final boolean onZooKeeper;
    private final Map<String, MessageSpec> specs;
    private final Map<String, Versions> shared = new TreeMap<>();
    private final Set<String> notServed = new HashSet<>();
    private final Map<String, Set<String>> fieldNames = new HashMap<>();

    SharedVersions(KafkaRelease release, ComparedBroker kafka, ComparedBroker klamm) {
        onZooKeeper = release.equals(KafkaRelease.V3_9);
        specs = MessageSpec.allOf(release);
        Map<String, Versions> ours = advertisedBy(klamm);
        advertisedBy(kafka).forEach((api, theirs) -> {
            if (!ours.containsKey(api) || ours.get(api).latest() < theirs.latest()) {
                notServed.add(api);
            }
            if (ours.containsKey(api)) {
                // Kafka 4 advertises versions of Produce that it does not serve.
                shared.put(
                        api,
                        theirs.sharedWith(ours.get(api))
                                .sharedWith(specs.get(api + "Request").valid()));
            }
        });
        if (onZooKeeper) {
            shared.keySet().removeAll(KRAFT_ONLY);
        }
        for (KafkaRelease any : List.of(KafkaRelease.V3_9, KafkaRelease.V4_4)) {
            MessageSpec.allOf(any)
                    .forEach((name, spec) ->
                            collectNames(spec.fields(), fieldNames.computeIfAbsent(name, fresh -> new HashSet<>())));
        }
    }

    Map<String, Versions> shared() {
        return shared;
    }

    /** The requests whose latest version Kafka advertises and Klamm does not. */
    Set<String> notServed() {
        return notServed;
    }

    boolean isOnZooKeeper() {
        return onZooKeeper;
    }

    /** Klamm follows Kafka 3.9 in every version that 3.9 has, so a later release is compared only in the others. */
    boolean isAuthorityOn(String api, int version) {
        MessageSpec old = specsOf39.get(api + "Request");
        return onZooKeeper
                || old == null
                || KRAFT_ONLY.contains(api)
                || api.contains("Share")
                || api.contains("Telemetry")
                || !old.valid().has(version);
    }

    SpecCodec codec(String message, int version, UnaryOperator<String> texts) {
        return new SpecCodec(specs.get(message), version, texts);
    }

    /** Rejects unknown fields: a misspelt one would silently keep its default for both brokers. */
    void checkSpelling(String api, Object node) {
        if (node instanceof Map<?, ?> struct) {
            struct.forEach((name, value) -> {
                if (!fieldNames.get(api + "Request").contains(name)) {
                    throw new IllegalArgumentException(api + " has no field " + name);
                }
                checkSpelling(api, value);
            });
        } else if (node instanceof List<?> list) {
            list.forEach(element -> checkSpelling(api, element));
        }
    }

    private static void collectNames(List<Field> fields, Set<String> names) {
        for (Field field : fields) {
            names.add(field.name());
            collectNames(field.members(), names);
        }
    }

    private Map<String, Versions> advertisedBy(ComparedBroker comparedBroker) {
        Map<String, Versions> advertised = new HashMap<>();
        try (var connection = new SpecConnection(comparedBroker.port())) {
            connection.write(codec("ApiVersionsRequest", 0, text -> text), Map.of());
            DecodedResponse response = connection.read(codec("ApiVersionsResponse", 0, text -> text));
            for (Object element : (List<?>) response.first("ApiKeys")) {
                var range = (Map<?, ?>) element;
                specs.values().stream()
                        .filter(spec -> range.get("ApiKey").equals((long) spec.key()))
                        .forEach(spec -> advertised.put(
                                spec.api(), Versions.parse(range.get("MinVersion") + "-" + range.get("MaxVersion"))));
            }
        }
        return advertised;
    }
}
