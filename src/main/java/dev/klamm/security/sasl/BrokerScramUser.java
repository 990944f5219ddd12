package dev.klamm.security.sasl;

import org.apache.kafka.common.security.scram.ScramCredential;
import org.apache.kafka.common.security.scram.internals.ScramMechanism;

/** The user that a broker logs in as with SCRAM. Hashing its password is slow by design: not for an event loop. */
public final class BrokerScramUser {
    private final String name;
    private final ScramMechanism kind;
    private final String password;

    BrokerScramUser(String name, ScramMechanism kind, String password) {
        this.name = name;
        this.kind = kind;
        this.password = password;
    }

    public String name() {
        return name;
    }

    public ScramMechanism kind() {
        return kind;
    }

    public ScramCredential newCredential() {
        return ScramCredentials.of(kind, password, kind.minIterations());
    }

    /** Whether the credential was made from this user's password. The time that it takes is bounded. */
    public boolean matches(ScramMechanism itsKind, ScramCredential credential) {
        return credential.iterations() <= itsKind.maxIterations()
                && ScramCredentials.matches(itsKind, credential, password);
    }
}
