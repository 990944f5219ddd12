package dev.klamm.cli.tool;

import static dev.klamm.ops.plan.KafkaClusterAdmin.await;

import dev.klamm.cli.tool.CommandFailure.Kind;
import dev.klamm.loop.Backoff;
import dev.klamm.ops.Quantities;
import dev.klamm.protocol.Apis;
import dev.klamm.protocol.ScrubLogs;
import dev.klamm.protocol.ScrubLogs.Response;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.ToLongFunction;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.common.Node;
import org.apache.kafka.common.errors.RetriableException;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(name = "scrub", description = "Check every replica's files now, and repair what is damaged.")
final class ScrubCommand implements Runnable {
    private static final long FIRST_PAUSE_MS = 20;
    private static final long LONGEST_PAUSE_MS = 500;

    record Report(boolean whole, long checkedBytes, List<Row> findings) {}

    record Row(
            int broker,
            @Nullable String partition,
            @Nullable Long firstOffset,
            @Nullable Long lastOffset,
            String outcome,
            String detail) {
        static Row of(int broker, ScrubLogs.Finding found) {
            return new Row(
                    broker,
                    found.partition().isEmpty() ? null : found.partition(),
                    found.firstOffset() < 0 ? null : found.firstOffset(),
                    found.lastOffset() < 0 ? null : found.lastOffset(),
                    found.outcome(),
                    found.detail());
        }

        static Row unchecked(int broker, String cause) {
            return new Row(broker, null, null, null, "not checked", cause);
        }
    }

    private final CommandSession session;

    @Option(names = "--topic", paramLabel = "TOPIC", description = "Only this topic.")
    @Nullable
    String topic;

    @Option(
            names = "--accept-loss",
            description = "Give up the topic's records of which no replica has an intact copy.")
    boolean acceptLoss;

    @Option(
            names = {"-y", "--yes"},
            description = "Accept the loss without asking.")
    boolean yes;

    ScrubCommand(CommandSession session) {
        this.session = session;
    }

    @Override
    public void run() {
        if (acceptLoss && topic == null) {
            throw new CommandFailure(Kind.USAGE, "--accept-loss applies to one topic.", "Name it with --topic.");
        }
        Set<Integer> holders = brokersWithReplicas();
        if (acceptLoss) {
            session.confirm(yes, "Go on without the records of " + topic + " that no replica has intact?");
        }
        List<Node> brokers = await(session.admin().describeCluster().nodes()).stream()
                .filter(node -> topic == null || holders.contains(node.id()))
                .toList();
        List<Row> rows = new ArrayList<>();
        holders.stream()
                .filter(id -> brokers.stream().noneMatch(node -> node.id() == id))
                .forEach(id -> rows.add(Row.unchecked(id, "It is down.")));
        Map<Integer, Response> ends = follow(brokers, rows);
        boolean whole = rows.isEmpty() && ends.values().stream().allMatch(Response::whole);
        ends.forEach((id, end) -> end.findings().forEach(found -> rows.add(Row.of(id, found))));
        session.print(new Report(whole, sum(ends, Response::checkedBytes), rows));
        if (!whole) {
            throw new CommandFailure(
                    Kind.FAILED,
                    "Not every replica is known to be whole.",
                    "Start the brokers that are down, and run this again. If no replica has an intact copy, see"
                            + " docs/recovery.md.");
        }
    }

    private Set<Integer> brokersWithReplicas() {
        Collection<TopicDescription> topics = topic == null
                ? AdminLookups.topics(session.admin(), true)
                : List.of(AdminLookups.topic(session.admin(), topic));
        Set<Integer> ids = new TreeSet<>();
        topics.forEach(each ->
                each.partitions().forEach(partition -> partition.replicas().forEach(node -> ids.add(node.id()))));
        return ids;
    }

    /** Returns the last response of each broker that stayed reachable, and adds a row for each other. */
    private Map<Integer, Response> follow(List<Node> brokers, List<Row> unchecked) {
        var request = new ScrubLogs.Request(topic, acceptLoss);
        var progress = new ProgressLine(session);
        var backoff = new Backoff(FIRST_PAUSE_MS, LONGEST_PAUSE_MS);
        Map<Integer, BrokerConnection> connections = new HashMap<>();
        Map<Integer, Response> latest = new TreeMap<>();
        try {
            for (List<Node> running = new ArrayList<>(brokers); !running.isEmpty(); ) {
                running.removeIf(broker -> {
                    try {
                        Response response = connections
                                .computeIfAbsent(broker.id(), id -> BrokerConnection.open(session, broker))
                                .send(Apis.SCRUB_LOGS, request);
                        Errors.forCode(response.errorCode()).maybeThrow();
                        latest.put(broker.id(), response);
                        return response.ended();
                    } catch (RetriableException | CommandFailure e) {
                        latest.remove(broker.id());
                        return unchecked.add(Row.unchecked(broker.id(), String.valueOf(e.getMessage())));
                    }
                });
                long checked = sum(latest, Response::checkedBytes);
                long total = sum(latest, Response::totalBytes);
                progress.show(
                        ProgressLine.bar(running.isEmpty() ? 1 : (double) checked / Math.max(1, total)) + " "
                                + Quantities.size(checked) + " of " + Quantities.size(total),
                        running.isEmpty());
                LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(running.isEmpty() ? 0 : backoff.nextMs()));
            }
        } finally {
            connections.values().forEach(BrokerConnection::close);
        }
        return latest;
    }

    private static long sum(Map<Integer, Response> responses, ToLongFunction<Response> figure) {
        return responses.values().stream().mapToLong(figure).sum();
    }
}
