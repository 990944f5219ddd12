package dev.klamm.backup;

import org.jspecify.annotations.Nullable;

/** A znode's data as it was read, or null if the znode did not exist. */
@SuppressWarnings("ArrayRecordComponent") // Changes are applied, never compared.
record ZnodeChange(String path, byte @Nullable [] data) {}
