package dev.klamm.differential;

import static org.apache.kafka.common.protocol.Errors.CONCURRENT_TRANSACTIONS;
import static org.apache.kafka.common.protocol.Errors.COORDINATOR_LOAD_IN_PROGRESS;

import dev.klamm.differential.Spec.Versions;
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
 * <p>A request is written as for {@link Json#fill}, with the field names of Kafka's specification, and serves for all
 * versions. A {@code ~} in a string becomes a suffix that no other conversation has.
 */
final class Conversation implements AutoCloseable {
    static final Pattern ANY_SUFFIX = Pattern.compile("-z\\d{4}");

    interface Held {
        Answer await();
    }

    /** A question, and the essence of its answer. */
    record Step(String api, int version, String question, Map<String, Object> answer) {}

    private final Side side;
    private final Dialect dialect;
    private final int round;
    private final String suffix;
    private final Random random;
    private final Essence essence;
    private final List<Step> steps = new ArrayList<>();
    private final List<Line> lines = new ArrayList<>();
    private final Line privileged;
    private Line line;

    Conversation(Side side, Dialect dialect, int number, int round, long seed) {
        this.side = side;
        this.dialect = dialect;
        this.round = round;
        this.suffix = "-z%04d".formatted(number);
        this.random = new Random(seed * 31 + round);
        this.essence = new Essence(side, suffix);
        this.privileged = open(side.port());
        this.line = privileged;
    }

    /** Sends a request whose answer is compared. Like a client, it asks again while a coordinator is busy. */
    Answer ask(String question, String api, String request, Object... values) {
        Map<?, ?> filled = Json.fill(request, values);
        Answer answer = repeat(
                () -> exchange(line, api, version(api), filled),
                any -> !any.has(CONCURRENT_TRANSACTIONS) && !any.has(COORDINATOR_LOAD_IN_PROGRESS));
        return note(question, api, answer);
    }

    /** For a request that the broker holds. It takes a connection of its own, and its answer is compared when it is awaited. */
    Held begin(String question, String api, String request, Object... values) {
        Line own = open(side.port());
        write(own, api, version(api), Json.fill(request, values));
        return () -> note(question, api, read(own, api, version(api)));
    }

    /** Sends a request in place of a question, once. Its answer is not compared. */
    void prepare(String api, int version, String request, Object... values) {
        exchange(line, api, version, Json.fill(request, values));
    }

    /** For a request that has no answer. */
    void tell(String api, String request, Object... values) {
        write(line, api, version(api), Json.fill(request, values));
    }

    /** Repeats a request until it succeeds. Its answer is not compared. */
    Answer arrange(String api, int version, String request, Object... values) {
        return await(Answer::succeeded, api, version, request, values);
    }

    /** Repeats a request until its answer meets the condition. That answer is not compared. */
    Answer await(Predicate<Answer> condition, String api, int version, String request, Object... values) {
        Map<?, ?> filled = Json.fill(request, values);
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
        line = open(side.saslPort());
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
        essence.name(id, standIn);
    }

    /** What the broker sees of a name with a {@code ~}. */
    String expand(String text) {
        return text.replace("~", suffix);
    }

    String logDir(String name) {
        return side.data().resolve(name).toString();
    }

    List<Step> steps() {
        return steps;
    }

    @Override
    public void close() {
        lines.forEach(Line::close);
    }

    private Line open(int port) {
        var opened = new Line(port);
        lines.add(opened);
        return opened;
    }

    private Answer note(String question, String api, Answer answer) {
        steps.add(new Step(api, version(api), question, essence.of(answer.fields())));
        return answer;
    }

    private Answer exchange(Line over, String api, int version, Map<?, ?> request) {
        write(over, api, version, request);
        return read(over, api, version);
    }

    private void write(Line over, String api, int version, Map<?, ?> request) {
        dialect.checkSpelling(api, request);
        over.write(dialect.codec(api + "Request", version, this::expand), request);
    }

    private Answer read(Line over, String api, int version) {
        return over.read(dialect.codec(api + "Response", version, this::expand));
    }

    private static Answer repeat(Supplier<Answer> attempt, Predicate<Answer> condition) {
        Answer first = attempt.get();
        return condition.test(first)
                ? first
                : Awaitility.await()
                        .pollInSameThread()
                        .pollInterval(Duration.ofMillis(5))
                        .atMost(Side.PATIENCE)
                        .until(attempt::get, condition);
    }
}
