package dev.klamm.transaction;

import dev.klamm.loop.Loop;
import dev.klamm.metadata.ClusterImage;
import dev.klamm.metadata.Endpoint;
import dev.klamm.metadata.PartitionInfo;
import dev.klamm.peer.Peer;
import io.vertx.core.Future;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.protocol.Errors;

/**
 * Batches one kind of request to other brokers. Each broker has one request in flight, and whatever comes meanwhile
 * shares the next. Nothing is retried here.
 *
 * @param <S> the subject: a request's entry for one transaction, which covers any number of its partitions
 */
final class InterBrokerSender<S> {
    interface Protocol<S> {
        /** Results are matched by this key, so a request holds only one subject for each key. */
        Object keyOf(S subject);

        Future<BiFunction<S, TopicPartition, Errors>> ask(Peer peer, Map<S, Set<TopicPartition>> subjects);
    }

    /** One partition's part of a request. It goes to the leader of {@code destination}. */
    record Item<S>(TopicPartition destination, S subject, TopicPartition partition, Consumer<Errors> reply) {}

    private final Loop loop;
    private final String listener;
    private final Function<Endpoint, Peer> peers;
    private final Protocol<S> protocol;
    private final Map<Endpoint, BrokerQueue> queues = new LinkedHashMap<>();

    InterBrokerSender(Loop loop, String listener, Function<Endpoint, Peer> peers, Protocol<S> protocol) {
        this.loop = loop;
        this.listener = listener;
        this.peers = peers;
        this.protocol = protocol;
    }

    void send(Item<S> item, ClusterImage image) {
        int leader = leaderOf(item.destination, image);
        Endpoint endpoint = image.endpoint(leader, listener);
        if (endpoint == null) {
            loop.execute(() -> item.reply.accept(Errors.NETWORK_EXCEPTION));
        } else {
            queues.computeIfAbsent(endpoint, absent -> new BrokerQueue(leader, endpoint))
                    .add(item);
        }
    }

    /** Stops waiting for a broker that has a new address or has lost a leadership, since it may never respond. */
    void onMetadata(ClusterImage image) {
        List.copyOf(queues.values()).stream()
                .filter(queue -> queue.isMisdirected(image))
                .forEach(BrokerQueue::close);
    }

    void close() {
        List.copyOf(queues.values()).forEach(BrokerQueue::close);
    }

    static int leaderOf(TopicPartition partition, ClusterImage image) {
        PartitionInfo info = image.partition(partition.topic(), partition.partition());
        return info == null ? PartitionInfo.NO_LEADER : info.leader();
    }

    private final class BrokerQueue {
        private final int brokerId;
        private final Endpoint endpoint;
        private final Peer peer;
        private List<Item<S>> queued = new ArrayList<>();
        private List<Item<S>> sent = List.of();
        private boolean sendScheduledOrInFlight;

        BrokerQueue(int brokerId, Endpoint endpoint) {
            this.brokerId = brokerId;
            this.endpoint = endpoint;
            this.peer = peers.apply(endpoint);
        }

        void add(Item<S> item) {
            queued.add(item);
            if (!sendScheduledOrInFlight) {
                sendScheduledOrInFlight = true;
                loop.execute(this::sendQueued);
            }
        }

        boolean isMisdirected(ClusterImage image) {
            return !endpoint.equals(image.endpoint(brokerId, listener))
                    || sent.stream().anyMatch(item -> leaderOf(item.destination, image) != brokerId);
        }

        void close() {
            List<Item<S>> lost = Stream.concat(sent.stream(), queued.stream()).toList();
            sent = List.of();
            queued = new ArrayList<>();
            if (queues.remove(endpoint, this)) {
                peer.close();
            }
            lost.forEach(item -> item.reply.accept(Errors.NETWORK_EXCEPTION));
        }

        private void sendQueued() {
            sendScheduledOrInFlight = !queued.isEmpty();
            if (!sendScheduledOrInFlight) {
                return;
            }
            Map<Object, S> byKey = new HashMap<>();
            Map<S, Set<TopicPartition>> subjects = new LinkedHashMap<>();
            List<Item<S>> later = new ArrayList<>();
            sent = new ArrayList<>();
            for (Item<S> item : queued) {
                S first = byKey.computeIfAbsent(protocol.keyOf(item.subject), key -> item.subject);
                if (first.equals(item.subject)) {
                    subjects.computeIfAbsent(first, absent -> new LinkedHashSet<>())
                            .add(item.partition);
                    sent.add(item);
                } else {
                    later.add(item);
                }
            }
            queued = later;
            protocol.ask(peer, subjects).onComplete(this::onResponse, cause -> close());
        }

        private void onResponse(BiFunction<S, TopicPartition, Errors> errors) {
            List<Item<S>> completed = sent;
            sent = List.of();
            completed.forEach(item -> item.reply.accept(errors.apply(item.subject, item.partition)));
            sendQueued();
        }
    }
}
