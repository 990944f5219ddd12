package dev.klamm.share.state;

import dev.klamm.coordinator.CoordinatorTopic;
import dev.klamm.loop.Backoff;
import dev.klamm.loop.Loop;
import dev.klamm.loop.UnexpectedErrors;
import dev.klamm.metadata.Features;
import dev.klamm.metadata.InternalTopic;
import dev.klamm.metadata.MetadataCache;
import dev.klamm.metadata.PartitionInfo;
import dev.klamm.peer.InterBrokerCalls;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.apache.kafka.common.errors.CoordinatorNotAvailableException;
import org.apache.kafka.common.errors.InvalidRequestException;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;

/**
 * {@link ShareStateStore} for one loop. It calls this broker's coordinator directly. The calls of one turn of the loop to
 * another broker share requests, one for each group and kind, and several requests may be in flight.
 */
public final class ShareStateClient implements ShareStateStore {
    /** No attempt begins later than this after the call. */
    static final long RETRY_FOR_MS = 10_000;

    static final int MAX_CALLS = 50_000;

    /** With its batches, a request stays far below any sensible {@code socket.request.max.bytes}. */
    private static final int MAX_CALLS_IN_REQUEST = 64;

    private static final long FIRST_BACKOFF_MS = 10;
    private static final long MAX_BACKOFF_MS = 250;
    /** How often a request in flight looks whether its broker is still the coordinator. */
    private static final long RECHECK_MS = 250;

    /**
     * The components of its own broker that a client uses. Their futures complete on the caller's loop.
     *
     * @param local this broker's {@link ShareCoordinator#run}
     * @param createTopic creates an internal topic
     */
    public record Dependencies(
            int brokerId,
            MetadataCache metadata,
            Features features,
            Function<StateCall, Future<StateOutcome>> local,
            Function<String, Future<Void>> createTopic) {}

    private record Destination(int broker, ShareStateApi<?, ?, ?, ?> api, String groupId) {}

    /** One try of a call. Only its first outcome counts. */
    private record Attempt(StateCall call, Promise<StateOutcome> outcome) {}

    private final Loop loop;
    private final Dependencies dependencies;
    private final InterBrokerCalls brokers;
    private Map<Destination, List<Attempt>> unsent = new LinkedHashMap<>();
    private Future<Void> topicCreation = Future.succeededFuture();
    private int calls;
    private boolean closed;

    public ShareStateClient(Loop loop, Dependencies dependencies, InterBrokerCalls brokers) {
        this.loop = loop;
        this.dependencies = dependencies;
        this.brokers = brokers;
    }

    @Override
    public Future<Void> initialize(ShareKey key, int stateEpoch, long startOffset) {
        return call(key, new StateOperation.Initialize(stateEpoch, startOffset)).mapEmpty();
    }

    @Override
    public Future<Optional<ShareState>> read(ShareKey key, int leaderEpoch) {
        return call(key, new StateOperation.Read(leaderEpoch))
                .map(outcome -> Optional.ofNullable((ShareState) outcome.found()));
    }

    @Override
    public Future<Void> write(ShareKey key, ShareUpdate update) {
        return call(key, new StateOperation.Write(update)).mapEmpty();
    }

    @Override
    public Future<Optional<ShareSummary>> summarize(ShareKey key) {
        return call(key, new StateOperation.Summarize())
                .map(outcome -> Optional.ofNullable((ShareSummary) outcome.found()));
    }

    @Override
    public Future<Void> delete(ShareKey key, int stateEpoch) {
        return call(key, new StateOperation.Delete(stateEpoch)).mapEmpty();
    }

    /** Ends the retries and the connections. */
    public void close() {
        closed = true;
        brokers.close();
    }

    private Future<StateOutcome> call(ShareKey key, StateOperation operation) {
        var call = new StateCall(key, operation);
        String flaw = call.flaw();
        if (flaw != null) {
            return Future.failedFuture(new InvalidRequestException(flaw));
        } else if (!dependencies.features().isFinalized()) {
            return Future.failedFuture(
                    new CoordinatorNotAvailableException("Share groups need a finalized cluster. Run klamm finalize."));
        } else if (calls >= MAX_CALLS) {
            return Future.failedFuture(
                    new CoordinatorNotAvailableException("Too many calls wait for the share coordinators."));
        }
        calls++;
        Promise<StateOutcome> result = Promise.promise();
        attempt(call, loop.nowMs() + RETRY_FOR_MS, 0, result);
        return result.future();
    }

