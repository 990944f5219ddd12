package dev.klamm.config;

import static dev.klamm.config.Assignment.quote;

import java.util.Set;

/** The settings of a Kafka broker under which Klamm could not take its place, other than those of security. */
final class Replacement {
    private static final String PROTOCOL = "inter.broker.protocol.version";
    private static final String JMX_REPORTER = "org.apache.kafka.common.metrics.JmxReporter";
    private static final Set<String> PLUG_INS = Set.of(
            "client.quota.callback.class",
            "create.topic.policy.class.name",
            "alter.config.policy.class.name",
            "metric.reporters",
            "kafka.metrics.reporters",
            "remote.log.storage.manager.class.name",
            "remote.log.metadata.manager.class.name");

    private Replacement() {}

    /** For a value that is not Kafka's default. */
    static void check(Assignment given) {
        String value = given.value().strip();
        String where = quote(given.key()) + " (" + given.origin() + ")";
        if (given.key().equals(PROTOCOL) && !value.matches("3\\.9([.-].*)?")) {
            throw new StartupException(
                    where + " is " + quote(value) + ", but Klamm speaks to Kafka's brokers only in version 3.9.",
                    "Upgrade every broker to Kafka 3.9, then set it to 3.9 on each and restart them one by one.");
        }
        if (PLUG_INS.contains(given.key()) && !value.equals(JMX_REPORTER)) {
            throw new StartupException(
                    where + " names a plug-in class, and Klamm loads none.",
                    "Remove it if this broker may run without what the class does.");
        }
    }
}
