package dev.klamm.config;

import static dev.klamm.config.SettingAssignment.quote;

import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Checks the keys that are not in {@link Settings}. A key is refused if ignoring it would mislead the operator about
 * security or data, and is otherwise listed in the notice. No message shows a value, as it may be a secret.
 */
public final class UnsupportedKeys {
    private static final List<String> OWN_PREFIXES =
            List.of("dashboard.", "zookeeper.embedded.", "cluster.bus.", "logging.file.");
    private static final List<String> SECURITY_PREFIXES =
            List.of("ssl.", "sasl.", "zookeeper.ssl.", "zookeeper.sasl.", "delegation.token.");
    private static final Set<String> SECURITY_KEYS =
            Set.of("principal.builder.class", "create.topic.policy.class.name", "alter.config.policy.class.name");

    private static final Set<String> PLUG_IN_KEYS = Set.of(
            "client.quota.callback.class",
            "create.topic.policy.class.name",
            "alter.config.policy.class.name",
            "metric.reporters",
            "kafka.metrics.reporters",
            "remote.log.storage.manager.class.name",
            "remote.log.metadata.manager.class.name");
    /** Another's class would keep share groups' progress or their dead letters somewhere else than Klamm does. */
    private static final Set<String> SHARE_STORE_KEYS =
            Set.of("group.share.persister.class.name", "group.share.dlq.manager.class.name");
    /** Kafka, its operators and Confluent's samples name these unasked. All they do is publish Kafka's metrics. */
    private static final Set<String> USUAL_REPORTERS = Set.of(
            "org.apache.kafka.common.metrics.JmxReporter",
            "com.linkedin.kafka.cruisecontrol.metricsreporter.CruiseControlMetricsReporter",
            "io.confluent.metrics.reporter.ConfluentMetricsReporter");

    /** These tune things that Klamm does differently. Ignoring them admits no additional client. */
    private static final List<String> SECURITY_TUNING = List.of(
            "ssl.protocol",
            "ssl.keymanager.algorithm",
            "ssl.trustmanager.algorithm",
            "ssl.secure.random.implementation",
            "ssl.allow.",
            "sasl.kerberos.kinit.cmd",
            "sasl.login.refresh.",
            "sasl.login.retry.",
            "sasl.login.connect.timeout.ms",
            "sasl.login.read.timeout.ms",
            "sasl.oauthbearer.scope.claim.name");
    /** Kafka needs these classes to be named in order to check and fetch tokens. Klamm has their behaviour built in. */
    private static final Set<String> BUILT_IN = Set.of(
            "org.apache.kafka.common.security.oauthbearer.OAuthBearerValidatorCallbackHandler",
            "org.apache.kafka.common.security.oauthbearer.OAuthBearerLoginCallbackHandler",
            "org.apache.kafka.common.security.oauthbearer.secured.OAuthBearerValidatorCallbackHandler",
            "org.apache.kafka.common.security.oauthbearer.secured.OAuthBearerLoginCallbackHandler",
            "org.apache.kafka.common.security.authenticator.DefaultKafkaPrincipalBuilder");

    private UnsupportedKeys() {}

    /** Returns the notice, if one is due, or throws {@link StartupException}. */
    public static Optional<String> check(Collection<SettingAssignment> assignments) {
        List<String> ofKafka = new ArrayList<>();
        List<String> unknown = new ArrayList<>();
        for (SettingAssignment given : assignments) {
            String key = given.key();
            if (Settings.named(key).isPresent()) {
                continue;
            }
            refuseMissingFeature(given);
            if (KafkaKeys.named(key).isPresent()) {
                ofKafka.add(key);
            } else {
                refuseMistake(given);
                unknown.add(quote(key) + hintFor(key));
            }
        }
        List<String> sentences = new ArrayList<>();
        if (!ofKafka.isEmpty()) {
            sentences.add("These Kafka settings have no effect here: " + String.join(", ", ofKafka) + ".");
        }
        if (!unknown.isEmpty()) {
            sentences.add("These settings are unknown and have no effect: " + String.join(", ", unknown) + ".");
        }
        return sentences.isEmpty() ? Optional.empty() : Optional.of(String.join(" ", sentences));
    }

