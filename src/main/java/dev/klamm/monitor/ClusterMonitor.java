package dev.klamm.monitor;

import static java.util.Objects.requireNonNullElse;

import dev.klamm.loop.WorkerPool;
import dev.klamm.metadata.ClusterImage;
import dev.klamm.metadata.InternalTopic;
import dev.klamm.monitor.BrokerReporter.SettingSources;
import dev.klamm.monitor.GroupReport.WhichPart;
import io.vertx.core.Context;
import io.vertx.core.Future;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/** Samples this broker, serves other brokers' queries, and queries them. When unused, it only wakes to sample. */
public final class ClusterMonitor {
    private final Context context;
    private final LocalBroker local;
    private final SampleHistory history = new SampleHistory();
    private final TrafficSampler sampler;
    private final ClientSampler clientSampler;
    private final HistoryExchange historyExchange;
    private final GroupLagMonitor groupLagMonitor;
    private final TransactionSampler transactions;
    private final BrokerGauges gauges;
    private final BrokerPoll<BrokerReport> brokers;
    private final WorkerPool workers;
    private final VitalsReporter vitalsReporter;
    private final BrokerPoll<BrokerVitals> vitals;
    private final AddressProbe addresses;
    private final BrokerPoll<GroupReport.All> groups;
    private final BrokerPoll<GroupTroubles> groupTroubles;
    private final BusQueries.Query<WhichPart, GroupReport.Part> groupPart;
    private final BusQueries.Query<GroupReport.Id, GroupReport.Found> group;
    private final IntFunction<Future<BrokerReporter.Clients>> clients;
    private final IntFunction<Future<ClientRates>> clientRates;
    private final BrokerPoll<FollowerReport> followers;
    private final IntFunction<Future<SettingSources>> settingSources;
    private Future<?> samplingVitals = Future.succeededFuture();
    private @Nullable TrafficSample latestSample;
    private @Nullable Registrations registrations;

    /** Call it on the context. The sampling timer stops when the context is closed. */
    public ClusterMonitor(Context context, LocalBroker local, WorkerPool workers, GroupLookups leaders) {
        this.context = context;
        this.local = local;
        this.workers = workers;
        var reporter = new BrokerReporter(context, local, workers);
        sampler = new TrafficSampler(local.metrics(), local.traffic(), System.nanoTime());
        var queries = new BusQueries(context, local, workers);
        historyExchange = new HistoryExchange(context, local, history, queries);
        groupLagMonitor = new GroupLagMonitor(context, local, workers, leaders);
        transactions = new TransactionSampler(reporter::replicas, workers, leaders);
        gauges = new BrokerGauges(local, reporter, groupLagMonitor);
        var report = queries.serve(
                "klamm.broker", BrokerReport.class, () -> reporter.report(latestSample, sampler.topicRates()));
        brokers = new BrokerPoll<>(context, local, (id, onPart) -> report.apply(id));
        vitalsReporter = new VitalsReporter(local);
        var askVitals = queries.serve("klamm.vitals", BrokerVitals.class, () -> workers.run(vitalsReporter::report));
        vitals = new BrokerPoll<>(context, local, (id, onPart) -> {
            long askedMs = System.currentTimeMillis();
            return askVitals.apply(id).map(answer -> answer.askedBetween(askedMs, System.currentTimeMillis()));
        });
        addresses = new AddressProbe(context, local, report::apply);
        groupPart = queries.serve("klamm.groups", WhichPart.class, GroupReport.Part.class, groupLagMonitor::part);
        groups = new BrokerPoll<>(
                context, local, (id, onPart) -> groupsFrom(id, new WhichPart(null, null), new ArrayList<>(), onPart));
        group = queries.serve("klamm.group", GroupReport.Id.class, GroupReport.Found.class, groupLagMonitor::one);
        var askTroubles = queries.serve(
                "klamm.group-troubles",
                GroupTroubles.class,
                () -> Future.succeededFuture(groupLagMonitor.troubles().with(transactions.found())));
        groupTroubles = new BrokerPoll<>(context, local, (id, onPart) -> askTroubles.apply(id));
        clients = queries.serve("klamm.clients", BrokerReporter.Clients.class, reporter::clients);
        clientSampler = new ClientSampler(local.clientTraffic(), System.nanoTime());
        clientRates = queries.serve(
                "klamm.client-rates", ClientRates.class, () -> Future.succeededFuture(clientSampler.rates()));
        var followerReport = queries.serve(
                "klamm.followers",
                FollowerReport.class,
                () -> reporter.replicas().compose(workers.then(FollowerReport::of)));
        followers = new BrokerPoll<>(context, local, (id, onPart) -> followerReport.apply(id));
        settingSources = queries.serve("klamm.origins", SettingSources.class, reporter::settingSources);
        scheduleNextSample();
    }

