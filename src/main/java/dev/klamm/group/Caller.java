package dev.klamm.group;

import org.jspecify.annotations.Nullable;

/** Who a request claims to come from. {@code generation} is the member's epoch where the coordinator assigns. */
public record Caller(String memberId, @Nullable String instanceId, int generation) {
    /** An operator, or a client that picks its own partitions. */
    public static final Caller OUTSIDER = new Caller("", null, -1);

    boolean isOutsider() {
        return generation < 0 && memberId.isEmpty() && instanceId == null;
    }
}
