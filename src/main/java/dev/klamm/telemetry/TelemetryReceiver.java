package dev.klamm.telemetry;

import dev.klamm.loop.FaultLog;
import dev.klamm.loop.Loop;
import dev.klamm.loop.WorkerPool;
import dev.klamm.metrics.Counter;
import dev.klamm.metrics.Metrics;
import dev.klamm.record.Codecs;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.apache.kafka.common.errors.KafkaStorageException;
import org.apache.kafka.common.message.PushTelemetryRequestData;
import org.apache.kafka.common.protocol.Errors;
import org.slf4j.LoggerFactory;

/** Decodes pushes on a thread of its own, and puts them into the store. Any event loop may call it. */
public final class TelemetryReceiver {
    static final int MAX_DECOMPRESSED_BYTES = 4 << 20;

    /** Each holds its request's memory, so the queue is short. */
    private static final int MAX_WAITING = 64;

    private static final int MAX_WAITING_OF_SOURCE = 8;

    private static final FaultLog FAULTS = new FaultLog(LoggerFactory.getLogger(TelemetryReceiver.class));

    private record Source(String user, String host) {}

    private enum Place {
        REFUSED,
        BEHIND_ITS_OWN,
        BEHIND_OTHERS
    }

    private final WorkerPool worker;
    private final TelemetryStore store;
    private final Counter omittedSeries;
    private final Counter omittedInstances;
    private final List<Source> waiting = new ArrayList<>();

    public TelemetryReceiver(Vertx vertx, TelemetryStore store, Metrics metrics) {
        this.store = store;
        worker = new WorkerPool(vertx, "klamm-telemetry", 1);
        omittedSeries = metrics.counter(
                "klamm_client_telemetry_omitted_series_total", "Pushed series that exceeded a bound or were unusable.");
        omittedInstances = metrics.counter(
                "klamm_client_telemetry_omitted_instances_total",
                "Times that an instance was dropped for lack of room, or since another client had its id.");
        metrics.gauge(
                "klamm_client_telemetry_instances",
                "Client instances whose metrics are kept.",
                () -> store.all().size());
        metrics.exportPushed(() -> TelemetryText.of(store.all()));
    }

    /**
     * For a push that its instance has accepted. Its bytes must stay valid until {@code release} is run, on the caller's
     * loop. A connection's later requests wait for the answer, so a push that is behind those of another user or host
     * is answered before it is decoded.
     */
    public Future<Errors> receive(ClientInstance instance, PushTelemetryRequestData push, Runnable release) {
        TelemetryClient client = instance.client();
        MatchedSubscriptions matched = instance.matched();
        var source = new Source(client.user(), client.host());
        Place place = enqueue(source);
        if (place == Place.REFUSED) {
            release.run();
            return Future.succeededFuture(Errors.THROTTLING_QUOTA_EXCEEDED);
        }
        Future<Errors> kept = Loop.attempt(() -> worker.run(() -> keep(client.asShown(), matched, push)))
                .andThen(done -> {
                    dequeue(source);
                    release.run();
                });
        if (place == Place.BEHIND_ITS_OWN) {
            return kept;
        }
        kept.onFailure(cause -> FAULTS.error(source, "A client's metrics could not be kept.", cause));
        return Future.succeededFuture(Errors.NONE);
    }

    private Errors keep(TelemetryClient client, MatchedSubscriptions matched, PushTelemetryRequestData push) {
        if (push.terminating()) {
            store.onTerminated(client);
            return Errors.NONE;
        }
        if (!push.metrics().hasRemaining()) {
            return Errors.NONE;
        }
        DecodedPush decoded;
        try {
            byte[] bytes = Codecs.decompressAll(push.compressionType(), push.metrics(), MAX_DECOMPRESSED_BYTES);
            if (bytes == null) {
                return Errors.TELEMETRY_TOO_LARGE;
            }
            decoded = OtlpDecoder.decode(bytes, matched::asksFor);
        } catch (KafkaStorageException libraryMissing) {
            return Errors.THROTTLING_QUOTA_EXCEEDED; // After most other errors, a client never pushes again.
        } catch (IOException malformed) {
            return Errors.INVALID_RECORD;
        }
        TelemetryStore.Losses losses = store.put(client, matched, decoded, System.currentTimeMillis());
        omittedSeries.add(losses.series());
        omittedInstances.add(losses.instances());
        return Errors.NONE;
    }

    private synchronized Place enqueue(Source source) {
        int own = Collections.frequency(waiting, source);
        int others = waiting.size() - own;
        if (own == MAX_WAITING_OF_SOURCE || waiting.size() == MAX_WAITING) {
            return Place.REFUSED;
        }
        waiting.add(source);
        return others == 0 ? Place.BEHIND_ITS_OWN : Place.BEHIND_OTHERS;
    }

    private synchronized void dequeue(Source source) {
        waiting.remove(source);
    }
}
