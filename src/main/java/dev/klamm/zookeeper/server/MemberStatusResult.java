package dev.klamm.zookeeper.server;

import io.vertx.core.json.JsonObject;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

/** The result of asking a member of the embedded ensemble for its status. */
sealed interface MemberStatusResult {
    enum Activity {
        /** The member has not synchronized with a leader since it read its data, so its status is exact. */
        ELECTING,
        /** As {@link #ELECTING}, and it has not served since its process started. Its data may be an older copy. */
        STARTING,
        /** The member may hold more data than its status says. */
        SYNCHRONIZING,
        SERVING
    }

    /**
     * A member's report of its own state.
     *
     * @param blank whether it holds no znode but ZooKeeper's own
     * @param lone whether it holds znodes that it wrote as a standalone server, and that no larger ensemble added to
     * @param clusterId the id in its znodes, which may be uncommitted
     * @param boundTo the cluster that it is known to belong to, from its znodes or else from its broker's logs
     * @param counters the {@code CounterZnode} of each member's broker by its id, where that is known
     * @param participation empty from a member of an earlier release, and before the first election
     */
    record Status(
            Activity activity,
            long zxid,
            boolean blank,
            boolean lone,
            Optional<String> clusterId,
            Optional<String> boundTo,
            Map<Integer, Long> counters,
            Optional<Participation> participation)
            implements MemberStatusResult {
        /** Reported before the first election. It counts as neither electing nor serving, so empty members wait. */
        static final Status UNDETERMINED = new Status(
                Activity.SYNCHRONIZING,
                0,
                false,
                false,
                Optional.empty(),
                Optional.empty(),
                Map.of(),
                Optional.empty());

        static Status fromJson(String text) {
            var json = new JsonObject(text);
            JsonObject counters = json.getJsonObject("counters");
            return new Status(
                    Activity.valueOf(json.getString("activity")),
                    json.getLong("zxid"),
                    json.getBoolean("blank"),
                    json.getBoolean("lone"),
                    Optional.ofNullable(json.getString("clusterId")),
                    Optional.ofNullable(json.getString("boundTo")),
                    counters.fieldNames().stream()
                            .collect(Collectors.toUnmodifiableMap(Integer::valueOf, counters::getLong)),
                    Optional.ofNullable(json.getJsonObject("participation")).map(Participation::fromJson));
        }

        String toJson() {
            var countersJson = new JsonObject();
            counters.forEach((id, value) -> countersJson.put(id.toString(), value));
            var json = new JsonObject()
                    .put("activity", activity.name())
                    .put("zxid", zxid)
                    .put("blank", blank)
                    .put("lone", lone)
                    .put("counters", countersJson);
            clusterId.ifPresent(id -> json.put("clusterId", id));
            boundTo.ifPresent(id -> json.put("boundTo", id));
            participation.ifPresent(its -> json.put("participation", its.toJson()));
            return json.encode();
        }

        Status with(Activity next) {
            return new Status(next, zxid, blank, lone, clusterId, boundTo, counters, participation);
        }

        Status with(Participation its) {
            return new Status(activity, zxid, blank, lone, clusterId, boundTo, counters, Optional.of(its));
        }

        /** Whether the member has never had any data, or has lost it. */
        boolean isEmpty() {
            return zxid == 0 && participation.filter(its -> its.epoch() == 0).isPresent();
        }

        boolean servesUnder(int leaderId) {
            return participation.filter(its -> its.leaderId() == leaderId).isPresent();
        }

        boolean isOfEarlierRelease() {
            return activity == Activity.SERVING && participation.isEmpty();
        }
    }

    /** The member is not serving, and closed the connection without a status, as a member of Klamm 0.1 does. */
    record Declined() implements MemberStatusResult {}

    record Unreachable(String reason, boolean hasOtherSecret) implements MemberStatusResult {
        Unreachable(String reason) {
            this(reason, false);
        }
    }
}
