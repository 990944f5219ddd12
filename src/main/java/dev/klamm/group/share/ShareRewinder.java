package dev.klamm.group.share;

import dev.klamm.group.assignor.AssignableTopics.Topic;
import dev.klamm.group.common.MembershipHost;
import dev.klamm.share.state.ShareKey;
import dev.klamm.share.state.ShareStateStore;
import dev.klamm.share.state.ShareSummary;
import io.vertx.core.Future;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.apache.kafka.common.protocol.Errors;

/**
 * Moves a share group back to where a mirror has cut its topics, since other records will follow there. A partition
 * whose state reaches beyond the cut gets a fresh one, which fences its leader. What it had finished between its start
 * offset and the cut is then delivered again.
 *
 * <p>The mirror repeats its request until that succeeds. So what one request finds is applied by the next, and the group
 * does not change from a callback, when it may be being deleted.
 */
public final class ShareRewinder {
    private record Move(ShareTopic topic, int index, long offset) {}

    private final MembershipHost host;
    private final ShareTopics topics;
    private final ShareStateUpdater updater;
    private List<Move> due = List.of();

    ShareRewinder(MembershipHost host, ShareTopics topics, ShareStateUpdater updater) {
        this.host = host;
        this.topics = topics;
        this.updater = updater;
    }

    /** Replies {@code NONE} once no state reaches beyond these offsets, which go by topic and partition. */
    public void rewind(Map<String, List<Long>> ends, Consumer<Errors> reply) {
        if (!updater.isRunning()) {
            applyDue(ends.keySet());
        }
        List<Future<Optional<Move>>> checks = new ArrayList<>();
        for (ShareTopic topic : topics.all()) {
            List<Long> cuts = ends.getOrDefault(topic.name(), List.of());
            if (!cuts.isEmpty() && topic.isPending()) {
                reply.accept(Errors.COORDINATOR_NOT_AVAILABLE);
                return;
            }
            topic.ready().stream()
                    .filter(index -> index < cuts.size())
                    .forEach(index -> checks.add(check(topic, index, cuts.get(index))));
        }
        Future.join(checks).onComplete(all -> {
            List<Move> found = checks.stream()
                    .filter(Future::succeeded)
                    .flatMap(check -> check.result().stream())
                    .toList();
            due = found.isEmpty() ? due : found;
            reply.accept(all.succeeded() && found.isEmpty() ? Errors.NONE : Errors.COORDINATOR_NOT_AVAILABLE);
        });
    }

    /** A move no longer counts if its topic has been recreated, or its state is being changed. */
    private void applyDue(Set<String> rewinding) {
        Map<Topic, Map<Integer, Long>> offsets = new LinkedHashMap<>();
        for (Move move : due) {
            Topic topic = host.context().topics().get().named(move.topic.name());
            if (topic != null && rewinding.contains(topic.name()) && move.topic.equals(topics.find(topic.id()))) {
                offsets.computeIfAbsent(topic, first -> new TreeMap<>()).put(move.index, move.offset);
            }
        }
        due = List.of();
        if (!offsets.isEmpty()) {
            offsets.forEach(topics::initialize);
            updater.runIfIdle();
        }
    }

    /** A read in the stored leader epoch fences nobody. */
    private Future<Optional<Move>> check(ShareTopic topic, int index, long cut) {
        ShareStateStore states = host.context().shareStates().get();
        var key = new ShareKey(host.groupId(), topic.id(), index);
        return states.summarize(key)
                .compose(summary ->
                        states.read(key, summary.map(ShareSummary::leaderEpoch).orElse(0)))
                .map(stored -> stored.filter(state -> state.startOffset() > cut
                                || state.batches().stream().anyMatch(batch -> batch.lastOffset() >= cut))
                        .map(state -> new Move(topic, index, Math.min(cut, state.startOffset()))));
    }
}
