package dev.klamm.group.common;

import org.jspecify.annotations.Nullable;

/** The member that a request claims to come from. In a KIP-848 group, {@code generation} is the member epoch. */
public record RequestingMember(String memberId, @Nullable String instanceId, int generation) {
    /** Whether it comes from an operator, or a consumer that uses {@code assign()}. */
    public boolean isNonMember() {
        return generation < 0 && memberId.isEmpty() && instanceId == null;
    }
}
