package dev.klamm.broker;

import java.util.Optional;
import java.util.OptionalLong;

/**
 * One run of the broker's process, and what its disks say of the run before.
 *
 * @param token random, and stored both in ZooKeeper and on the disks once this life is registered
 * @param vouched the earlier life of whose writes the disks have lost nothing
 */
record Life(long token, OptionalLong vouched, boolean stoppedCleanly) {
    /** The token as ZooKeeper holds it. */
    String name() {
        return Long.toHexString(token);
    }

    Optional<String> vouchedName() {
        return vouched.stream().mapToObj(Long::toHexString).findAny();
    }

    /** Whether this broker still holds all that it acknowledged, given the life that ZooKeeper last saw register. */
    boolean isTrustedAfter(Optional<String> lastRegistered) {
        return lastRegistered.isEmpty()
                ? stoppedCleanly
                : lastRegistered.equals(vouchedName()) || lastRegistered.get().equals(name());
    }
}
