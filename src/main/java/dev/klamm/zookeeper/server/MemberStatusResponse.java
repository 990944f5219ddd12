package dev.klamm.zookeeper.server;

import dev.klamm.zookeeper.auth.Secret;
import dev.klamm.zookeeper.auth.SecretHandshake.Agreement;
import dev.klamm.zookeeper.server.MemberStatusResult.Status;
import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * What a member tells another on its election port, after their handshake.
 *
 * @param secret the secret that both have proved
 * @param isConfigured whether that is the responding member's configured secret
 * @param previous the secret that it also still accepts, sent for a member that lost that secret with its disk
 * @param brokers the registered brokers that are connected to it with its configured secret
 */
record MemberStatusResponse(
        Status status, Secret secret, boolean isConfigured, Optional<Secret> previous, Set<Integer> brokers) {
    private static final String PAD_PURPOSE = "previous secret";

    static String encode(Agreement agreement, Status status, Secret previous, Set<Integer> brokers) {
        var json = new JsonObject().put("status", status.toJson()).put("brokers", new JsonArray(List.copyOf(brokers)));
        if (agreement.isConfigured()
                && !agreement.secret().isNone()
                && !agreement.secret().equals(previous)) {
            json.put("previous", previous.xor(agreement.derive(PAD_PURPOSE)).toHex());
        }
        return json.encode();
    }

    static MemberStatusResponse decode(Agreement agreement, String text) {
        var json = new JsonObject(text);
        return new MemberStatusResponse(
                Status.fromJson(json.getString("status")),
                agreement.secret(),
                agreement.isConfigured(),
                Optional.ofNullable(json.getString("previous"))
                        .map(hex -> Secret.fromHex(hex).xor(agreement.derive(PAD_PURPOSE))),
                json.getJsonArray("brokers").stream().map(Integer.class::cast).collect(Collectors.toSet()));
    }
}
