package dev.klamm.zookeeper.znode;

import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import org.apache.kafka.common.Uuid;

/**
 * A topic's replicas, by partition.
 *
 * @param id {@link Uuid#ZERO_UUID} where a Kafka older than 2.8 wrote the node
 * @param growing the partitions that have yet to reach the default replication factor. Kafka has no such field
 */
public record TopicZnode(Uuid id, SortedMap<Integer, Replicas> partitions, Set<Integer> growing) {
    private static final String GROWING = "klamm_growing_partitions";

    public TopicZnode(Uuid id, SortedMap<Integer, Replicas> partitions) {
        this(id, partitions, Set.of());
    }

    /** During a reassignment, {@code all} includes those being added and those being removed. */
    public record Replicas(List<Integer> all, List<Integer> adding, List<Integer> removing) {
        public static Replicas of(List<Integer> all) {
            return new Replicas(List.copyOf(all), List.of(), List.of());
        }

        public boolean isMoving() {
            return !adding.isEmpty() || !removing.isEmpty();
        }

        /** The replicas before the reassignment. */
        public List<Integer> origin() {
            return all.stream().filter(id -> !adding.contains(id)).toList();
        }

        /** The replicas after the reassignment. */
        public List<Integer> target() {
            return all.stream().filter(id -> !removing.contains(id)).toList();
        }
    }

    public static TopicZnode parse(byte[] data) {
        return ZnodeJson.parse(data, "a topic's assignment", json -> {
            JsonObject all = json.getJsonObject("partitions", new JsonObject());
            JsonObject adding = json.getJsonObject("adding_replicas", new JsonObject());
            JsonObject removing = json.getJsonObject("removing_replicas", new JsonObject());
            SortedMap<Integer, Replicas> partitions = new TreeMap<>();
            for (String index : all.fieldNames()) {
                partitions.put(
                        Integer.parseInt(index),
                        new Replicas(
                                ZnodeJson.ints(all.getJsonArray(index)),
                                ZnodeJson.intsOrNone(adding, index),
                                ZnodeJson.intsOrNone(removing, index)));
            }
            String id = json.getString("topic_id");
            return new TopicZnode(
                    id == null ? Uuid.ZERO_UUID : Uuid.fromString(id),
                    Collections.unmodifiableSortedMap(partitions),
                    Set.copyOf(ZnodeJson.intsOrNone(json, GROWING)));
        });
    }

    public byte[] toBytes() {
        var all = new JsonObject();
        var adding = new JsonObject();
        var removing = new JsonObject();
        partitions.forEach((index, replicas) -> {
            all.put(index.toString(), new JsonArray(replicas.all()));
            if (!replicas.adding().isEmpty()) {
                adding.put(index.toString(), new JsonArray(replicas.adding()));
            }
            if (!replicas.removing().isEmpty()) {
                removing.put(index.toString(), new JsonArray(replicas.removing()));
            }
        });
        JsonObject json = ZnodeJson.ofVersion(3)
                .put("partitions", all)
                .put("adding_replicas", adding)
                .put("removing_replicas", removing);
        if (!growing.isEmpty()) {
            json.put(GROWING, new JsonArray(growing.stream().sorted().toList()));
        }
        return ZnodeJson.bytes(id.equals(Uuid.ZERO_UUID) ? json : json.put("topic_id", id.toString()));
    }
}
