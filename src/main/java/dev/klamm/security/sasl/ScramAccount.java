package dev.klamm.security.sasl;

/**
 * One user with one SCRAM mechanism, from the creation of its credential until the deletion. It outlasts changes of the
 * password, and a user that is made again gets a new one. Any thread may ask.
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
