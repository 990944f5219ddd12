package dev.klamm.group;

import static io.vertx.core.Future.succeededFuture;

import dev.klamm.share.state.DeliveryTotals;
import dev.klamm.share.state.ShareKey;
import dev.klamm.share.state.ShareState;
import dev.klamm.share.state.ShareStateStore;
import dev.klamm.share.state.ShareSummary;
import dev.klamm.share.state.ShareUpdate;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.common.errors.ApiException;
import org.apache.kafka.common.protocol.Errors;

/** The share coordinators, whose calls arrive, fail or are delayed as the test decides. */
final class FakeShareStates implements ShareStateStore {
    record State(int epoch, long startOffset) {}

    private record Call(Runnable effect, Promise<Void> answer) {}

    final Map<ShareKey, State> states = new HashMap<>();
    private final Deque<Call> calls = new ArrayDeque<>();
    private final List<Call> delayed = new ArrayList<>();

    @Override
    public Future<Void> initialize(ShareKey key, int stateEpoch, long startOffset) {
        return call(() -> {
            int present = states.containsKey(key) ? states.get(key).epoch() : -1;
            if (present > stateEpoch) {
                throw Errors.FENCED_STATE_EPOCH.exception();
            } else if (present < stateEpoch) {
                states.put(key, new State(stateEpoch, startOffset));
            }
        });
    }

    @Override
    public Future<Void> delete(ShareKey key, int stateEpoch) {
        return call(() -> states.computeIfPresent(key, (same, state) -> state.epoch() < stateEpoch ? null : state));
    }

    @Override
    public Future<Optional<ShareSummary>> summarize(ShareKey key) {
        return succeededFuture(Optional.ofNullable(states.get(key))
                .map(state -> new ShareSummary(state.epoch(), 0, state.startOffset(), 0, DeliveryTotals.NONE)));
    }

    @Override
    public Future<Optional<ShareState>> read(ShareKey key, int leaderEpoch) {
        throw new AssertionError("Only leaders read");
    }

    @Override
    public Future<Void> write(ShareKey key, ShareUpdate update) {
        throw new AssertionError("Only leaders write");
    }

    boolean isCalled() {
        return !calls.isEmpty();
    }

    void answerNext() {
        arrive(calls.remove());
    }

    /** The caller gives up, and the call stays on its way. */
    void timeOutNext() {
        Call call = calls.remove();
        delayed.add(call);
        call.answer().fail(Errors.COORDINATOR_NOT_AVAILABLE.exception());
    }

    void delayAll() {
        delayed.addAll(calls);
        calls.clear();
    }

    void deliverDelayed() {
        delayed.forEach(FakeShareStates::arrive);
        delayed.clear();
    }

    private Future<Void> call(Runnable effect) {
        calls.add(new Call(effect, Promise.promise()));
        return calls.getLast().answer().future();
    }

    private static void arrive(Call call) {
        try {
            call.effect().run();
        } catch (ApiException e) {
            call.answer().tryFail(e);
        }
        call.answer().tryComplete();
    }
}