    /** Whether the key is of a family that Kafka does not have. */
    static boolean hasOwnPrefix(String key) {
        return OWN_PREFIXES.stream().anyMatch(key::startsWith);
    }

    private static void refuseMissingFeature(SettingAssignment given) {
        String key = given.key();
        String value = given.value().strip();
        if (value.isEmpty()
                || KafkaKeys.named(key)
                        .flatMap(Setting::defaultText)
                        .filter(value::equalsIgnoreCase)
                        .isPresent()) {
            return;
        }
        if (key.equals("inter.broker.protocol.version") && !value.matches("3\\.9([.-].*)?")) {
            throw given.refuse(
                    "is " + quote(given.written().strip())
                            + ", but Klamm speaks to Kafka's brokers only in version 3.9",
                    "Upgrade every broker to Kafka 3.9, then set it to 3.9 on each and restart them one by one.");
        }
        if (namesMissingPlugIn(key, value)) {
            throw given.refuse(
                    "names a plug-in class, and Klamm loads none",
                    "Remove it if this broker may run without what the class does.");
        }
        if (key.equals("zookeeper.metadata.migration.enable")) {
            throw given.refuse(
                    "is for a migration to KRaft, and Klamm is coordinated by ZooKeeper",
                    "Revert the migration as Kafka's manual describes, and remove it.");
        }
        if (isHarmless(key, value)) {
            return;
        }
        if (namesSecurityPlugIn(key)) {
            throw given.refuse(
                    "asks for a plug-in class, which Klamm does not support",
                    "Remove it, and let clients in by certificate, PLAIN, SCRAM, OAUTHBEARER or Kerberos.");
        }
        if (isAboutSecurity(key)) {
            throw given.refuse(
                    "is a security setting that Klamm does not enforce",
                    "Check its spelling, or remove it if this broker may run without it.");
        }
    }

    private static boolean namesMissingPlugIn(String key, String value) {
        return SHARE_STORE_KEYS.contains(key)
                ? !value.startsWith("org.apache.kafka.")
                : PLUG_IN_KEYS.contains(key) && !USUAL_REPORTERS.containsAll(ValueType.LIST.parse(value));
    }

    private static boolean isAboutSecurity(String key) {
        return SECURITY_KEYS.contains(key)
                || SECURITY_PREFIXES.stream().anyMatch(key::startsWith)
                || (key.startsWith(ListenerSettings.PREFIX) && (key.contains(".ssl.") || key.contains(".sasl.")));
    }

    private static void refuseMistake(SettingAssignment given) {
        String key = given.key();
        Optional<String> brokerKey = TopicSettings.brokerKeyOf(key);
        if (brokerKey.isPresent()) {
            throw given.refuse("is a setting of topics, not of brokers", "Did you mean " + brokerKey.get() + "?");
        }
        List<String> known = Stream.concat(KafkaKeys.withOurs().stream().map(Setting::key), SECURITY_KEYS.stream())
                .filter(candidate -> !KafkaKeys.isSinceKafka4(candidate))
                .toList();
        Optional<String> meant = KeySuggestions.nearest(key, known);
        if (meant.isPresent()) {
            throw given.refuse("is not a setting", "Did you mean " + meant.get() + "?");
        }
        for (String prefix : OWN_PREFIXES) {
            if (key.startsWith(prefix)) {
                List<String> family = known.stream()
                        .filter(candidate -> candidate.startsWith(prefix))
                        .toList();
                throw given.refuse("is not a setting", "Did you mean one of " + String.join(", ", family) + "?");
            }
        }
    }

    /** Kafka 4's keys for groups change with each release, so a key that is close to one may be right for another. */
    private static String hintFor(String key) {
        List<String> known = KafkaKeys.withOurs().stream().map(Setting::key).toList();
        return KeySuggestions.nearest(key, known)
                .map(meant -> " (did you mean " + meant + "?)")
                .orElse("");
    }

    private static boolean isHarmless(String key, String value) {
        return BUILT_IN.contains(value)
                || SECURITY_TUNING.stream().anyMatch(part -> key.startsWith(part) || key.contains("." + part));
    }

    private static boolean namesSecurityPlugIn(String key) {
        return key.endsWith("principal.builder.class")
                || key.equals("security.providers")
                || ((key.contains("ssl.") || key.contains("sasl.")) && key.endsWith(".class"));
    }
}
