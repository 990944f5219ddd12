package dev.klamm.controller;

import dev.klamm.config.BrokerConfig;
import dev.klamm.controller.Liveness.Verdict;
import dev.klamm.controller.PartitionRules.Occasion;
import dev.klamm.loop.Backoff;
import dev.klamm.loop.FaultLog;
import dev.klamm.loop.Guard;
import dev.klamm.metadata.IsrChangeLog;
import dev.klamm.zookeeper.ConfigChangeZnode;
import dev.klamm.zookeeper.IsrChangeZnode;
import dev.klamm.zookeeper.LogDirEventZnode;
import dev.klamm.zookeeper.Znodes;
import dev.klamm.zookeeper.ZooKeeperClient;
import dev.klamm.zookeeper.ZooKeeperException;
import io.vertx.core.AsyncResult;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.protocol.Errors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One term of office. Events only note what is out of date, and one loop works them off in rounds: read what changed,
 * decide, store, tell the brokers, answer. All that arrives during a round shares the next, and so its writes.
 *
 * <p>Taking over is just the first round, in which everything is out of date. A round that ZooKeeper fails is followed
 * by one that reads again whatever is in doubt. Any other exception ends the term, since the picture may be half changed.
 */
final class Controller {
    private static final Logger LOG = LoggerFactory.getLogger(Controller.class);
    private static final long FIRST_RETRY_MS = 10;
    private static final long LONGEST_RETRY_MS = 1000;
    /** The first round waits for the first pings, or it would give every orphaned partition to this broker. */
    private static final long LONGEST_WAIT_FOR_VERDICTS_MS = 200;

    private final FaultLog faults = new FaultLog(LOG);
    private final Term term;
    private final ZooKeeperClient zookeeper;
    private final Cluster cluster = new Cluster();
    private final PendingPartitions pending = new PendingPartitions(cluster);
    /** By API key. */
    private final Map<Short, Inbox<?, ?>> inboxes = new TreeMap<>();

    private final FailureDetector detector;
    private final BrokerReader brokerReader;
    private final TopicPolicies policies;
    private final TopicReader topicReader;
    private final List<Notifications> notifications;
    private final Announcer announcer;
    private final LogSurvey logEnds;
    private final TopicDeletion deletion;
    private final TopicIds topicIds;
    private final Reassignments reassignments;
    private final Elections elections;
    private final List<AdminZnode> orders;
    private final Handovers handovers;
    private final ProducerIdBlocks producerIds;
    private final List<Runnable> watches = new ArrayList<>();
    private final Promise<Void> firstVerdicts = Promise.promise();
    private boolean running;
    private boolean woken;
    private boolean retryScheduled;
    private boolean ended;
    private final Backoff backoff = new Backoff(FIRST_RETRY_MS, LONGEST_RETRY_MS);

    Controller(
            Mandate mandate,
            BrokerConfig config,
            Surroundings environment,
            FailureDetector detector,
            Consumer<ClusterEvent> events,
            Runnable onFenced,
            Consumer<Throwable> onUnexpected) {
        this.zookeeper = environment.zookeeper();
        this.detector = detector;
        var writer = new FencedWriter(zookeeper, mandate.epochVersion(), onFenced);
        this.term = new Term(
                mandate.brokerId(),
                mandate.epoch(),
                config,
                environment.dial(),
                new Guard(environment.loop(), onUnexpected),
                writer,
                cluster,
                new LiveBrokers(events),
                pending,
                new ReplicaDeletions(cluster),
                events,
                new IsrChangeLog(environment.loop()),
                this::wake);
        List.of(term.brokers(), term.deletions(), pending).forEach(cluster::addListener);

        this.brokerReader = new BrokerReader(zookeeper, cluster, config.interBrokerListenerName(), this::onBrokersRead);
        this.policies = new TopicPolicies(zookeeper, cluster, config, mandate.brokerId(), pending::reconsiderAll);
        this.topicReader = new TopicReader(zookeeper, cluster, policies, term.loop(), this::wake);
        this.notifications = List.of(
                new Notifications(zookeeper, Znodes.ISR_CHANGES, writer, this::onIsrNote),
                new Notifications(zookeeper, Znodes.LOG_DIR_EVENTS, writer, this::onLogDirNote),
                new Notifications(zookeeper, Znodes.CONFIG_CHANGES, null, this::onConfigNote));
        var reassignmentZnode = new AdminZnode(zookeeper, writer, Znodes.REASSIGN_PARTITIONS);
        var electionZnode = new AdminZnode(zookeeper, writer, Znodes.PREFERRED_ELECTION);
        this.orders = List.of(reassignmentZnode, electionZnode);

        this.announcer = new Announcer(term);
        this.logEnds = new LogSurvey(term);
        this.deletion = new TopicDeletion(term, topicReader);
        this.topicIds = new TopicIds(cluster, writer, environment.randomIds());
        this.reassignments = new Reassignments(
                term,
                logEnds,
                announcer,
                reassignmentZnode,
                inboxOf(ControllerApi.ALTER_REASSIGNMENTS),
                inboxOf(ControllerApi.LIST_REASSIGNMENTS));
        this.elections = new Elections(term, announcer, electionZnode, inboxOf(ControllerApi.ELECT_LEADERS));
        this.handovers = new Handovers(term, announcer, inboxOf(ControllerApi.CONTROLLED_SHUTDOWN));
        this.producerIds = new ProducerIdBlocks(term, zookeeper, inboxOf(ControllerApi.ALLOCATE_PRODUCER_IDS));
    }

