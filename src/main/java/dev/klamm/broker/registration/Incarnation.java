package dev.klamm.broker.registration;

import java.util.Optional;
import java.util.OptionalLong;

/**
 * One run of the broker's process, and what its disks record of the run before.
 *
 * @param token a hash of the process's random secret, stored in ZooKeeper and on the disks once it is registered
 * @param intactIncarnation the token of the last incarnation on these disks, if they provably still have all that it
 *     wrote
 */
public record Incarnation(long token, OptionalLong intactIncarnation, boolean stoppedCleanly) {
    /** The token as ZooKeeper holds it. */
    public String name() {
        return Long.toHexString(token);
    }

    public Optional<String> intactThroughName() {
        return intactIncarnation.stream().mapToObj(Long::toHexString).findAny();
    }

    /** Whether the disks show no loss, given the earlier incarnation that ZooKeeper last saw register. */
    boolean isTrustedAfter(Optional<String> lastRegistered) {
        return lastRegistered.isEmpty() ? stoppedCleanly : lastRegistered.equals(intactThroughName());
    }
}
