package dev.klamm.group.consumer;

import static java.util.Objects.requireNonNullElse;

import dev.klamm.group.assignor.AssignableTopics;
import dev.klamm.group.assignor.AssignableTopics.Topic;
import dev.klamm.group.assignor.Assignor;
import dev.klamm.group.assignor.Assignor.Subscriber;
import dev.klamm.group.assignor.PartitionId;
import dev.klamm.protocol.ClientPattern;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.common.Uuid;

/** Resolves one group's subscriptions, by name or by pattern, to topics, and computes the target assignments. */
final class Subscriptions {
    private record Basis(AssignableTopics topics, long edition) {}

    private final Map<String, List<String>> topicsByPattern = new HashMap<>();
    private final Map<String, Basis> matchedAgainst = new HashMap<>();

    void restore(Map<String, List<String>> stored) {
        topicsByPattern.clear();
        topicsByPattern.putAll(stored);
        matchedAgainst.clear();
    }

    /** Also drops the patterns that no member has any more. */
    Map<String, List<String>> snapshot(Collection<ConsumerMember> members) {
        if (!topicsByPattern.isEmpty()) {
            topicsByPattern
                    .keySet()
                    .retainAll(members.stream()
                            .map(member -> member.profile().pattern())
                            .collect(Collectors.toSet()));
            matchedAgainst.keySet().retainAll(topicsByPattern.keySet());
        }
        return Map.copyOf(topicsByPattern);
    }

    /**
     * Matches a member's pattern again if the topics or the ACLs have changed, and returns whether the result changed.
     * Patterns are resolved only here, on a heartbeat of a member that has the pattern. Members with the same pattern
     * share the result, so the ACLs of whichever heartbeats first apply.
     */
    boolean rematch(MemberProfile profile, AssignableTopics topics, TopicVisibility visibility) {
        String regex = profile.pattern();
        var basis = new Basis(topics, visibility.edition());
        if (regex.isEmpty() || basis.equals(matchedAgainst.put(regex, basis))) {
            return false;
        }
        List<String> found = topics.names().stream()
                .filter(visibility.shows())
                .filter(ClientPattern.compile(regex)::matches)
                .sorted()
                .toList();
        return !found.equals(topicsByPattern.put(regex, found));
    }

    Set<String> names(Collection<ConsumerMember> members) {
        return members.stream().flatMap(member -> namesOf(member.profile())).collect(Collectors.toSet());
    }

    /** Changes when a subscribed topic is created, deleted, recreated or grows. Ids are random, so a sum will do. */
    long hash(Collection<ConsumerMember> members, AssignableTopics topics) {
        return existingTopics(names(members).stream(), topics)
                .mapToLong(topic ->
                        ((topic.id().getMostSignificantBits() + 31 * topic.id().getLeastSignificantBits()) | 1)
                                * topic.partitionCount())
                .sum();
    }

    /** The members, each with its new target. */
    List<ConsumerMember> assign(Collection<ConsumerMember> members, AssignableTopics topics, Assignor assignor) {
        // Sorting by instance id keeps a static member's position across restarts.
        List<ConsumerMember> ordered = members.stream()
                .sorted(Comparator.comparing(
                        member -> requireNonNullElse(member.profile().instanceId(), member.id())))
                .toList();
        Map<Uuid, Integer> partitionCounts = new HashMap<>();
        List<Subscriber> subscribers = new ArrayList<>();
        for (ConsumerMember member : ordered) {
            Set<Uuid> ids = new HashSet<>();
            existingTopics(namesOf(member.profile()), topics).forEach(topic -> {
                ids.add(topic.id());
                partitionCounts.put(topic.id(), topic.partitionCount());
            });
            subscribers.add(
                    new Subscriber(ids, member.target(), member.profile().rackId()));
        }
        List<Set<PartitionId>> targets = assignor.assign(subscribers, partitionCounts, topics);
        List<ConsumerMember> assigned = new ArrayList<>();
        for (ConsumerMember member : ordered) {
            assigned.add(new ConsumerMember(
                    member.id(), member.profile(), member.assignment(), targets.get(assigned.size())));
        }
        return assigned;
    }

    private Stream<String> namesOf(MemberProfile profile) {
        return Stream.concat(
                profile.topics().stream(), topicsByPattern.getOrDefault(profile.pattern(), List.of()).stream());
    }

    private static Stream<Topic> existingTopics(Stream<String> names, AssignableTopics topics) {
        return names.map(topics::named).filter(Objects::nonNull);
    }
}
