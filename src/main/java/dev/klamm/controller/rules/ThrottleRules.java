package dev.klamm.controller.rules;

import dev.klamm.config.Settings;
import dev.klamm.config.TopicSettings;
import dev.klamm.config.ValueType;
import dev.klamm.ops.plan.ReassignmentPlan.Move;
import dev.klamm.zookeeper.znode.PlanThrottleZnode;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * How a plan uses Kafka's settings for throttling, a list of replicas on each topic and a rate on each broker, beside an
 * operator who uses them too. The plan adds to the lists and replaces the rates. At its end it takes back what it did,
 * and keeps what the operator has changed meanwhile.
 */
public final class ThrottleRules {
    private static final String LEADERS = TopicSettings.LEADER_REPLICATION_THROTTLED_REPLICAS.key();
    private static final String FOLLOWERS = TopicSettings.FOLLOWER_REPLICATION_THROTTLED_REPLICAS.key();
    private static final String ALL = "*";
    /** DescribeConfigs cannot carry a longer value. Such a list becomes {@link #ALL}. */
    private static final int LONGEST_LIST = Short.MAX_VALUE;

    private ThrottleRules() {}

    /** The lists of each topic that has something to copy. */
    public static Map<String, Map<String, String>> ofTopics(List<Move> moves) {
        Map<String, Map<String, String>> settings = new TreeMap<>();
        copying(moves)
                .collect(Collectors.groupingBy(move -> move.partition().topic()))
                .forEach((topic, own) ->
                        // Any of the old replicas may come to lead while the move lasts.
                        settings.put(
                                topic, Map.of(LEADERS, listOf(own, Move::from), FOLLOWERS, listOf(own, Move::added))));
        return settings;
    }

    /**
     * The rates of each broker that sends or receives. No limit is a rate too, or a standing one would apply instead.
     *
     * @param bytesPerSecond 0 for no limit
     */
    public static Map<String, Map<String, String>> ofBrokers(List<Move> moves, long bytesPerSecond) {
        String rate = Long.toString(bytesPerSecond == 0 ? Long.MAX_VALUE : bytesPerSecond);
        Map<String, String> rates = Map.of(
                Settings.LEADER_REPLICATION_THROTTLED_RATE.key(), rate,
                Settings.FOLLOWER_REPLICATION_THROTTLED_RATE.key(), rate);
        Map<String, Map<String, String>> settings = new TreeMap<>();
        copying(moves)
                .flatMap(move -> Stream.concat(move.from().stream(), move.added().stream()))
                .forEach(id -> settings.put(id.toString(), rates));
        return settings;
    }

    /** The change that gives an entity with these {@code values} what the plan wants. */
    public static PlanThrottleZnode impose(Map<String, String> values, Map<String, String> wanted) {
        Map<String, String> before = new HashMap<>(values);
        before.keySet().retainAll(wanted.keySet());
        Map<String, String> set = new HashMap<>(wanted);
        set.replaceAll((key, value) -> isList(key) ? union(values.getOrDefault(key, ""), value) : value);
        return new PlanThrottleZnode(before, set);
    }

    /** The entity's values without the plan's change. */
    public static Map<String, String> restore(Map<String, String> values, PlanThrottleZnode change) {
        Map<String, String> restored = new HashMap<>(values);
        change.set()
                .forEach((key, set) -> restored.computeIfPresent(key, (same, now) -> {
                    if (now.equals(set)) {
                        return change.before().get(key);
                    }
                    if (!isList(key)) {
                        return now;
                    }
                    Set<String> added = entries(set);
                    added.removeAll(entries(change.before().getOrDefault(key, "")));
                    Set<String> kept = entries(now);
                    kept.removeAll(added);
                    return kept.isEmpty() ? null : String.join(",", kept);
                }));
        return restored;
    }

    private static Stream<Move> copying(List<Move> moves) {
        return moves.stream().filter(move -> !move.added().isEmpty());
    }

    private static String listOf(List<Move> moves, Function<Move, List<Integer>> brokers) {
        return moves.stream()
                .flatMap(move ->
                        brokers.apply(move).stream().map(id -> move.partition().partition() + ":" + id))
                .collect(Collectors.joining(","));
    }

    private static String union(String standing, String planned) {
        Set<String> all = entries(standing);
        all.addAll(entries(planned));
        String list = String.join(",", all);
        return all.contains(ALL) || list.length() > LONGEST_LIST ? ALL : list;
    }

    private static Set<String> entries(String list) {
        return new LinkedHashSet<>(ValueType.LIST.parse(list));
    }

    private static boolean isList(String key) {
        return key.equals(LEADERS) || key.equals(FOLLOWERS);
    }
}
