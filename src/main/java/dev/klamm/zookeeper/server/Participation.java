package dev.klamm.zookeeper.server;

import dev.klamm.config.EnsembleMember;
import io.vertx.core.json.JsonObject;
import java.util.Optional;

/**
 * The part of a member's status that tells its place in the ensemble.
 *
 * @param self its own entry in its broker's list
 * @param epoch its current epoch, which counts before the zxid in an election
 * @param membership the one in its data, with the addresses that it uses; empty until a leader has recorded one
 * @param leaderId the member that it serves under, which may be itself; otherwise {@link #NO_LEADER}
 */
record Participation(EnsembleMember self, long epoch, Optional<EnsembleMembership> membership, int leaderId) {
    static final int NO_LEADER = -1;

    static Participation fromJson(JsonObject json) {
        return new Participation(
                EnsembleMember.parse(json.getString("self")).orElseThrow(),
                json.getLong("epoch"),
                Optional.ofNullable(json.getJsonObject("membership")).map(EnsembleMembership::fromJson),
                json.getInteger("leaderId"));
    }

    JsonObject toJson() {
        var json = JsonObject.of("self", self.toString(), "epoch", epoch, "leaderId", leaderId);
        membership.ifPresent(known -> json.put("membership", known.toJson()));
        return json;
    }
}
