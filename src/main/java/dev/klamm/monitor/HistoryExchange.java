package dev.klamm.monitor;

import static java.util.stream.Collectors.partitioningBy;
import static java.util.stream.Collectors.toMap;

import dev.klamm.json.JsonMapper;
import io.vertx.core.Context;
import io.vertx.core.Future;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Publishes this broker's samples and events to all brokers, so that they survive its restart. The bus may lose
 * messages, so a broker that notices a gap in another's samples or events requests that broker's history.
 */
final class HistoryExchange {
    private static final String SAMPLES = "klamm.pulse";
    private static final String EVENTS = "klamm.timeline";

    private record SampleMessage(int brokerId, TrafficSample sample, int eventCount) {}

    /**
     * Events about logs have a key of their own: an earlier release skips an unknown key, and fails on an unknown kind.
     */
    record EventsMessage(
            int brokerId,
            List<TimelineEvent> events,
            @Nullable List<TimelineEvent> logEvents) {
        static EventsMessage of(int brokerId, List<TimelineEvent> all) {
            var byKey =
                    all.stream().collect(partitioningBy(event -> event.kind().isAboutLog()));
            return new EventsMessage(brokerId, byKey.getOrDefault(false, List.of()), byKey.get(true));
        }

        List<TimelineEvent> all() {
            return logEvents == null
                    ? events
                    : Stream.concat(events.stream(), logEvents.stream()).toList();
        }
    }

    private record HistoryRequest(int brokerId) {}

    /** {@code mine} are the responder's samples. {@code yours} are the requester's, from before its restart. */
    private record HistoryResponse(
            List<TrafficSample> mine,
            List<TrafficSample> yours,
            List<TimelineEvent> events,
            @Nullable List<TimelineEvent> logEvents) {}

    private final LocalBroker local;
    private final SampleHistory history;
    private final BusQueries.Query<HistoryRequest, HistoryResponse> historyQuery;
    private final Map<Integer, SampleMessage> lastSampleByBroker = new HashMap<>();

    HistoryExchange(Context context, LocalBroker local, SampleHistory history, BusQueries queries) {
        this.local = local;
        this.history = history;
        historyQuery = queries.serve("klamm.past", HistoryRequest.class, HistoryResponse.class, this::historyFor);
        local.bus().subscribe(SAMPLES, context, json -> onSample(JsonMapper.read(json, SampleMessage.class)));
        local.bus().subscribe(EVENTS, context, json -> onEvents(JsonMapper.read(json, EventsMessage.class)));
        local.timeline()
                .onPending(() -> context.runOnContext(
                        ignored -> context.owner().setTimer(Timeline.MERGE_MS, timer -> publishEvents())));
    }

    void publish(TrafficSample sample) {
        history.add(local.id(), sample, System.currentTimeMillis());
        broadcast(
                SAMPLES, new SampleMessage(local.id(), sample, local.timeline().settledCount()));
    }

    Map<Integer, Long> lastHeardMs() {
        return lastSampleByBroker.values().stream()
                .collect(toMap(
                        SampleMessage::brokerId, message -> message.sample().timeMs()));
    }

    private Future<HistoryResponse> historyFor(HistoryRequest request) {
        var timeline = EventsMessage.of(local.id(), local.timeline().settled());
        return Future.succeededFuture(new HistoryResponse(
                history.of(local.id()), history.of(request.brokerId()), timeline.events(), timeline.logEvents()));
    }

    private void publishEvents() {
        broadcast(EVENTS, EventsMessage.of(local.id(), local.timeline().settle()));
    }

    private void broadcast(String subject, Record message) {
        if (local.image().brokers().size() > 1) {
            local.bus().publish(subject, JsonMapper.write(message));
        }
    }

    private void onEvents(EventsMessage message) {
        local.timeline().merge(message.all());
        int added = message.all().size();
        lastSampleByBroker.computeIfPresent(
                message.brokerId(), (id, last) -> new SampleMessage(id, last.sample(), last.eventCount() + added));
    }

    private void onSample(SampleMessage message) {
        int id = message.brokerId();
        if (id == local.id()) {
            return;
        }
        history.add(id, message.sample(), System.currentTimeMillis());
        SampleMessage before = lastSampleByBroker.put(id, message);
        if (before == null
                || before.eventCount() != message.eventCount()
                || message.sample().timeMs() - before.sample().timeMs() > TrafficSample.STEP_MS) {
            historyQuery
                    .ask(id, new HistoryRequest(local.id()))
                    .onComplete(response -> mergeHistory(id, response), failure -> lastSampleByBroker.remove(id));
        }
    }

    private void mergeHistory(int responder, HistoryResponse response) {
        long nowMs = System.currentTimeMillis();
        response.mine().forEach(sample -> history.add(responder, sample, nowMs));
        response.yours().forEach(sample -> history.add(local.id(), sample, nowMs));
        local.timeline().merge(new EventsMessage(responder, response.events(), response.logEvents()).all());
    }
}