    void start() {
        watch(Znodes.BROKER_IDS, brokerReader::markStale);
        watch(Znodes.TOPICS, topicReader::markListStale);
        watch(Znodes.DELETE_TOPICS, topicReader::markListStale);
        watch(Znodes.FINALIZED, policies::markStale);
        notifications.forEach(notes -> watch(notes.parent(), notes::markStale));
        orders.forEach(znode -> watch(znode.path(), znode::markStale));
        elections.start();
        wake();
    }

    void end() {
        ended = true;
        watches.forEach(Runnable::run);
        topicReader.close();
        elections.close();
        announcer.close();
        refuseAll(Errors.NOT_CONTROLLER);
    }

    <Q, R> Future<R> submit(ControllerApi<Q, R> type, Q request) {
        Future<R> answer = inboxOf(type).add(request);
        wake();
        return answer;
    }

    /** Whether the broker is not under suspicion, and has taken in all its roles since it last was. */
    boolean hasInformed(int brokerId) {
        return announcer.hasInformed(brokerId);
    }

    void onVerdict() {
        if (detector.hasAllVerdicts()) {
            firstVerdicts.tryComplete();
        }
        wake();
    }

    @SuppressWarnings("unchecked") // Each is filed under its own type's key.
    private <Q, R> Inbox<Q, R> inboxOf(ControllerApi<Q, R> type) {
        return (Inbox<Q, R>) inboxes.computeIfAbsent(type.api().key(), key -> new Inbox<>(type.refusal()));
    }

    private void watch(String path, Runnable markStale) {
        watches.add(zookeeper.watch(path, () -> {
            markStale.run();
            wake();
        }));
    }

    private void onBrokersRead() {
        List<Registration> registrations = List.copyOf(cluster.registrations().values());
        term.brokers().onRegistrations(registrations);
        pending.reconsiderAll();
        if (!ended) {
            detector.watchOnly(registrations);
            term.loop().schedule(LONGEST_WAIT_FOR_VERDICTS_MS, firstVerdicts::tryComplete);
            if (detector.hasAllVerdicts()) {
                firstVerdicts.tryComplete();
            }
        }
    }

    private void onIsrNote(byte[] note) {
        for (TopicPartition name : IsrChangeZnode.parse(note).partitions()) {
            Partition partition = cluster.partition(name.topic(), name.partition());
            if (partition != null) {
                cluster.markStale(partition);
            }
        }
    }

    /** The broker's answer to its roles says which replicas have failed. */
    private void onLogDirNote(byte[] note) {
        announcer.resendEverythingTo(LogDirEventZnode.parse(note).brokerId());
    }

    private void onConfigNote(byte[] note) {
        ConfigChangeZnode change = ConfigChangeZnode.parse(note);
        if (change.entityType().equals(Znodes.TOPIC_ENTITIES)) {
            cluster.markStale(change.entityName());
        } else if (change.entityType().equals(Znodes.BROKER_ENTITIES)) {
            policies.markStale();
        }
    }

    private void wake() {
        woken = true;
        if (running || ended) {
            return;
        }
        running = true;
        woken = false;
        term.guard().run(() -> term.guard().onComplete(round(), this::onRoundDone));
    }

    private Future<Void> round() {
        return then(
                        read(),
                        () -> Future.join(policies.refresh(), topicReader.refreshTopics())
                                .mapEmpty())
                .compose(done -> then(firstVerdicts.future(), this::act));
    }

