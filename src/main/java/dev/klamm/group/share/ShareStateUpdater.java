package dev.klamm.group.share;

import static io.vertx.core.Future.succeededFuture;

import dev.klamm.coordinator.CoordinatorTimers;
import dev.klamm.coordinator.Now;
import dev.klamm.group.common.GroupContext;
import dev.klamm.group.common.MembershipHost;
import dev.klamm.group.store.GroupStore;
import dev.klamm.loop.Backoff;
import dev.klamm.loop.FaultLog;
import dev.klamm.loop.UnexpectedErrors;
import dev.klamm.share.state.ShareKey;
import dev.klamm.share.state.ShareStateStore;
import io.vertx.core.Future;
import io.vertx.core.json.Json;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.errors.FencedStateEpochException;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Carries out what a group's {@link ShareTopics} intend, one round at a time: commit the intentions, call the share
 * coordinators, and commit what they confirmed. Every call may be repeated, so a later round or the group's next
 * coordinator finishes what is left.
 */
final class ShareStateUpdater {
    private static final Logger LOG = LoggerFactory.getLogger(ShareStateUpdater.class);
    private static final FaultLog FAULTS = new FaultLog(LOG);
    private static final long FIRST_RETRY_MS = 100;
    private static final long LONGEST_RETRY_MS = 5000;

    /** The end of a round. {@code unfinished} has the topics in which a call did not have its effect. */
    record Outcome(Errors error, Set<Uuid> unfinished) {}

    /** Its result is the epoch of a newer state that was found in the way, if any. */
    private record Call(int index, Future<Optional<Integer>> answer) {}

    private final String groupId;
    private final GroupContext context;
    private final GroupStore<?> store;
    private final ShareTopics topics;
    private final StateEpochs stateEpochs;
    private final Backoff backoff = new Backoff(FIRST_RETRY_MS, LONGEST_RETRY_MS);
    private final CoordinatorTimers.ShardTimer retry;
    private final Now created;
    private @Nullable Consumer<Outcome> round;
    private boolean failing;
    private boolean retired;

    ShareStateUpdater(MembershipHost host, GroupStore<?> store, ShareTopics topics, StateEpochs stateEpochs, Now now) {
        this.groupId = host.groupId();
        this.context = host.context();
        this.store = store;
        this.topics = topics;
        this.stateEpochs = stateEpochs;
        this.retry = context.timers().create(due -> runIfIdle());
        this.created = now;
    }

    boolean isRunning() {
        return round != null;
    }

    /** Whether the last round failed, so that another is due after a backoff. */
    boolean isFailing() {
        return failing;
    }

    void resumeLater(Now now) {
        if (!retired && !topics.pending().isEmpty()) {
            retry.set(now, failing ? backoff.nextMs() : 0);
        }
    }

    /** A round that is running already is followed by another. */
    void runIfIdle() {
        if (!isRunning()) {
            run(outcome -> {});
        }
    }

    /** No round may be running. */
    void run(Consumer<Outcome> reply) {
        retry.cancel();
        round = reply;
        List<ShareTopic> intended = topics.pending();
        store.save(error -> {
            if (error != Errors.NONE || intended.isEmpty() || retired) {
                end(new Outcome(error, Set.of()), created);
            } else {
                call(intended);
            }
        });
    }

    void retire(Errors error) {
        retired = true;
        retry.cancel();
        end(new Outcome(error, Set.of()), created);
    }

    private void call(List<ShareTopic> intended) {
        List<List<Call>> calls = intended.stream().map(this::callFor).toList();
        // Going on from a timer, and not from the callback, brings the time and the shard's handling of exceptions.
        CoordinatorTimers.ShardTimer proceed = context.timers().create(now -> onAnswered(intended, calls, now));
        Future.join(calls.stream().flatMap(List::stream).map(Call::answer).toList())
                .onComplete(all -> proceed.set(created, 0));
    }

    private List<Call> callFor(ShareTopic topic) {
        ShareStateStore states = context.shareStates().get();
        List<Call> calls = new ArrayList<>();
        if (topic.isDeleting()) {
            for (int index : topic.indexes()) {
                Future<Void> deleted = states.delete(new ShareKey(groupId, topic.id(), index), topic.deletingEpoch());
                calls.add(new Call(index, deleted.map(Optional.empty())));
            }
        }
        topic.initializing()
                .forEach((index, start) -> calls.add(
                        new Call(index, initialize(states, new ShareKey(groupId, topic.id(), index), start))));
        return calls;
    }

    private static Future<Optional<Integer>> initialize(ShareStateStore states, ShareKey key, ShareTopic.Start start) {
        return states.initialize(key, start.stateEpoch(), start.offset())
                .compose(
                        done -> succeededFuture(Optional.empty()),
                        cause -> cause instanceof FencedStateEpochException
                                ? states.summarize(key)
                                        .map(found ->
                                                Optional.of(found.orElseThrow().stateEpoch()))
                                : Future.failedFuture(cause));
    }

    private void onAnswered(List<ShareTopic> intended, List<List<Call>> calls, Now now) {
        if (retired) {
            return;
        }
        Set<Uuid> unfinished = new HashSet<>();
        for (int i = 0; i < intended.size(); i++) {
            if (!apply(intended.get(i), calls.get(i))) {
                unfinished.add(intended.get(i).id());
            }
        }
        if (unfinished.isEmpty()) {
            FAULTS.ended(groupId, "The state of share group {} can be changed again.", Json.encode(groupId));
        }
        store.save(error -> end(new Outcome(error, unfinished), now));
    }

    /**
     * Returns whether every call had its effect. A newer state means that {@code __consumer_offsets} has lost records, or
     * that this coordinator has been replaced and can store nothing. The group adopts it, since it holds real progress.
     */
    private boolean apply(ShareTopic topic, List<Call> calls) {
        List<Integer> answered = new ArrayList<>();
        boolean foundNewer = false;
        for (Call call : calls) {
            if (call.answer().succeeded()) {
                answered.add(call.index());
                call.answer().result().ifPresent(stateEpochs::skipPast);
                foundNewer |= call.answer().result().isPresent();
            } else {
                UnexpectedErrors.stopBrokerIfError(call.answer().cause());
                FAULTS.warn(
                        groupId,
                        "Cannot change the state of share group {} in {} yet, and will keep trying: {}",
                        Json.encode(groupId),
                        topic.name(),
                        call.answer().cause().toString());
            }
        }
        if (!topic.isDeleting()) {
            topics.onInitialized(topic.id(), answered);
        } else if (answered.size() == calls.size()) {
            topics.forget(topic.id());
        }
        return answered.size() == calls.size() && !foundNewer;
    }

    private void end(Outcome outcome, Now now) {
        Consumer<Outcome> reply = round;
        round = null;
        failing = (outcome.error() != Errors.NONE || !outcome.unfinished().isEmpty())
                && !topics.pending().isEmpty();
        if (!failing) {
            backoff.reset();
        }
        resumeLater(now);
        if (reply != null) {
            reply.accept(outcome);
        }
    }
}
