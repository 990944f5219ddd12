package dev.klamm.monitor;

import static java.util.Objects.requireNonNullElse;

import dev.klamm.loop.WorkerPool;
import dev.klamm.monitor.BrokerReporter.SettingSources;
import dev.klamm.monitor.GroupReport.WhichPart;
import io.vertx.core.Context;
import io.vertx.core.Future;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/** Serves other brokers' queries from its {@link Samplers}, and queries them. When unused, it only wakes to sample. */
public final class ClusterMonitor {
    private final Context context;
    private final LocalBroker local;
    private final SampleHistory history = new SampleHistory();
    private final HistoryExchange historyExchange;
    private final BrokerGauges gauges;
    private final AddressProbe addresses;

    // The queries to all brokers.
    private final BrokerPoll<BrokerReport> brokers;
    private final BrokerPoll<BrokerVitals> vitals;
    private final BrokerPoll<FollowerReport> followers;
    private final BrokerPoll<GroupReport.All> groups;
    private final BrokerPoll<GroupTroubles> groupTroubles;
    private final BrokerPoll<MirrorTrouble.All> mirrorTroubles;
    private final BrokerPoll<TelemetryReport> telemetry;

    // The queries to one broker.
    private final BusQueries.Query<WhichPart, GroupReport.Part> groupPart;
    private final BusQueries.Query<GroupReport.Id, GroupReport.Found> group;
    private final IntFunction<Future<BrokerReporter.Clients>> clients;
    private final IntFunction<Future<ClientRates>> clientRates;
    private final BusQueries.Query<TelemetryReport.Which, TelemetryReport.Values> pushedValues;
    private final IntFunction<Future<SettingSources>> settingSources;

    private @Nullable Registrations registrations;

    /** Call it on the context. The sampling timer stops when the context is closed. */
    public ClusterMonitor(Context context, LocalBroker local, WorkerPool workers, GroupLookups lookups) {
        this.context = context;
        this.local = local;
        var queries = new BusQueries(context, local, workers);
        var reporter = new BrokerReporter(context, local, workers);
        historyExchange = new HistoryExchange(context, local, history, queries);
        var samplers = new Samplers(context, local, workers, lookups, reporter, historyExchange::publish);
        gauges = new BrokerGauges(local, reporter, samplers.groups());

        var report = queries.serve("klamm.broker", BrokerReport.class, samplers::report);
        brokers = queries.pollOf(report);
        addresses = new AddressProbe(context, local, report::apply);
        var askVitals = queries.serve("klamm.vitals", BrokerVitals.class, samplers::vitals);
        vitals = queries.pollOf(id -> {
            long askedMs = System.currentTimeMillis();
            return askVitals.apply(id).map(answer -> answer.askedBetween(askedMs, System.currentTimeMillis()));
        });
        followers = queries.pollOf(queries.serve("klamm.followers", FollowerReport.class, reporter::followers));
        settingSources = queries.serve("klamm.origins", SettingSources.class, reporter::settingSources);

        groupPart = queries.serve("klamm.groups", WhichPart.class, GroupReport.Part.class, samplers.groups()::part);
        groups = new BrokerPoll<>(
                context, local, (id, onPart) -> groupsFrom(id, new WhichPart(null, null), new ArrayList<>(), onPart));
        group = queries.serve("klamm.group", GroupReport.Id.class, GroupReport.Found.class, samplers.groups()::one);
        groupTroubles =
                queries.pollOf(queries.serve("klamm.group-troubles", GroupTroubles.class, samplers::groupTroubles));

        var askMirrors = queries.serve("klamm.mirror-troubles", MirrorTrouble.All.class, samplers::mirrorTroubles);
        mirrorTroubles = queries.pollOf(id -> id == local.image().controllerId()
                ? askMirrors.apply(id)
                : Future.succeededFuture(MirrorTrouble.All.NONE));

        clients = queries.serve("klamm.clients", BrokerReporter.Clients.class, reporter::clients);
        clientRates = queries.serve("klamm.client-rates", ClientRates.class, samplers::clientRates);
        telemetry = queries.pollOf(queries.serve(
                "klamm.telemetry",
                TelemetryReport.class,
                () -> workers.run(
                        () -> TelemetryReport.of(local.id(), local.telemetry().all()))));
        pushedValues = queries.serve(
                "klamm.pushed-values",
                TelemetryReport.Which.class,
                TelemetryReport.Values.class,
                which -> workers.run(
                        () -> TelemetryReport.valuesOf(which, local.telemetry().all())));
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

    public Future<PollResult<MirrorTrouble.All>> mirrorTroubles() {
        return mirrorTroubles.poll();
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

    public Future<PollResult<TelemetryReport>> telemetry() {
        return telemetry.poll();
    }

    public Future<TelemetryReport.Values> pushedValues(int brokerId, TelemetryReport.Which which) {
        return pushedValues.ask(brokerId, which);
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
}
