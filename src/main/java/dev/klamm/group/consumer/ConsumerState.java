package dev.klamm.group.consumer;

import java.util.List;
import java.util.Map;

/**
 * A snapshot of a group's stored state.
 *
 * @param topicsHash a hash of the subscribed topics as they were at the last assignment
 * @param emptySinceMs when the last member left, by the wall clock, or -1
 * @param targetEpoch the group's epoch when the members' targets were computed
 * @param matches the topics that each regular expression was last found to match
 */
public record ConsumerState(
        int epoch,
        long topicsHash,
        long emptySinceMs,
        int targetEpoch,
        Map<String, ConsumerMember> members,
        Map<String, List<String>> matches) {}
