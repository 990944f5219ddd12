package dev.klamm.group.offsets;

import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

/** Which groups of a shard hold offsets of each open transaction, since a marker names only its producer. */
public final class OpenTransactions {
    private final Map<Long, Set<GroupOffsets>> byProducer = new HashMap<>();

    void add(long producerId, GroupOffsets offsets) {
        byProducer.computeIfAbsent(producerId, id -> new HashSet<>()).add(offsets);
    }

    /** Commits or aborts the pending offsets, whatever state their groups and members are in by now. */
    public void end(long producerId, boolean committed) {
        Set<GroupOffsets> involved = byProducer.remove(producerId);
        if (involved != null) {
            involved.forEach(offsets -> offsets.endTransaction(producerId, committed));
        }
    }
}
