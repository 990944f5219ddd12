package dev.klamm.group.rebalance;

import org.jspecify.annotations.Nullable;

/** How an operator knows a member. Unlike its member id, this outlasts a restart. */
public record MemberName(
        String clientId, String host, @Nullable String instanceId) {
    private static final int MAX_CHARS = 256;

    /** {@code clientHost} is as in the protocol, with a slash before the address. */
    public static MemberName of(String clientId, String clientHost, @Nullable String instanceId) {
        return new MemberName(
                shorten(clientId),
                clientHost.substring(clientHost.indexOf('/') + 1),
                instanceId == null ? null : shorten(instanceId));
    }

    private static String shorten(String text) {
        return text.length() <= MAX_CHARS ? text : text.substring(0, MAX_CHARS) + "…";
    }
}
