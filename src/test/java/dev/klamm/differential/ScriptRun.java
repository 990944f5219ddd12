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
 * One round of one script with one broker. Round 0 speaks the latest shared version of each request, and each further
 * round the next older one, starting over after the oldest.
 *
 * <p>A request is written as for {@link LenientJson#fill}, with the field names of Kafka's specification, and serves for all
 * versions. A {@code ~} in a string becomes a suffix that no other conversation has.
 */
final class ScriptRun implements AutoCloseable {
    static final Pattern ANY_SUFFIX = Pattern.compile("-z\\d{4}");

    interface Held {
        DecodedResponse await();
    }

    /** A question, and the essence of its answer. */
    record Step(String api, int version, String question, Map<String, Object> answer) {}

    private final ComparedBroker comparedBroker;
    private final SharedVersions dialect;
    private final int round;
    private final String suffix;
    private final Random random;
    private final ResponseNormalizer normalizer;
    private final List<Step> steps = new ArrayList<>();
    private final List<SpecConnection> lines = new ArrayList<>();
    private final SpecConnection privileged;
    private SpecConnection connection;

    ScriptRun(ComparedBroker comparedBroker, SharedVersions dialect, int number, int round, long seed) {
        this.comparedBroker = comparedBroker;
        this.dialect = dialect;
        this.round = round;
        this.suffix = "-z%04d".formatted(number);
        this.random = new Random(seed * 31 + round);
        this.normalizer = new ResponseNormalizer(comparedBroker, suffix);
        this.privileged = open(comparedBroker.port());
        this.connection = privileged;
    }

    /** Sends a request whose answer is compared. Like a client, it asks again while a coordinator is busy. */
    DecodedResponse ask(String question, String api, String request, Object... values) {
        Map<?, ?> filled = LenientJson.fill(request, values);
        DecodedResponse answer = repeat(
                () -> exchange(connection, api, version(api), filled),
                any -> !any.has(CONCURRENT_TRANSACTIONS) && !any.has(COORDINATOR_LOAD_IN_PROGRESS));
        return note(question, api, answer);
    }

    /** For a request that the broker holds. It takes a connection of its own, and its answer is compared when it is awaited. */
    Held begin(String question, String api, String request, Object... values) {
        SpecConnection own = open(comparedBroker.port());
        write(own, api, version(api), LenientJson.fill(request, values));
        return () -> note(question, api, read(own, api, version(api)));
    }

    /** Sends a request in place of a question, once. Its answer is not compared. */
    void prepare(String api, int version, String request, Object... values) {
        exchange(connection, api, version, LenientJson.fill(request, values));
    }

    /** For a request that has no answer. */
    void tell(String api, String request, Object... values) {
        write(connection, api, version(api), LenientJson.fill(request, values));
    }

    /** Repeats a request until it succeeds. Its answer is not compared. */
    DecodedResponse arrange(String api, int version, String request, Object... values) {
        return await(DecodedResponse::succeeded, api, version, request, values);
    }

    /** Repeats a request until its answer meets the condition. That answer is not compared. */
    DecodedResponse await(
            Predicate<DecodedResponse> condition, String api, int version, String request, Object... values) {
        Map<?, ?> filled = LenientJson.fill(request, values);
        return repeat(() -> exchange(privileged, api, version, filled), condition);
    }

    /** Leaves a field of the last answer out of the comparison. */
    void forget(String field) {
        forget(field, steps.get(steps.size() - 1).answer());
    }

    private static void forget(String field, Object node) {
        if (node instanceof Map<?, ?> struct) {
            struct.remove(field);
            struct.values().forEach(value -> forget(field, value));
        }
    }

    /** Questions from here on go over a new connection to the listener that demands a login. */
    void turnToSaslListener() {
        connection = open(comparedBroker.saslPort());
    }

    boolean isOnZooKeeper() {
        return dialect.isOnZooKeeper();
    }

    boolean shares(String api) {
        return dialect.shared().containsKey(api);
    }

    int version(String api) {
        Versions versions = dialect.shared().get(api);
        return versions.latest() - round % versions.count();
    }

    /** Gives the same numbers on both sides. */
    Random random() {
        return random;
    }

    @SafeVarargs
    final <T> T anyOf(T... choices) {
        return choices[random.nextInt(choices.length)];
    }

    /** Tells the comparison what an id that the broker made up stands for. */
    void name(Object id, String standIn) {
        normalizer.name(id, standIn);
    }

    /** What the broker sees of a name with a {@code ~}. */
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
        lines.forEach(SpecConnection::close);
    }

    private SpecConnection open(int port) {
        var opened = new SpecConnection(port);
        lines.add(opened);
        return opened;
    }

    private DecodedResponse note(String question, String api, DecodedResponse answer) {
        steps.add(new Step(api, version(api), question, normalizer.of(answer.fields())));
        return answer;
    }

    private DecodedResponse exchange(SpecConnection over, String api, int version, Map<?, ?> request) {
        write(over, api, version, request);
        return read(over, api, version);
    }

    private void write(SpecConnection over, String api, int version, Map<?, ?> request) {
        dialect.checkSpelling(api, request);
        over.write(dialect.codec(api + "Request", version, this::expand), request);
    }

    private DecodedResponse read(SpecConnection over, String api, int version) {
        return over.read(dialect.codec(api + "Response", version, this::expand));
    }

    private static DecodedResponse repeat(Supplier<DecodedResponse> attempt, Predicate<DecodedResponse> condition) {
        DecodedResponse first = attempt.get();
        return condition.test(first)
                ? first
                : Awaitility.await()
                        .pollInSameThread()
                        .pollInterval(Duration.ofMillis(5))
                        .atMost(ComparedBroker.PATIENCE)
                        .until(attempt::get, condition);
    }
}
