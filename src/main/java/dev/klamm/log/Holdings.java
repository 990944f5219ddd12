package dev.klamm.log;

import java.util.Optional;

/** Whose a broker's log directories are, and whether any holds a partition. */
public record Holdings(Optional<Integer> brokerId, Optional<String> clusterId, boolean hasLogs) {}
