package dev.klamm.group.common;

import dev.klamm.group.rebalance.RebalanceHistory;
import dev.klamm.group.store.GroupWriter;

/** What a group gives the membership that it holds. */
public record MembershipHost(String groupId, GroupContext context, RebalanceHistory rebalances, GroupWriter writer) {}
