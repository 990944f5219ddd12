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
 * Takes one kind of request to other brokers. Each broker has one request under way, and whatever comes meanwhile shares
 * the next. Nothing is retried here.
 *
 * @param <S> what a request says about a transaction, for any number of its partitions
 */
final class InterBrokerSender<S> {
    interface Protocol<S> {
        /** Answers are matched by this key, so one request holds only one subject for each. */
        Object keyOf(S subject);

        Future<BiFunction<S, TopicPartition, Errors>> ask(Peer peer, Map<S, Set<TopicPartition>> subjects);
    }

    /** It goes to the leader of {@code addressee}. */
    record Parcel<S>(TopicPartition addressee, S subject, TopicPartition partition, Consumer<Errors> reply) {}

    private final Loop loop;
    private final String listener;
    private final Function<Endpoint, Peer> peers;
    private final Protocol<S> protocol;
    private final Map<Endpoint, Line> lines = new LinkedHashMap<>();

    InterBrokerSender(Loop loop, String listener, Function<Endpoint, Peer> peers, Protocol<S> protocol) {
        this.loop = loop;
        this.listener = listener;
        this.peers = peers;
        this.protocol = protocol;
    }

    void send(Parcel<S> parcel, ClusterImage image) {
        int leader = leaderOf(parcel.addressee, image);
        Endpoint endpoint = image.endpoint(leader, listener);
        if (endpoint == null) {
            loop.execute(() -> parcel.reply.accept(Errors.NETWORK_EXCEPTION));
        } else {
            lines.computeIfAbsent(endpoint, absent -> new Line(leader, endpoint))
                    .add(parcel);
        }
    }

    /** Gives up on brokers that have lost what they were asked about: one that is frozen would never answer. */
    void onMetadata(ClusterImage image) {
        List.copyOf(lines.values()).stream()
                .filter(line -> line.isMisdirected(image))
                .forEach(Line::close);
    }

    void close() {
        List.copyOf(lines.values()).forEach(Line::close);
    }

    static int leaderOf(TopicPartition partition, ClusterImage image) {
        PartitionInfo info = image.partition(partition.topic(), partition.partition());
        return info == null ? PartitionInfo.NO_LEADER : info.leader();
    }

    private final class Line {
        private final int brokerId;
        private final Endpoint endpoint;
        private final Peer peer;
        private List<Parcel<S>> queued = new ArrayList<>();
        private List<Parcel<S>> sent = List.of();
        private boolean active;

        Line(int brokerId, Endpoint endpoint) {
            this.brokerId = brokerId;
            this.endpoint = endpoint;
            this.peer = peers.apply(endpoint);
        }

        void add(Parcel<S> parcel) {
            queued.add(parcel);
            if (!active) {
                active = true;
                loop.execute(this::sendQueued);
            }
        }

        boolean isMisdirected(ClusterImage image) {
            return !endpoint.equals(image.endpoint(brokerId, listener))
                    || sent.stream().anyMatch(parcel -> leaderOf(parcel.addressee, image) != brokerId);
        }

        void close() {
            List<Parcel<S>> lost = Stream.concat(sent.stream(), queued.stream()).toList();
            sent = List.of();
            queued = new ArrayList<>();
            if (lines.remove(endpoint, this)) {
                peer.close();
            }
            lost.forEach(parcel -> parcel.reply.accept(Errors.NETWORK_EXCEPTION));
        }

        private void sendQueued() {
            active = !queued.isEmpty();
            if (!active) {
                return;
            }
            Map<Object, S> byKey = new HashMap<>();
            Map<S, Set<TopicPartition>> subjects = new LinkedHashMap<>();
            List<Parcel<S>> later = new ArrayList<>();
            sent = new ArrayList<>();
            for (Parcel<S> parcel : queued) {
                S first = byKey.computeIfAbsent(protocol.keyOf(parcel.subject), key -> parcel.subject);
                if (first.equals(parcel.subject)) {
                    subjects.computeIfAbsent(first, absent -> new LinkedHashSet<>())
                            .add(parcel.partition);
                    sent.add(parcel);
                } else {
                    later.add(parcel);
                }
            }
            queued = later;
            protocol.ask(peer, subjects).onComplete(this::onAnswer, cause -> close());
        }

        private void onAnswer(BiFunction<S, TopicPartition, Errors> errors) {
            List<Parcel<S>> answered = sent;
            sent = List.of();
            answered.forEach(parcel -> parcel.reply.accept(errors.apply(parcel.subject, parcel.partition)));
            sendQueued();
        }
    }
}
