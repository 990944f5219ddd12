package dev.klamm.monitor;

import static java.util.stream.Collectors.toMap;

import dev.klamm.json.JsonMapper;
import dev.klamm.loop.WorkerPool;
import io.vertx.core.Context;
import io.vertx.core.Future;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Tells every broker of this one's samples and events, so that they outlive it. The bus may lose messages, so a broker
 * that notices a gap in another's pulses asks it for its past.
 */
final class HistoryExchange {
    private static final String SAMPLES = "klamm.pulse";
    private static final String EVENTS = "klamm.timeline";

    private record SampleMessage(int brokerId, TrafficSample sample, int eventCount) {}

    private record EventsMessage(int brokerId, List<TimelineEvent> events) {}

    private record HistoryRequest(int brokerId) {}

    /** The asker's own samples are from before its restart. */
    private record HistoryResponse(List<TrafficSample> mine, List<TrafficSample> yours, List<TimelineEvent> events) {}

    private final LocalBroker local;
    private final SampleHistory history;
    private final BusQuery<HistoryRequest, HistoryResponse> past;
    private final Map<Integer, SampleMessage> latest = new HashMap<>();

    HistoryExchange(Context context, LocalBroker local, SampleHistory history, WorkerPool workers) {
        this.local = local;
        this.history = history;
        past = new BusQuery<>(
                context,
                local,
                workers,
                "klamm.past",
                HistoryRequest.class,
                HistoryResponse.class,
                historyRequest -> Future.succeededFuture(new HistoryResponse(
                        history.of(local.id()),
                        history.of(historyRequest.brokerId()),
                        local.timeline().settled())));
        local.bus().subscribe(SAMPLES, context, json -> onSample(JsonMapper.read(json, SampleMessage.class)));
        local.bus().subscribe(EVENTS, context, json -> onEvents(JsonMapper.read(json, EventsMessage.class)));
        local.timeline()
                .onPending(() -> context.runOnContext(
                        ignored -> context.owner().setTimer(Timeline.MERGE_MS, timer -> publishEvents())));
    }

    void publish(TrafficSample sample) {
        history.add(local.id(), sample, System.currentTimeMillis());
        if (!isAlone()) {
            local.bus()
                    .publish(
                            SAMPLES,
                            JsonMapper.write(new SampleMessage(
                                    local.id(), sample, local.timeline().settledCount())));
        }
    }

    Map<Integer, Long> lastHeardMs() {
        return latest.values().stream()
                .collect(toMap(
                        SampleMessage::brokerId,
                        sampleMessage -> sampleMessage.sample().timeMs()));
    }

    private void publishEvents() {
        List<TimelineEvent> events = local.timeline().settle();
        if (!isAlone()) {
            local.bus().publish(EVENTS, JsonMapper.write(new EventsMessage(local.id(), events)));
        }
    }

    private boolean isAlone() {
        return local.image().brokers().size() <= 1;
    }

    private void onEvents(EventsMessage eventsMessage) {
        local.timeline().merge(eventsMessage.events());
        latest.computeIfPresent(
                eventsMessage.brokerId(),
                (id, sampleMessage) -> new SampleMessage(
                        id,
                        sampleMessage.sample(),
                        sampleMessage.eventCount() + eventsMessage.events().size()));
    }

    private void onSample(SampleMessage sampleMessage) {
        int id = sampleMessage.brokerId();
        if (id == local.id()) {
            return;
        }
        history.add(id, sampleMessage.sample(), System.currentTimeMillis());
        SampleMessage before = latest.put(id, sampleMessage);
        if (before == null
                || before.eventCount() != sampleMessage.eventCount()
                || sampleMessage.sample().timeMs() - before.sample().timeMs() > TrafficSample.STEP_MS) {
            past.ask(id, new HistoryRequest(local.id()))
                    .onComplete(told -> mergeHistory(id, told), failure -> latest.remove(id));
        }
    }

    private void mergeHistory(int teller, HistoryResponse told) {
        long nowMs = System.currentTimeMillis();
        told.mine().forEach(sample -> history.add(teller, sample, nowMs));
        told.yours().forEach(sample -> history.add(local.id(), sample, nowMs));
        local.timeline().merge(told.events());
    }
}