    private Future<Void> read() {
        List<Future<Void>> reads = new ArrayList<>();
        // Orders come first, so that they name no broker or topic that is newer than the picture.
        orders.forEach(znode -> reads.add(znode.refresh()));
        reads.add(brokerReader.refresh());
        reads.add(topicReader.refreshList());
        notifications.forEach(notes -> reads.add(notes.refresh()));
        return Future.join(reads).mapEmpty();
    }

    private Future<Void> act() {
        deletion.begin();
        Future<Void> step = then(topicIds.assignMissing(), this::decideAndStore);
        step = then(step, () -> brokerReader.removeMarks(term.writer(), pending::reconsiderAll));
        step = then(step, () -> {
            announcer.welcomeNewBrokers();
            announcer.announce();
            logEnds.ask();
            handovers.answer();
            return producerIds.allocate();
        });
        step = then(step, elections::finish);
        step = then(step, reassignments::advance);
        return then(step, deletion::finish);
    }

    /** Goes on only while the term lasts. */
    private Future<Void> then(Future<Void> previous, Supplier<Future<Void>> next) {
        return previous.compose(done -> ended ? Future.succeededFuture() : next.get());
    }

    private Future<Void> decideAndStore() {
        takeVerdicts();
        handovers.begin();
        Map<Partition, Occasion> requested = elections.begin();
        var changes = new StateChanges(term);
        for (Partition partition : pending.takeUndecided()) {
            Occasion occasion = requested.getOrDefault(partition, Occasion.NECESSITY);
            PartitionRules.next(partition.state(), factsOf(partition), occasion)
                    .ifPresent(state -> changes.put(partition, state));
        }
        var isrRequests = inboxOf(ControllerApi.ALTER_PARTITION);
        List<Runnable> answers = new ArrayList<>();
        for (var call : isrRequests.admit()) {
            var response = new IsrRequests(term, changes, this::factsOf).decide(call.request());
            answers.add(() -> call.answer(response));
        }
        return changes.store().map(stored -> {
            isrRequests.release();
            answers.forEach(Runnable::run);
            return null;
        });
    }

    private ReplicaFacts factsOf(Partition partition) {
        return new LiveFacts(partition, partition.replicas(), cluster, term.brokers(), logEnds);
    }

    private void takeVerdicts() {
        for (Broker broker : term.brokers().all()) {
            Verdict before = broker.verdict();
            broker.onVerdict(detector.verdictOn(broker.id()));
            if (broker.verdict() == before) {
                continue;
            }
            pending.reconsiderAll();
            if (broker.verdict() == Verdict.SUSPECT) {
                LOG.info("Broker {} does not answer. Its partitions move to other replicas.", broker.id());
                term.events().accept(new ClusterEvent.BrokerSuspected(broker.id()));
            } else if (broker.verdict() == Verdict.ONE_WAY) {
                LOG.warn(
                        "Broker {} answers, but cannot call this one. Its partitions move to other replicas.",
                        broker.id());
                term.events().accept(new ClusterEvent.BrokerSuspected(broker.id()));
            } else if (before == Verdict.SUSPECT || before == Verdict.ONE_WAY) {
                LOG.info("Broker {} answers again.", broker.id());
                term.events().accept(new ClusterEvent.BrokerAnsweredAgain(broker.id()));
                announcer.resendEverythingTo(broker.id());
            }
        }
    }

    private void onRoundDone(AsyncResult<Void> outcome) {
        if (ended) {
            return;
        }
        if (outcome.failed() && !(outcome.cause() instanceof ZooKeeperException)) {
            term.guard().fail(outcome.cause());
            return;
        }
        // What was stored is announced even if the rest of the round failed.
        announcer.announce();
        if (outcome.succeeded()) {
            faults.ended(this, "ZooKeeper takes the controller's requests again.");
            backoff.reset();
            woken |= pending.hasUndecided();
        } else {
            onFailure(outcome.cause());
        }
        running = false;
        if (woken) {
            wake();
        }
    }

    private void onFailure(Throwable cause) {
        if (backoff.isAtMax() && !ZooKeeperException.isTransient(cause)) {
            faults.warn(this, "ZooKeeper keeps refusing the controller: {}", cause.getMessage());
        }
        pending.reconsiderAll();
        // The senders cannot tell from this what was stored, and ask again.
        refuseAll(Errors.REQUEST_TIMED_OUT);
        long retryMs = backoff.nextMs();
        if (!retryScheduled) {
            retryScheduled = true;
            term.loop().schedule(retryMs, () -> {
                retryScheduled = false;
                wake();
            });
        }
    }

    private void refuseAll(Errors error) {
        List.copyOf(inboxes.values()).forEach(inbox -> inbox.refuseAll(error));
        elections.refuseAll(error);
    }
}
