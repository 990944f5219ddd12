package dev.klamm.monitor;

import dev.klamm.telemetry.InstanceMetrics;
import dev.klamm.telemetry.TelemetryClient;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The client instances that push their metrics to one broker, with the few figures that show a slow one. */
public record TelemetryReport(List<Instance> instances) {
    private static final String CONSUMER = "org.apache.kafka.consumer.";
    private static final String SHARE_CONSUMER = CONSUMER + "share.";
    private static final String PRODUCER = "org.apache.kafka.producer.";

    /**
     * A figure is null if the client does not push it.
     *
     * @param latencyAvgMs of a producer's requests, or a consumer's fetches
     */
    public record Instance(
            String instanceId,
            String user,
            String clientId,
            @Nullable String group,
            String host,
            String software,
            int broker,
            long pushedMs,
            int series,
            int omittedSeries,
            @Nullable Double pollIntervalAvgMs,
            @Nullable Double pollIntervalMaxMs,
            @Nullable Double lastPollSecondsAgo,
            @Nullable Double pollIdleRatio,
            @Nullable Double queueTimeAvgMs,
            @Nullable Double queueTimeMaxMs,
            @Nullable Double latencyAvgMs) {}

    public record Which(String user, String instanceId) {}

    public record Value(String name, Map<String, String> labels, double value) {}

    public record Values(List<Value> values) {}

    static TelemetryReport of(int broker, List<InstanceMetrics> all) {
        return new TelemetryReport(
                all.stream().map(metrics -> summarize(broker, metrics)).toList());
    }

    static Values valuesOf(Which which, List<InstanceMetrics> all) {
        return new Values(all.stream()
                .filter(metrics -> metrics.client().user().equals(which.user)
                        && metrics.client().instanceId().toString().equals(which.instanceId))
                .flatMap(metrics -> metrics.series().stream())
                .map(series -> new Value(series.name(), asMap(series.labels()), series.value()))
                .toList());
    }

    private static Instance summarize(int broker, InstanceMetrics metrics) {
        TelemetryClient client = metrics.client();
        Map<String, Double> ofClient = new HashMap<>();
        metrics.series().stream()
                .takeWhile(series -> series.labels().isEmpty())
                .forEach(series -> ofClient.put(series.name().replace(SHARE_CONSUMER, CONSUMER), series.value()));
        Double requestLatency = ofClient.get(PRODUCER + "request.latency.avg");
        return new Instance(
                client.instanceId().toString(),
                client.user(),
                client.clientId(),
                metrics.group().isEmpty() ? null : metrics.group(),
                client.host(),
                (client.software() + " " + client.softwareVersion()).strip(),
                broker,
                metrics.pushedMs(),
                metrics.series().size(),
                metrics.omitted(),
                ofClient.get(CONSUMER + "time.between.poll.avg"),
                ofClient.get(CONSUMER + "time.between.poll.max"),
                ofClient.get(CONSUMER + "last.poll.seconds.ago"),
                ofClient.get(CONSUMER + "poll.idle.ratio.avg"),
                ofClient.get(PRODUCER + "record.queue.time.avg"),
                ofClient.get(PRODUCER + "record.queue.time.max"),
                requestLatency != null ? requestLatency : ofClient.get(CONSUMER + "fetch.manager.fetch.latency.avg"));
    }

    private static Map<String, String> asMap(List<String> labels) {
        Map<String, String> map = new TreeMap<>();
        for (int i = 0; i < labels.size(); i += 2) {
            map.put(labels.get(i), labels.get(i + 1));
        }
        return map;
    }
}
