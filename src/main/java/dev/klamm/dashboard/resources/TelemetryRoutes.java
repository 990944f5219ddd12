package dev.klamm.dashboard.resources;

import dev.klamm.dashboard.client.ClusterClient;
import dev.klamm.http.HttpCall;
import dev.klamm.http.HttpError;
import dev.klamm.http.Listing;
import dev.klamm.http.Page;
import dev.klamm.http.Route;
import dev.klamm.http.RouteAccess;
import dev.klamm.loop.WorkerPool;
import dev.klamm.metadata.BrokerInfo;
import dev.klamm.monitor.ClusterMonitor;
import dev.klamm.monitor.PollResult;
import dev.klamm.monitor.TelemetryReport;
import dev.klamm.monitor.TelemetryReport.Instance;
import dev.klamm.monitor.TelemetryReport.Value;
import io.vertx.core.Future;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.BinaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The metrics that clients push. A client pushes to any one broker, so all are asked. */
record TelemetryRoutes(ClusterMonitor monitor, ClusterClient client, WorkerPool workers) {
    private static final Listing<Instance> INSTANCES = new Listing<Instance>(instance -> String.join(
                    "\n",
                    instance.clientId(),
                    instance.user(),
                    Objects.toString(instance.group(), ""),
                    instance.host(),
                    instance.software(),
                    instance.instanceId()))
            .by("slowest", instance -> -longestWaitMs(instance))
            .by("clientId", Instance::clientId)
            .by("user", Instance::user)
            .by("pollIntervalAvgMs", Instance::pollIntervalAvgMs)
            .by("pollIdleRatio", Instance::pollIdleRatio)
            .by("queueTimeAvgMs", Instance::queueTimeAvgMs)
            .by("latencyAvgMs", Instance::latencyAvgMs)
            .by("pushedMs", Instance::pushedMs);

    private static final Listing<Value> VALUES = new Listing<Value>(value ->
                    value.name() + "\n" + String.join("\n", value.labels().values()))
            .by("name", Value::name)
            .by("value", Value::value);

    List<Route> routes() {
        return List.of(
                Route.get("/clients", RouteAccess.DESCRIBE_CLIENTS, this::list),
                Route.get("/client/metrics", RouteAccess.DESCRIBE_CLIENTS, this::metrics));
    }

    private Future<Page<Instance>> list(HttpCall call) {
        var pager = INSTANCES.pager(call);
        List<Integer> live = liveBrokers();
        return monitor.telemetry()
                .compose(workers.then(
                        reports -> pager.apply(instancesIn(reports, live)).withStale(reports.staleAmong(live))));
    }

    /** Any label may hold a topic's name, also in another spelling, so labels need the right to see every topic. */
    private Future<Page<Value>> metrics(HttpCall call) {
        var pager = VALUES.pager(call);
        var which = new TelemetryReport.Which(call.text("user"), call.text("instanceId"));
        String host = call.find("host");
        boolean seesLabels = call.caller().seesEveryTopic();
        List<Integer> live = liveBrokers();
        return monitor.telemetry()
                .compose(workers.then(reports -> brokerOf(which, host, instancesIn(reports, live))))
                .compose(broker -> monitor.pushedValues(broker, which).recover(ClusterClient.asUnavailable(broker)))
                .compose(workers.then(answer -> pager.apply(answer.values().stream()
                        .filter(value -> seesLabels || value.labels().isEmpty()))));
    }

    private List<Integer> liveBrokers() {
        return client.image().brokers().stream().map(BrokerInfo::id).toList();
    }

    /** A client that has turned to another broker is still known to the last one for a while. */
    private static Stream<Instance> instancesIn(PollResult<TelemetryReport> reports, List<Integer> brokers) {
        Map<List<String>, Instance> latest = new HashMap<>();
        brokers.stream()
                .flatMap(broker -> Stream.ofNullable(reports.of(broker)))
                .flatMap(report -> report.instances().stream())
                .forEach(instance -> latest.merge(
                        List.of(instance.user(), instance.instanceId(), instance.host(), instance.clientId()),
                        instance,
                        BinaryOperator.maxBy(Comparator.comparingLong(Instance::pushedMs))));
        return latest.values().stream()
                .sorted(Comparator.comparing(Instance::clientId).thenComparing(Instance::instanceId));
    }

    /** The host tells an instance from another client that uses its id on another broker. */
    private static int brokerOf(TelemetryReport.Which which, @Nullable String host, Stream<Instance> instances) {
        return instances
                .filter(instance -> host == null || host.equals(instance.host()))
                .filter(instance -> which.equals(new TelemetryReport.Which(instance.user(), instance.instanceId())))
                .max(Comparator.comparingLong(Instance::pushedMs))
                .orElseThrow(() -> HttpError.notFound(
                        "No client pushes metrics under this id.",
                        "A client gets a new id each time it starts. Look for it in the list of clients."))
                .broker();
    }

    /** A consumer that is stuck has yet to measure its present gap between polls. */
    private static double longestWaitMs(Instance instance) {
        return Math.max(
                Math.max(
                        Objects.requireNonNullElse(instance.pollIntervalAvgMs(), 0.0),
                        Objects.requireNonNullElse(instance.queueTimeAvgMs(), 0.0)),
                1000 * Objects.requireNonNullElse(instance.lastPollSecondsAgo(), 0.0));
    }
}
