package dev.klamm.dashboard.live;

import static java.util.Objects.requireNonNullElse;

import dev.klamm.admin.plan.OffsetRange;
import dev.klamm.dashboard.LocalBroker;
import dev.klamm.dashboard.Workers;
import dev.klamm.metadata.ClusterImage;
import dev.klamm.metadata.InternalTopic;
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

/** Samples this broker, answers the others, and asks them. While nobody looks, it wakes once in a step. */
public final class Observatory {
    /** Asks the partitions' leaders. One whose leader does not answer is left out of the result, which never fails. */
    public interface RangeLookup {
        Future<Map<TopicPartition, OffsetRange>> ranges(Collection<TopicPartition> partitions);
    }

    private final Context context;
    private final LocalBroker local;
    private final Workers workers;
    private final History history = new History();
    private final Sampler sampler;
    private final Gossip gossip;
    private final GroupWatch groupWatch;
    private final Gauges gauges;
    private final Poll<BrokerReport> brokers;
    private final Poll<GroupReport.All> groups;
    private final Question<GroupReport.WhichPart, GroupReport.Part> groupPart;
    private final Question<GroupReport.Id, GroupReport.Found> group;
    private final Question<Question.Plain, Reporter.Clients> clients;
    private final Question<Question.Plain, Reporter.Origins> origins;
    private @Nullable Sample sample;
    private @Nullable KafkaBrokers kafkaBrokers;

    /** To be built on the context, whose timers end with it. */
    public Observatory(Context context, LocalBroker local, Workers workers, RangeLookup leaders) {
        this.context = context;
        this.local = local;
        this.workers = workers;
        var reporter = new Reporter(context, local, workers);
        sampler = new Sampler(local.metrics(), local.traffic(), System.nanoTime());
        gossip = new Gossip(context, local, history, workers);
        groupWatch = new GroupWatch(context, local, workers, leaders);
        gauges = new Gauges(local, reporter, groupWatch);
        var report = plain("klamm.broker", BrokerReport.class, () -> reporter.report(sample, sampler.topicRates()));
        brokers = new Poll<>(context, local, (id, onPart) -> report.ask(id, new Question.Plain()));
        groupPart = question("klamm.groups", GroupReport.WhichPart.class, GroupReport.Part.class, groupWatch::part);
        groups = new Poll<>(
                context,
                local,
                (id, onPart) -> groupsFrom(id, new GroupReport.WhichPart(null, null), new ArrayList<>(), onPart));
        group = question("klamm.group", GroupReport.Id.class, GroupReport.Found.class, groupWatch::one);
        clients = plain("klamm.clients", Reporter.Clients.class, reporter::clients);
        origins = plain("klamm.origins", Reporter.Origins.class, () -> Future.succeededFuture(reporter.origins()));
        awaitNextStep();
    }

    public ClusterImage image() {
        return local.image();
    }

    public Gauges gauges() {
        return gauges;
    }

    public History history() {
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

    public Map<Integer, Long> lastPulseMs() {
        return gossip.lastHeardMs();
    }

    public Future<Survey<BrokerReport>> brokers() {
        return brokers.survey();
    }

    public Future<Survey<GroupReport.All>> groups() {
        return groups.survey();
    }

    public Future<GroupReport.Found> group(int coordinator, String id) {
        return group.ask(coordinator, new GroupReport.Id(id));
    }

    public Future<Reporter.Clients> clients(int brokerId) {
        return clients.ask(brokerId, new Question.Plain());
    }

    public Future<Reporter.Origins> origins(int brokerId) {
        return origins.ask(brokerId, new Question.Plain());
    }

    /** After an action, so that its author sees what it did. */
    public void expire() {
        brokers.expire();
        groups.expire();
    }

    /** Adds this part of a broker's groups, and then each later one. */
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

    /** A step is never much shorter than it should be, or its rates would be noise. */
    private void awaitNextStep() {
        long nowMs = System.currentTimeMillis();
        long stepEndMs = ((nowMs + Sample.STEP_MS / 5) / Sample.STEP_MS + 1) * Sample.STEP_MS;
        context.owner().setTimer(stepEndMs - nowMs, timer -> {
            awaitNextStep();
            step(stepEndMs);
        });
    }

    private void step(long timeMs) {
        sample = sampler.sample(timeMs, System.nanoTime());
        gossip.publish(sample);
        ClusterImage image = local.image();
        local.traffic().retain(topic -> image.topic(topic) != null);
        if (timeMs % LagSeries.STEP_MS == 0 && image.topic(InternalTopic.CONSUMER_OFFSETS) != null) {
            groupWatch.sample(timeMs);
        }
    }

    private <A extends Record> Question<Question.Plain, A> plain(
            String subject, Class<A> type, Supplier<Future<A>> answer) {
        return question(subject, Question.Plain.class, type, plain -> answer.get());
    }

    private <Q extends Record, A extends Record> Question<Q, A> question(
            String subject, Class<Q> questionType, Class<A> answerType, Function<Q, Future<A>> answerer) {
        return new Question<>(context, local, workers, subject, questionType, answerType, answerer);
    }
}
