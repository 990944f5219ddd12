package dev.klamm.log.dir;

import java.util.Optional;

/** The broker id and cluster id in a broker's log directories, and whether any holds a partition. */
public record LogDirIdentity(Optional<Integer> brokerId, Optional<String> clusterId, boolean hasLogs) {}
