package dev.klamm.dashboard.resources;

import static java.util.Objects.requireNonNull;
import static org.apache.kafka.common.resource.ResourceType.TRANSACTIONAL_ID;

import dev.klamm.dashboard.client.ClusterClient;
import dev.klamm.dashboard.client.OffsetClient;
import dev.klamm.dashboard.client.TransactionClient;
import dev.klamm.http.HttpCall;
import dev.klamm.http.HttpCaller;
import dev.klamm.monitor.ClusterMonitor;
import dev.klamm.monitor.GroupReport.Position;
import dev.klamm.ops.OpenTransaction;
import io.vertx.core.Future;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** The transactions that a group cannot read past, if it reads with read_committed. */
record GroupTransactions(ClusterMonitor monitor, ClusterClient client) {
    private static final int MAX_PARTITIONS = 100;

    record Blockers(List<Blocker> items, long nowMs) {}

    private record Blocker(
            String topic,
            int partition,
            String startOffset,
            OpenTransaction.State state,
            @Nullable String transactionalId,
            @Nullable Long startedMs,
            @Nullable Long timesOutMs,
            long lastWriteMs) {}

    Future<Blockers> list(HttpCall call) {
        HttpCaller caller = call.caller();
        return GroupRoutes.detail(monitor, client, call.text("id")).compose(group -> {
            Map<TopicPartition, Position> positions = new LinkedHashMap<>();
            for (Position position : group.positions()) {
                if (position.highWatermark() != null && caller.seesTopic(position.topic())) {
                    positions.put(new TopicPartition(position.topic(), position.partition()), position);
                }
            }
            return new OffsetClient(client)
                    .stableOffsets(positions.keySet())
                    .compose(stable -> new TransactionClient(client).openIn(mostHeldBack(positions, stable)))
                    .map(open -> new Blockers(
                            OpenTransaction.oldestOfEachPartition(open).stream()
                                    .map(each -> describe(each, caller))
                                    .toList(),
                            System.currentTimeMillis()));
        });
    }

    private static List<TopicPartition> mostHeldBack(
            Map<TopicPartition, Position> positions, Map<TopicPartition, Long> stable) {
        Map<TopicPartition, Long> heldRecords = new LinkedHashMap<>();
        positions.forEach((id, position) -> {
            long end = Long.parseLong(requireNonNull(position.highWatermark()));
            long stableOffset = stable.getOrDefault(id, end);
            Long committed = position.committedOffset() == null ? null : Long.valueOf(position.committedOffset());
            if (OpenTransaction.holdsBack(committed, stableOffset, end)) {
                heldRecords.put(id, end - stableOffset);
            }
        });
        return heldRecords.entrySet().stream()
                .sorted(Map.Entry.comparingByValue(Comparator.reverseOrder()))
                .limit(MAX_PARTITIONS)
                .map(Map.Entry::getKey)
                .toList();
    }

    private static Blocker describe(OpenTransaction transaction, HttpCaller caller) {
        OpenTransaction.Writes writes = transaction.writes();
        String id = transaction.transactionalId();
        boolean hidden = id != null && !caller.sees(TRANSACTIONAL_ID, id);
        return new Blocker(
                writes.partition().topic(),
                writes.partition().partition(),
                Long.toString(writes.startOffset()),
                transaction.state(),
                hidden ? TransactionRoutes.HIDDEN : id,
                transaction.startedMs(),
                transaction.timesOutMs(),
                writes.lastWriteMs());
    }
}
