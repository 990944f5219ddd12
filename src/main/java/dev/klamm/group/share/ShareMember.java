package dev.klamm.group.share;

import dev.klamm.group.assignor.PartitionId;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One member of a share group. The collections must not be modified.
 *
 * @param previousEpoch what it claims if it missed the last response
 * @param assigned what it was last told. Partitions are shared, so it gets its {@code target} at its next heartbeat.
 */
record ShareMember(
        String id, Profile profile, int epoch, int previousEpoch, Set<PartitionId> assigned, Set<PartitionId> target) {
    private static final int MEMBER_BYTES = 600;
    private static final int NAME_BYTES = 50;
    private static final int PARTITION_BYTES = 60;

    /** What the member says of itself. The components are also the fields of its stored record. */
    record Profile(@Nullable String rackId, String clientId, String clientHost, List<String> topics) {}

    static ShareMember joining(String id, Profile profile) {
        return new ShareMember(id, profile, 0, -1, Set.of(), Set.of());
    }

    ShareMember withProfile(Profile next) {
        return new ShareMember(id, next, epoch, previousEpoch, assigned, target);
    }

    ShareMember withTarget(Set<PartitionId> next) {
        return new ShareMember(id, profile, epoch, previousEpoch, assigned, next);
    }

    ShareMember advancedTo(int targetEpoch) {
        return new ShareMember(id, profile, targetEpoch, epoch, target, target);
    }

    /** An estimate, for {@code max.groups.bytes}. */
    long heapBytes() {
        long names = Stream.concat(Stream.of(id, profile.clientId(), profile.rackId()), profile.topics().stream())
                .mapToLong(name -> name == null ? 0 : NAME_BYTES + name.length())
                .sum();
        return MEMBER_BYTES + names + (long) PARTITION_BYTES * (assigned.size() + target.size());
    }
}
