package dev.klamm.monitor;

import static java.util.Objects.requireNonNullElse;

import dev.klamm.loop.WorkerPool;
import dev.klamm.metadata.ClusterImage;
import dev.klamm.metadata.InternalTopic;
import dev.klamm.ops.OffsetRange;
import io.vertx.core.Context;
import io.vertx.core.Future;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** Samples this broker, serves other brokers' queries, and queries them. When unused, it only wakes to sample. */
public final class ClusterMonitor {
    /** Gets offset ranges from the leaders. Never fails: a partition whose leader does not respond is left out. */
    public interface RangeLookup {
        Future<Map<TopicPartition, OffsetRange>> ranges(Collection<TopicPartition> partitions);
    }

    private final Context context;
    private final LocalBroker local;
    private final WorkerPool workers;
    private final SampleHistory history = new SampleHistory();
    private final TrafficSampler sampler;
    private final HistoryExchange historyExchange;
    private final GroupLagMonitor groupLagMonitor;
    private final BrokerGauges gauges;
    private final BrokerPoll<BrokerReport> brokers;
    private final BrokerPoll<GroupReport.All> groups;
    private final BusQuery<GroupReport.WhichPart, GroupReport.Part> groupPart;
    private final BusQuery<GroupReport.Id, GroupReport.Found> group;
    private final BusQuery<BusQuery.NoParameters, BrokerReporter.Clients> clients;
    private final BusQuery<BusQuery.NoParameters, BrokerReporter.SettingSources> settingSources;
    private @Nullable TrafficSample sample;
    private @Nullable KafkaBrokers kafkaBrokers;

    /** Call it on the context. The sampling timer stops when the context is closed. */
    public ClusterMonitor(Context context, LocalBroker local, WorkerPool workers, RangeLookup leaders) {
        this.context = context;
        this.local = local;
        this.workers = workers;
        var reporter = new BrokerReporter(context, local, workers);
        sampler = new TrafficSampler(local.metrics(), local.traffic(), System.nanoTime());
        historyExchange = new HistoryExchange(context, local, history, workers);
        groupLagMonitor = new GroupLagMonitor(context, local, workers, leaders);
        gauges = new BrokerGauges(local, reporter, groupLagMonitor);
        var report = plain("klamm.broker", BrokerReport.class, () -> reporter.report(sample, sampler.topicRates()));
        brokers = new BrokerPoll<>(context, local, (id, onPart) -> report.ask(id, new BusQuery.NoParameters()));
        groupPart =
                question("klamm.groups", GroupReport.WhichPart.class, GroupReport.Part.class, groupLagMonitor::part);
        groups = new BrokerPoll<>(
                context,
                local,
                (id, onPart) -> groupsFrom(id, new GroupReport.WhichPart(null, null), new ArrayList<>(), onPart));
        group = question("klamm.group", GroupReport.Id.class, GroupReport.Found.class, groupLagMonitor::one);
        clients = plain("klamm.clients", BrokerReporter.Clients.class, reporter::clients);
        settingSources = plain(
                "klamm.origins", BrokerReporter.SettingSources.class, () -> Future.succeededFuture(reporter.settingSources()));
        scheduleNextStep();
    }

    public ClusterImage image() {
        return local.image();
    }

    public BrokerGauges gauges() {
        return gauges;
    }

    public SampleHistory history() {
        return history;
    }

    public Set<Integer> suspects() {
        return local.timeline().suspects();
    }

    public Future<Set<Integer>> kafkaBrokers() {
        if (kafkaBrokers == null) {
            kafkaBrokers = new KafkaBrokers(local.zooKeeper().apply(context));
        }
        return kafkaBrokers.ids();
    }

    public Map<Integer, Long> lastSampleMs() {
        return historyExchange.lastHeardMs();
    }

    public Future<PollResult<BrokerReport>> brokers() {
        return brokers.poll();
    }

    public Future<PollResult<GroupReport.All>> groups() {
        return groups.poll();
    }

    public Future<GroupReport.Found> group(int coordinator, String id) {
        return group.ask(coordinator, new GroupReport.Id(id));
    }

    public Future<BrokerReporter.Clients> clients(int brokerId) {
        return clients.ask(brokerId, new BusQuery.NoParameters());
    }

    public Future<BrokerReporter.SettingSources> settingSources(int brokerId) {
        return settingSources.ask(brokerId, new BusQuery.NoParameters());
    }

    /** Drops the cached reports after a change, so that the next page shows its effect. */
    public void expire() {
        brokers.expire();
        groups.expire();
    }

    /** Fetches this part of a broker's groups into {@code reports}, and then each later part. */
    private Future<GroupReport.All> groupsFrom(
            int brokerId, GroupReport.WhichPart which, List<GroupReport> reports, Runnable onPart) {
        return groupPart.ask(brokerId, which).compose(answer -> {
            onPart.run();
            reports.addAll(answer.groups());
            int next = requireNonNullElse(which.part(), 0) + 1;
            return next < requireNonNullElse(answer.parts(), 1)
                    ? groupsFrom(brokerId, new GroupReport.WhichPart(next, answer.parts()), reports, onPart)
                    : Future.succeededFuture(new GroupReport.All(reports));
        });
    }

    /** Schedules the next sample at a multiple of the step, but not too soon: a very short step gives noisy rates. */
    private void scheduleNextStep() {
        long nowMs = System.currentTimeMillis();
        long stepEndMs = ((nowMs + TrafficSample.STEP_MS / 5) / TrafficSample.STEP_MS + 1) * TrafficSample.STEP_MS;
        context.owner().setTimer(stepEndMs - nowMs, timer -> {
            scheduleNextStep();
            step(stepEndMs);
        });
    }

    private void step(long timeMs) {
        sample = sampler.sample(timeMs, System.nanoTime());
        historyExchange.publish(sample);
        ClusterImage image = local.image();
        local.traffic().retain(topic -> image.topic(topic) != null);
        if (timeMs % LagSeries.STEP_MS == 0 && image.topic(InternalTopic.CONSUMER_OFFSETS) != null) {
            groupLagMonitor.sample(timeMs);
        }
    }

    private <A extends Record> BusQuery<BusQuery.NoParameters, A> plain(
            String subject, Class<A> type, Supplier<Future<A>> answer) {
        return question(subject, BusQuery.NoParameters.class, type, noParameters -> answer.get());
    }

    private <Q extends Record, A extends Record> BusQuery<Q, A> question(
            String subject, Class<Q> questionType, Class<A> answerType, Function<Q, Future<A>> answerer) {
        return new BusQuery<>(context, local, workers, subject, questionType, answerType, answerer);
    }
}
