package dev.klamm.zookeeper.znode;

import dev.klamm.ops.plan.ReassignmentPlan.Move;
import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.kafka.common.TopicPartition;

/**
 * Some of a plan's moves and elections, few enough for one znode.
 *
 * @param waiting the partitions of those moves that have not begun. How the others stand, their topics' znodes show
 */
public record PlanPartZnode(List<Move> moves, Set<TopicPartition> waiting, List<TopicPartition> elections) {
    /** With the longest names of topics, a part has about 300 KB. */
    private static final int MAX_ENTRIES = 500;

    public static List<PlanPartZnode> split(List<Move> moves, boolean begun, List<TopicPartition> elections) {
        List<PlanPartZnode> parts = new ArrayList<>();
        for (int from = 0; from < Math.max(moves.size(), elections.size()); from += MAX_ENTRIES) {
            List<Move> some = slice(moves, from);
            Set<TopicPartition> waiting =
                    begun ? Set.of() : some.stream().map(Move::partition).collect(Collectors.toSet());
            parts.add(new PlanPartZnode(some, waiting, slice(elections, from)));
        }
        return parts;
    }

    public static PlanPartZnode parse(byte[] data) {
        return ZnodeJson.parse(
                data,
                "a part of a plan",
                json -> new PlanPartZnode(
                        ZnodeJson.objects(json, "moves")
                                .map(PlanPartZnode::moveIn)
                                .toList(),
                        ZnodeJson.objects(json, "moves")
                                .filter(entry -> entry.getBoolean("waiting"))
                                .map(PartitionListZnode::partitionIn)
                                .collect(Collectors.toSet()),
                        ZnodeJson.objects(json, "elections")
                                .map(PartitionListZnode::partitionIn)
                                .toList()));
    }

    public PlanPartZnode withBegun(Set<TopicPartition> begun) {
        return new PlanPartZnode(
                moves, waiting.stream().filter(id -> !begun.contains(id)).collect(Collectors.toSet()), elections);
    }

    public byte[] toBytes() {
        List<JsonObject> entries = moves.stream()
                .map(move -> PartitionListZnode.entryOf(move.partition())
                        .put("from", new JsonArray(move.from()))
                        .put("to", new JsonArray(move.to()))
                        .put("bytes", move.partitionBytes())
                        .put("waiting", waiting.contains(move.partition())))
                .toList();
        return ZnodeJson.bytes(ZnodeJson.ofVersion(1)
                .put("moves", new JsonArray(entries))
                .put(
                        "elections",
                        new JsonArray(elections.stream()
                                .map(PartitionListZnode::entryOf)
                                .toList())));
    }

    private static Move moveIn(JsonObject entry) {
        return new Move(
                PartitionListZnode.partitionIn(entry),
                ZnodeJson.ints(entry.getJsonArray("from")),
                ZnodeJson.ints(entry.getJsonArray("to")),
                entry.getLong("bytes"));
    }

    private static <T> List<T> slice(List<T> all, int from) {
        return List.copyOf(all.subList(Math.min(from, all.size()), Math.min(from + MAX_ENTRIES, all.size())));
    }
}
