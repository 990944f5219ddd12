package dev.klamm.security.sasl;

import dev.klamm.zookeeper.znode.ConfigZnode;
import dev.klamm.zookeeper.znode.UserZnode;
import dev.klamm.zookeeper.znode.Znode;
import java.util.HashMap;
import java.util.Map;

/** One user's credentials by mechanism, as of one version of its node. */
record ScramUser(long czxid, int version, Map<String, Credential> credentials) {
    static final ScramUser ABSENT = new ScramUser(-1, -1, Map.of());

    /** The text is as Kafka stores it. */
    record Credential(String text, ScramAccount account) {}

    /** The user as a later read shows it. Throws {@link IllegalArgumentException} for a node that is not valid. */
    ScramUser next(Znode node) {
        Map<String, Credential> found = new HashMap<>();
        ConfigZnode.parse(node.data()).config().forEach((mechanism, text) -> {
            if (UserZnode.isCredential(mechanism)) {
                found.put(mechanism, new Credential(text, accountIn(node, mechanism, text)));
            }
        });
        return new ScramUser(node.czxid(), node.version(), Map.copyOf(found));
    }

    /** Marks as deleted the accounts that the successor no longer has. */
    void markDeletedUnlessIn(ScramUser successor) {
        credentials.forEach((mechanism, credential) -> {
            Credential later = successor.credentials.get(mechanism);
            if (later == null || !later.account.equals(credential.account)) {
                credential.account.markDeleted();
            }
        });
    }

    /** Keeps the account, unless the credential may have been deleted in a znode version that was never read. */
    private ScramAccount accountIn(Znode node, String mechanism, String text) {
        Credential known = credentials.get(mechanism);
        return known != null
                        && node.czxid() == czxid
                        && (known.text.equals(text) || UserZnode.existsSince(node, mechanism) <= version + 1)
                ? known.account
                : new ScramAccount();
    }
}
