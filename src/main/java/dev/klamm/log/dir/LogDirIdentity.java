package dev.klamm.log.dir;

import java.util.Optional;

/** Whose a broker's log directories are, and whether any holds a partition. */
public record LogDirIdentity(Optional<Integer> brokerId, Optional<String> clusterId, boolean hasLogs) {}