    private void attempt(StateCall call, long deadlineMs, int failures, Promise<StateOutcome> result) {
        Loop.attempt(() -> route(call)).onComplete((outcome, bug) -> {
            if (bug == null && isRetriable(outcome.error()) && !closed && loop.nowMs() < deadlineMs) {
                loop.schedule(
                        Backoff.delayMs(FIRST_BACKOFF_MS, MAX_BACKOFF_MS, failures),
                        () -> attempt(call, deadlineMs, failures + 1, result));
            } else {
                calls--;
                UnexpectedErrors.stopBrokerIfError(bug);
                result.complete(outcome, bug == null ? failureOf(outcome) : bug);
            }
        });
    }

    private Future<StateOutcome> route(StateCall call) {
        int broker = coordinatorOf(call);
        if (closed || broker == PartitionInfo.NO_LEADER) {
            createTopicIfMissing();
            Throwable cause = topicCreation.cause();
            String message = cause == null
                    ? "Its partition of " + InternalTopic.SHARE_GROUP_STATE + " has no leader."
                    : InternalTopic.SHARE_GROUP_STATE + " cannot be created: " + cause.getMessage();
            return Future.succeededFuture(new StateOutcome(Errors.COORDINATOR_NOT_AVAILABLE, message, null));
        } else if (broker == dependencies.brokerId()) {
            return dependencies.local().apply(call);
        }
        if (unsent.isEmpty()) {
            loop.execute(this::sendAll);
        }
        var attempt = new Attempt(call, Promise.promise());
        var destination = new Destination(
                broker, ShareStateApis.of(call.operation()), call.key().groupId());
        unsent.computeIfAbsent(destination, absent -> new ArrayList<>()).add(attempt);
        return attempt.outcome.future();
    }

    private void createTopicIfMissing() {
        if (dependencies.metadata().image().topic(InternalTopic.SHARE_GROUP_STATE) != null) {
            topicCreation = Future.succeededFuture();
        } else if (topicCreation.isComplete() && !closed) {
            topicCreation = dependencies.createTopic().apply(InternalTopic.SHARE_GROUP_STATE);
        }
    }

    private int coordinatorOf(StateCall call) {
        PartitionInfo partition = CoordinatorTopic.partitionOf(
                dependencies.metadata().image(),
                InternalTopic.SHARE_GROUP_STATE,
                call.key().coordinatorKey());
        return partition == null ? PartitionInfo.NO_LEADER : partition.leader();
    }

    private void sendAll() {
        Map<Destination, List<Attempt>> sending = unsent;
        unsent = new LinkedHashMap<>();
        sending.forEach((destination, attempts) -> {
            for (int from = 0; from < attempts.size(); from += MAX_CALLS_IN_REQUEST) {
                new Request(destination, attempts.subList(from, Math.min(attempts.size(), from + MAX_CALLS_IN_REQUEST)))
                        .send();
            }
        });
    }

    private static boolean isRetriable(Errors error) {
        return switch (error) {
            case NOT_COORDINATOR, COORDINATOR_NOT_AVAILABLE, COORDINATOR_LOAD_IN_PROGRESS, REQUEST_TIMED_OUT -> true;
            default -> false;
        };
    }

    private static @Nullable Throwable failureOf(StateOutcome outcome) {
        if (isRetriable(outcome.error())) {
            return new CoordinatorNotAvailableException("The share coordinator is not available. " + outcome.message());
        }
        return outcome.error() == Errors.NONE ? null : outcome.error().exception(outcome.message());
    }

    /** A request in flight. A broker that hangs never responds, so it gives up each call whose coordinator has moved. */
    private final class Request {
        private final Destination destination;
        private final List<Attempt> attempts;
        private Loop.Timer recheck = () -> {};

        Request(Destination destination, List<Attempt> attempts) {
            this.destination = destination;
            this.attempts = attempts;
        }

        void send() {
            recheck = loop.schedule(RECHECK_MS, this::giveUpMoved);
            Loop.attempt(() -> destination.api.send(
                            brokers, destination.broker, ShareStateApi.map(attempts, Attempt::call)))
                    .onComplete((outcomes, failure) -> {
                        UnexpectedErrors.stopBrokerIfError(failure);
                        recheck.cancel();
                        boolean answered = failure == null && outcomes.size() == attempts.size();
                        for (int i = 0; i < attempts.size(); i++) {
                            attempts.get(i).outcome.tryComplete(answered ? outcomes.get(i) : unanswered(failure));
                        }
                    });
        }

        private StateOutcome unanswered(@Nullable Throwable failure) {
            return new StateOutcome(
                    Errors.COORDINATOR_NOT_AVAILABLE,
                    "Broker " + destination.broker
                            + " did not answer. It may be down, or of a release without share groups: " + failure,
                    null);
        }

        private void giveUpMoved() {
            recheck = loop.schedule(RECHECK_MS, this::giveUpMoved);
            for (Attempt attempt : attempts) {
                if (coordinatorOf(attempt.call) != destination.broker) {
                    attempt.outcome.tryComplete(StateOutcome.refusal(Errors.NOT_COORDINATOR));
                }
            }
        }
    }
}
