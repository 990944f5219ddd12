package dev.klamm.zookeeper.znode;

import dev.klamm.protocol.Plans;
import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import java.util.List;
import org.apache.kafka.common.Uuid;
import org.jspecify.annotations.Nullable;

/**
 * The latest plan. Its moves are in {@link PlanPartZnode}s, which are written first.
 *
 * @param bytesPerSecond as in {@link Plans.Start}
 * @param throttled whether the settings of all topics and brokers have been given that rate
 * @param outcome null while the plan runs, which a cancelled one does until its throttle is gone
 */
public record PlanZnode(
        Uuid id,
        long startedMs,
        long bytesPerSecond,
        boolean throttled,
        boolean cancelled,
        Plans.@Nullable Progress outcome) {
    public static PlanZnode parse(byte[] data) {
        return ZnodeJson.parse(data, "a plan", json -> {
            JsonObject outcome = json.getJsonObject("outcome");
            return new PlanZnode(
                    Uuid.fromString(ZnodeJson.text(json, "id")),
                    json.getLong("started_ms"),
                    json.getLong("bytes_per_second"),
                    json.getBoolean("throttled"),
                    json.getBoolean("cancelled"),
                    outcome == null ? null : outcomeIn(outcome));
        });
    }

    public PlanZnode withRate(long rate, boolean applied) {
        return new PlanZnode(id, startedMs, rate, applied, cancelled, outcome);
    }

    public PlanZnode asCancelled() {
        return new PlanZnode(id, startedMs, bytesPerSecond, throttled, true, outcome);
    }

    public PlanZnode endedWith(Plans.Progress last) {
        return new PlanZnode(id, startedMs, bytesPerSecond, false, cancelled, last);
    }

    public byte[] toBytes() {
        JsonObject json = ZnodeJson.ofVersion(1)
                .put("id", id.toString())
                .put("started_ms", startedMs)
                .put("bytes_per_second", bytesPerSecond)
                .put("throttled", throttled)
                .put("cancelled", cancelled);
        if (outcome != null) {
            List<JsonObject> diverted = outcome.diverted().stream()
                    .map(partition -> PartitionListZnode.entryOf(partition.id()))
                    .toList();
            json.put(
                    "outcome",
                    new JsonObject()
                            .put("moves", outcome.moves())
                            .put("done", outcome.movesDone())
                            .put("diverted", outcome.movesDiverted())
                            .put("bytes", outcome.bytes())
                            .put("bytes_copied", outcome.bytesCopied())
                            .put("first_diverted", new JsonArray(diverted)));
        }
        return ZnodeJson.bytes(json);
    }

    private static Plans.Progress outcomeIn(JsonObject json) {
        return new Plans.Progress(
                json.getInteger("moves"),
                json.getInteger("done"),
                json.getInteger("diverted"),
                json.getLong("bytes"),
                json.getLong("bytes_copied"),
                ZnodeJson.objects(json, "first_diverted")
                        .map(entry -> Plans.Partition.of(PartitionListZnode.partitionIn(entry)))
                        .toList());
    }
}
