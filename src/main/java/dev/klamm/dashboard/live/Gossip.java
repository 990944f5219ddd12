package dev.klamm.dashboard.live;

import static java.util.stream.Collectors.toMap;

import dev.klamm.dashboard.LocalBroker;
import dev.klamm.dashboard.Workers;
import dev.klamm.dashboard.json.RecordJson;
import io.vertx.core.Context;
import io.vertx.core.Future;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Tells every broker of this one's samples and events, so that they outlive it. The bus may lose messages, so a broker
 * that notices a gap in another's pulses asks it for its past.
 */
final class Gossip {
    private static final String PULSES = "klamm.pulse";
    private static final String EVENTS = "klamm.timeline";

    private record Pulse(int brokerId, Sample sample, int eventCount) {}

    private record News(int brokerId, List<Event> events) {}

    private record Asker(int brokerId) {}

    /** The asker's own samples are from before its restart. */
    private record Past(List<Sample> mine, List<Sample> yours, List<Event> events) {}

    private final LocalBroker local;
    private final History history;
    private final Question<Asker, Past> past;
    private final Map<Integer, Pulse> latest = new HashMap<>();

    Gossip(Context context, LocalBroker local, History history, Workers workers) {
        this.local = local;
        this.history = history;
        past = new Question<>(
                context,
                local,
                workers,
                "klamm.past",
                Asker.class,
                Past.class,
                asker -> Future.succeededFuture(new Past(
                        history.of(local.id()),
                        history.of(asker.brokerId()),
                        local.timeline().settled())));
        local.bus().subscribe(PULSES, context, json -> onPulse(RecordJson.read(json, Pulse.class)));
        local.bus().subscribe(EVENTS, context, json -> onNews(RecordJson.read(json, News.class)));
        local.timeline()
                .onDraft(() -> context.runOnContext(
                        ignored -> context.owner().setTimer(Timeline.MERGE_MS, timer -> publishEvents())));
    }

    void publish(Sample sample) {
        history.add(local.id(), sample, System.currentTimeMillis());
        if (!isAlone()) {
            local.bus()
                    .publish(
                            PULSES,
                            RecordJson.write(new Pulse(
                                    local.id(), sample, local.timeline().settledCount())));
        }
    }

    Map<Integer, Long> lastHeardMs() {
        return latest.values().stream()
                .collect(toMap(Pulse::brokerId, pulse -> pulse.sample().timeMs()));
    }

    private void publishEvents() {
        List<Event> events = local.timeline().settle();
        if (!isAlone()) {
            local.bus().publish(EVENTS, RecordJson.write(new News(local.id(), events)));
        }
    }

    private boolean isAlone() {
        return local.image().brokers().size() <= 1;
    }

    private void onNews(News news) {
        local.timeline().merge(news.events());
        latest.computeIfPresent(
                news.brokerId(),
                (id, pulse) -> new Pulse(
                        id, pulse.sample(), pulse.eventCount() + news.events().size()));
    }

    private void onPulse(Pulse pulse) {
        int id = pulse.brokerId();
        if (id == local.id()) {
            return;
        }
        history.add(id, pulse.sample(), System.currentTimeMillis());
        Pulse before = latest.put(id, pulse);
        if (before == null
                || before.eventCount() != pulse.eventCount()
                || pulse.sample().timeMs() - before.sample().timeMs() > Sample.STEP_MS) {
            past.ask(id, new Asker(local.id())).onComplete(told -> learn(id, told), failure -> latest.remove(id));
        }
    }

    private void learn(int teller, Past told) {
        long nowMs = System.currentTimeMillis();
        told.mine().forEach(sample -> history.add(teller, sample, nowMs));
        told.yours().forEach(sample -> history.add(local.id(), sample, nowMs));
        local.timeline().merge(told.events());
    }
}
