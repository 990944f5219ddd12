package dev.klamm.monitor;

import dev.klamm.loop.WorkerPool;
import dev.klamm.metadata.ClusterImage;
import dev.klamm.metadata.InternalTopic;
import io.vertx.core.Context;
import io.vertx.core.Future;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Runs all that samples this broker from one timer, and gives the latest results. Call it on the context. */
final class Samplers {
    private final Context context;
    private final LocalBroker local;
    private final WorkerPool workers;
    private final Consumer<TrafficSample> publisher;
    private final BrokerReporter reporter;
    private final GroupLagMonitor groups;
    private final TrafficSampler traffic;
    private final ClientSampler clients;
    private final TransactionSampler transactions;
    private final MirrorSampler mirrors;
    private final VitalsReporter vitals;
    private Future<?> samplingVitals = Future.succeededFuture();
    private @Nullable TrafficSample latest;

    Samplers(
            Context context,
            LocalBroker local,
            WorkerPool workers,
            GroupLookups lookups,
            BrokerReporter reporter,
            Consumer<TrafficSample> publisher) {
        this.context = context;
        this.local = local;
        this.workers = workers;
        this.reporter = reporter;
        this.publisher = publisher;
        groups = new GroupLagMonitor(context, local, workers, lookups);
        traffic = new TrafficSampler(local.metrics(), local.traffic(), System.nanoTime());
        clients = new ClientSampler(local.clientTraffic(), System.nanoTime());
        transactions = new TransactionSampler(reporter::replicas, workers, lookups::openTransactions);
        mirrors = new MirrorSampler(context, local, workers);
        vitals = new VitalsReporter(local);
        scheduleNextSample();
    }

    GroupLagMonitor groups() {
        return groups;
    }

    Future<BrokerReport> report() {
        return reporter.report(latest, traffic.topicRates());
    }

    Future<BrokerVitals> vitals() {
        return workers.run(vitals::report);
    }

    Future<GroupTroubles> groupTroubles() {
        return Future.succeededFuture(groups.troubles().with(transactions.found()));
    }

    Future<MirrorTrouble.All> mirrorTroubles() {
        return Future.succeededFuture(mirrors.found());
    }

    Future<ClientRates> clientRates() {
        return Future.succeededFuture(clients.rates());
    }

    /** Schedules the next sample at a multiple of the step, but not too soon: a very short step gives noisy rates. */
    private void scheduleNextSample() {
        long nowMs = System.currentTimeMillis();
        long stepEndMs = ((nowMs + TrafficSample.STEP_MS / 5) / TrafficSample.STEP_MS + 1) * TrafficSample.STEP_MS;
        context.owner().setTimer(stepEndMs - nowMs, timer -> {
            scheduleNextSample();
            takeSample(stepEndMs);
        });
    }

    private void takeSample(long timeMs) {
        latest = traffic.sample(timeMs, System.nanoTime());
        publisher.accept(latest);
        clients.sample(System.nanoTime());
        if (samplingVitals.isComplete()) {
            Map<String, TrafficRates> rates = traffic.topicRates();
            samplingVitals = workers.run(() -> {
                vitals.sample(TimeUnit.NANOSECONDS.toMillis(System.nanoTime()), rates);
                local.telemetry().dropSilent();
                return rates;
            });
        }
        mirrors.sample();
        ClusterImage image = local.image();
        local.traffic().retain(topic -> image.topic(topic) != null);
        if (timeMs % LagSeries.STEP_MS == 0) {
            if (image.topic(InternalTopic.CONSUMER_OFFSETS) != null) {
                groups.sample(timeMs);
            }
            if (image.topic(InternalTopic.TRANSACTION_STATE) != null) {
                transactions.sample(timeMs);
            }
        }
    }
}
