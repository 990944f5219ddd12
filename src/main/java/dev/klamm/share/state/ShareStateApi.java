package dev.klamm.share.state;

import dev.klamm.peer.InterBrokerCalls;
import dev.klamm.protocol.Api;
import io.vertx.core.Future;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.protocol.Message;

/**
 * Translates between one of Kafka's five requests about share state and {@link StateCall}s, for both of its sides.
 * Results are in the order of the request.
 *
 * @param <P> a partition in the request
 * @param <S> a partition in the response
 */
public abstract class ShareStateApi<Q extends Message, R, P, S extends Message> {
    record ByTopic<T>(Uuid id, List<T> partitions) {}

    record Asked<P>(String groupId, List<ByTopic<P>> topics) {}

    private final Api<Q, R> api;

    ShareStateApi(Api<Q, R> api) {
        this.api = api;
    }

    public Api<Q, R> api() {
        return api;
    }

    /** Whether a {@link ShareStateStore} sent the request. Only then do the results have our tagged fields. */
    public boolean isFromStore(Q request) {
        return StateTags.get(request.unknownTaggedFields(), 0) != null;
    }

    /** As in Kafka, a request with no group, or with a topic that has no partitions, gets no results at all. */
    public Future<R> respond(Q request, Function<StateCall, Future<StateOutcome>> coordinator) {
        Asked<P> asked = asked(request);
        if (asked.groupId().isEmpty()
                || asked.topics().stream().anyMatch(topic -> topic.partitions().isEmpty())) {
            return Future.succeededFuture(response(List.of()));
        }
        boolean fromStore = isFromStore(request);
        List<Future<S>> all = new ArrayList<>();
        List<ByTopic<Future<S>>> topics = new ArrayList<>();
        for (ByTopic<P> topic : asked.topics()) {
            List<Future<S>> results = map(topic.partitions(), data -> {
                StateCall call = decode(asked.groupId(), topic.id(), data);
                return coordinator.apply(call).map(outcome -> {
                    S result = result(call.key().partition(), outcome);
                    if (!fromStore) {
                        result.unknownTaggedFields().clear();
                    }
                    return result;
                });
            });
            all.addAll(results);
            topics.add(new ByTopic<>(topic.id(), results));
        }
        return Future.all(all)
                .map(done -> response(map(
                        topics, topic -> new ByTopic<>(topic.id(), map(topic.partitions(), Future::result)))));
    }

    /** Sends calls of this kind and of one group, and gives their outcomes in the same order. */
    Future<List<StateOutcome>> send(InterBrokerCalls brokers, int broker, List<StateCall> calls) {
        List<ByTopic<P>> topics = new ArrayList<>();
        for (StateCall call : calls) {
            Uuid topicId = call.key().topicId();
            if (topics.isEmpty() || !topics.get(topics.size() - 1).id().equals(topicId)) {
                topics.add(new ByTopic<>(topicId, new ArrayList<>()));
            }
            topics.get(topics.size() - 1).partitions().add(encode(call.key().partition(), call.operation()));
        }
        Q request = request(calls.get(0).key().groupId(), topics);
        StateTags.put(request.unknownTaggedFields());
        return brokers.send(broker, api, request).map(this::outcomes);
    }

    abstract Q request(String groupId, List<ByTopic<P>> topics);

    abstract Asked<P> asked(Q request);

    abstract P encode(int partition, StateOperation operation);

    abstract StateCall decode(String groupId, Uuid topicId, P data);

    abstract S result(int partition, StateOutcome outcome);

    abstract R response(List<ByTopic<S>> topics);

    abstract List<StateOutcome> outcomes(R response);

    static <A, B> List<B> map(List<A> items, Function<A, B> convert) {
        List<B> converted = new ArrayList<>(items.size());
        items.forEach(item -> converted.add(convert.apply(item)));
        return converted;
    }
}
