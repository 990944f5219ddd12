package dev.klamm.group.common;

import org.jspecify.annotations.Nullable;

/** Who a request claims to come from. {@code generation} is the member's epoch where the coordinator assigns. */
public record RequestingMember(String memberId, @Nullable String instanceId, int generation) {
    /** An operator, or a client that picks its own partitions. */
    public static final RequestingMember OUTSIDER = new RequestingMember("", null, -1);

    public boolean isOutsider() {
        return generation < 0 && memberId.isEmpty() && instanceId == null;
    }
}
