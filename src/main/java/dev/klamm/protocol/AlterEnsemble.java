package dev.klamm.protocol;

import org.jspecify.annotations.Nullable;

/** Asks the broker whose member leads the embedded ensemble to add or remove one member. It may be repeated. */
public final class AlterEnsemble {
    private AlterEnsemble() {}

    /** The entry is that of {@code zookeeper.embedded.servers} for a new member, and null to remove the broker's. */
    public record Request(int brokerId, @Nullable String entry) {}

    /** With no error it has the members afterwards, as the value of that setting. Otherwise it has the other two. */
    public record Response(short errorCode, String cause, String fix, String members) {}
}
