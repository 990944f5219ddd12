package dev.klamm.group;

import org.jspecify.annotations.Nullable;

/** Who a request claims to come from. One from outside the group has an empty member id and generation -1. */
public record Caller(String memberId, @Nullable String instanceId, int generation) {}