    public BrokerGauges gauges() {
        return gauges;
    }

    public SampleHistory history() {
        return history;
    }

    public Future<ClusterSnapshot> snapshot() {
        Timeline timeline = local.timeline();
        return registrations()
                .kafkaIds()
                .compose(kafka -> brokers.poll()
                        .map(reports -> new ClusterSnapshot(local.image(), reports, timeline.suspects(), kafka)));
    }

    public Future<PollResult<BrokerVitals>> vitals() {
        return vitals.poll();
    }

    public Future<List<AddressProbe.Failure>> unreachableAddresses(long patienceMs) {
        return registrations().all().compose(registered -> addresses.failuresAmong(registered, patienceMs));
    }

    public Map<Integer, Long> lastSampleMs() {
        return historyExchange.lastHeardMs();
    }

    public Future<PollResult<GroupReport.All>> groups() {
        return groups.poll();
    }

    public Future<PollResult<GroupTroubles>> groupTroubles() {
        return groupTroubles.poll();
    }

    public Future<GroupReport.Found> group(int coordinator, String id) {
        return group.ask(coordinator, new GroupReport.Id(id));
    }

    public Future<BrokerReporter.Clients> clients(int brokerId) {
        return clients.apply(brokerId);
    }

    public Future<ClientRates> clientRates(int brokerId) {
        return clientRates.apply(brokerId);
    }

    public Future<PollResult<FollowerReport>> followers() {
        return followers.poll();
    }

    public Future<SettingSources> settingSources(int brokerId) {
        return settingSources.apply(brokerId);
    }

    /** Drops the cached reports after a change, so that the next page shows its effect. */
    public void expire() {
        brokers.expire();
        vitals.expire();
        groups.expire();
    }

    private Registrations registrations() {
        if (registrations == null) {
            registrations = new Registrations(local.zooKeeper().apply(context));
        }
        return registrations;
    }

    /** Fetches this part of a broker's groups into {@code reports}, and then each later part. */
    private Future<GroupReport.All> groupsFrom(
            int brokerId, WhichPart which, List<GroupReport> reports, Runnable onPart) {
        return groupPart.ask(brokerId, which).compose(answer -> {
            onPart.run();
            reports.addAll(answer.groups());
            int next = requireNonNullElse(which.part(), 0) + 1;
            return next < requireNonNullElse(answer.parts(), 1)
                    ? groupsFrom(brokerId, new WhichPart(next, answer.parts()), reports, onPart)
                    : Future.succeededFuture(new GroupReport.All(reports));
        });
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
        latestSample = sampler.sample(timeMs, System.nanoTime());
        historyExchange.publish(latestSample);
        clientSampler.sample(System.nanoTime());
        if (samplingVitals.isComplete()) {
            Map<String, TrafficRates> rates = sampler.topicRates();
            samplingVitals = workers.run(() -> {
                vitalsReporter.sample(TimeUnit.NANOSECONDS.toMillis(System.nanoTime()), rates);
                return rates;
            });
        }
        ClusterImage image = local.image();
        local.traffic().retain(topic -> image.topic(topic) != null);
        if (timeMs % LagSeries.STEP_MS == 0 && image.topic(InternalTopic.CONSUMER_OFFSETS) != null) {
            groupLagMonitor.sample(timeMs);
        }
        if (timeMs % LagSeries.STEP_MS == 0 && image.topic(InternalTopic.TRANSACTION_STATE) != null) {
            transactions.sample(timeMs);
        }
    }
}
