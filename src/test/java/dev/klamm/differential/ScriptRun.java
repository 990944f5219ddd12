package dev.klamm.differential;

import static org.apache.kafka.common.protocol.Errors.CONCURRENT_TRANSACTIONS;
import static org.apache.kafka.common.protocol.Errors.COORDINATOR_LOAD_IN_PROGRESS;

import dev.klamm.differential.MessageSpec.Versions;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.awaitility.Awaitility;

/**
 * One round of one script with one broker. Round 0 sends the latest shared version of each request, and each further
 * round the next older one, starting over after the oldest.
 *
 * <p>A request is written as for {@link LenientJson#fill}, with the field names of Kafka's specification, and serves
 * for all versions. A {@code ~} in a string becomes a suffix that is unique to this run.
 */
final class ScriptRun implements AutoCloseable {
    static final Pattern ANY_SUFFIX = Pattern.compile("-z\\d{4}");

    interface Held {
        DecodedResponse await();
    }

    /** A request, with a label that says what it tests, and its normalized response. */
    record Step(String api, int version, String label, Map<String, Object> response) {}

    private final ComparedBroker comparedBroker;
    private final SharedVersions sharedVersions;
    private final int round;
    private final String suffix;
    private final Random random;
    private final ResponseNormalizer normalizer;
    private final List<Step> steps = new ArrayList<>();
    private final List<SpecConnection> connections = new ArrayList<>();
    private final SpecConnection privileged;
    private SpecConnection connection;

    ScriptRun(ComparedBroker comparedBroker, SharedVersions sharedVersions, int number, int round, long seed) {
        this.comparedBroker = comparedBroker;
        this.sharedVersions = sharedVersions;
        this.round = round;
        this.suffix = "-z%04d".formatted(number);
        this.random = new Random(seed * 31 + round);
        this.normalizer = new ResponseNormalizer(comparedBroker, suffix);
        this.privileged = open(comparedBroker.port());
        this.connection = privileged;
    }

    /** Sends a request whose response is compared. Like a client, it retries while a coordinator is busy. */
    DecodedResponse ask(String label, String api, String request, Object... values) {
        Map<?, ?> filled = LenientJson.fill(request, values);
        DecodedResponse response = repeat(
                () -> exchange(connection, api, version(api), filled),
                any -> !any.has(CONCURRENT_TRANSACTIONS) && !any.has(COORDINATOR_LOAD_IN_PROGRESS));
        return note(label, api, response);
    }

    /** For a request that the broker delays. It gets its own connection, and its response is compared when awaited. */
    Held begin(String label, String api, String request, Object... values) {
        SpecConnection own = open(comparedBroker.port());
        write(own, api, version(api), LenientJson.fill(request, values));
        return () -> note(label, api, read(own, api, version(api)));
    }

    /** Sends a setup request once. Its response is not compared. */
    void prepare(String api, int version, String request, Object... values) {
        exchange(connection, api, version, LenientJson.fill(request, values));
    }

    /** For a request that has no response. */
    void sendOneWay(String api, String request, Object... values) {
        write(connection, api, version(api), LenientJson.fill(request, values));
    }

    /** Repeats a request until it succeeds. Its response is not compared. */
    DecodedResponse arrange(String api, int version, String request, Object... values) {
        return await(DecodedResponse::succeeded, api, version, request, values);
    }

    /** Repeats a request until its response meets the condition. That response is not compared. */
    DecodedResponse await(
            Predicate<DecodedResponse> condition, String api, int version, String request, Object... values) {
        Map<?, ?> filled = LenientJson.fill(request, values);
        return repeat(() -> exchange(privileged, api, version, filled), condition);
    }

    /** Leaves a field of the last response out of the comparison. */
    void forget(String field) {
        forget(field, steps.get(steps.size() - 1).response());
    }

    private static void forget(String field, Object node) {
        if (node instanceof Map<?, ?> struct) {
            struct.remove(field);
            struct.values().forEach(value -> forget(field, value));
        }
    }

    /** Later compared requests use a new connection to the SASL listener. */
    void turnToSaslListener() {
        connection = open(comparedBroker.saslPort());
    }

    boolean isOnZooKeeper() {
        return sharedVersions.isOnZooKeeper();
    }

    boolean shares(String api) {
        return sharedVersions.shared().containsKey(api);
    }

    int version(String api) {
        Versions versions = sharedVersions.shared().get(api);
        return versions.latest() - round % versions.count();
    }

    /** Gives the same numbers for both brokers. */
    Random random() {
        return random;
    }

    @SafeVarargs
    final <T> T anyOf(T... choices) {
        return choices[random.nextInt(choices.length)];
    }

    /** Gives an id that the broker generated a placeholder, by which it is compared. */
    void name(Object id, String placeholder) {
        normalizer.name(id, placeholder);
    }

    /** The name as it is sent, with the run's suffix for each {@code ~}. */
    String expand(String text) {
        return text.replace("~", suffix);
    }

    String logDir(String name) {
        return comparedBroker.data().resolve(name).toString();
    }

    List<Step> steps() {
        return steps;
    }

    @Override
    public void close() {
        connections.forEach(SpecConnection::close);
    }

    private SpecConnection open(int port) {
        var opened = new SpecConnection(port);
        connections.add(opened);
        return opened;
    }

    private DecodedResponse note(String label, String api, DecodedResponse response) {
        steps.add(new Step(api, version(api), label, normalizer.of(response.fields())));
        return response;
    }

    private DecodedResponse exchange(SpecConnection over, String api, int version, Map<?, ?> request) {
        write(over, api, version, request);
        return read(over, api, version);
    }

    private void write(SpecConnection over, String api, int version, Map<?, ?> request) {
        sharedVersions.checkSpelling(api, request);
        over.write(sharedVersions.codec(api + "Request", version, this::expand), request);
    }

    private DecodedResponse read(SpecConnection over, String api, int version) {
        return over.read(sharedVersions.codec(api + "Response", version, this::expand));
    }

    private static DecodedResponse repeat(Supplier<DecodedResponse> attempt, Predicate<DecodedResponse> condition) {
        DecodedResponse first = attempt.get();
        return condition.test(first)
                ? first
                : Awaitility.await()
                        .pollInSameThread()
                        .pollInterval(Duration.ofMillis(5))
                        .atMost(ComparedBroker.TIMEOUT)
                        .until(attempt::get, condition);
    }
}
