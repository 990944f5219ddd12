package dev.klamm.security.sasl;

/**
 * One user with one SCRAM mechanism, from the creation of its credential until the deletion. It survives password
 * changes, but a user that is created again gets a new account. Any thread may read it.
 */
final class ScramAccount {
    private volatile boolean deleted;

    boolean isDeleted() {
        return deleted;
    }

    void markDeleted() {
        deleted = true;
    }
}
