package dev.klamm.group.classic;

import static java.util.Objects.requireNonNull;

import dev.klamm.group.common.ConsumerProtocol;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import org.apache.kafka.common.message.JoinGroupRequestData.JoinGroupRequestProtocol;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;

/** The members of a classic group, its leader, and the protocols and topics that they have. */
public final class ClassicMembers {
    private final Map<String, ClassicMember> byId = new LinkedHashMap<>(2);
    private final Map<String, ClassicMember> byInstanceId = new HashMap<>(2);
    private String leaderId = "";

    public Collection<ClassicMember> all() {
        return byId.values();
    }

    public int size() {
        return byId.size();
    }

    @Nullable
    ClassicMember find(String memberId) {
        return byId.get(memberId);
    }

    @Nullable
    ClassicMember findInstance(@Nullable String instanceId) {
        return instanceId == null ? null : byInstanceId.get(instanceId);
    }

    /** The member, after {@link #check} has passed. */
    ClassicMember get(String memberId) {
        return requireNonNull(byId.get(memberId));
    }

    Errors check(String memberId, @Nullable String instanceId) {
        ClassicMember member = instanceId == null ? byId.get(memberId) : byInstanceId.get(instanceId);
        if (member == null) {
            return Errors.UNKNOWN_MEMBER_ID;
        }
        return member.id().equals(memberId) ? Errors.NONE : Errors.FENCED_INSTANCE_ID;
    }

    void add(ClassicMember member) {
        byId.put(member.id(), member);
        if (member.instanceId() != null) {
            byInstanceId.put(member.instanceId(), member);
        }
    }

    void remove(ClassicMember member) {
        byId.remove(member.id());
        if (member.instanceId() != null) {
            byInstanceId.remove(member.instanceId());
        }
        if (leads(member)) {
            leaderId = "";
        }
    }

    /** Empty while there is no leader. */
    String leaderId() {
        return leaderId;
    }

    boolean leads(ClassicMember member) {
        return member.id().equals(leaderId);
    }

    void setLeader(String memberId) {
        leaderId = memberId;
    }

    /** Keeps the leader if it is a candidate, and otherwise takes the longest-standing one. */
    void electLeader(Predicate<ClassicMember> isCandidate) {
        ClassicMember leader = byId.get(leaderId);
        if (leader == null || !isCandidate.test(leader)) {
            leaderId = all().stream()
                    .filter(isCandidate)
                    .map(ClassicMember::id)
                    .findFirst()
                    .orElse("");
        }
    }

    int rebalanceTimeoutMs() {
        return all().stream().mapToInt(ClassicMember::rebalanceTimeoutMs).max().orElse(0);
    }

    boolean allSupport(String protocol) {
        return all().stream().allMatch(member -> member.supports(protocol));
    }

    /** Each member votes for its favourite among the protocols that all support. Null without members. */
    @Nullable
    String electProtocol() {
        Map<String, Boolean> common = new HashMap<>();
        Map<String, Integer> votes = new LinkedHashMap<>();
        for (ClassicMember member : all()) {
            member.protocols().stream()
                    .map(JoinGroupRequestProtocol::name)
                    .filter(name -> common.computeIfAbsent(name, this::allSupport))
                    .findFirst()
                    .ifPresent(name -> votes.merge(name, 1, Integer::sum));
        }
        return votes.entrySet().stream()
                .max(Map.Entry.comparingByValue())
                .map(Map.Entry::getKey)
                .orElse(null);
    }

    /** The topics that the members subscribe to as consumers, or every topic if a subscription is unreadable. */
    Predicate<String> subscribedTopics(@Nullable String protocol) {
        Set<String> topics = new HashSet<>();
        for (ClassicMember member : all()) {
            Optional<List<String>> subscribed = ConsumerProtocol.subscriptionIn(member.metadata(protocol))
                    .map(ConsumerProtocol.Subscription::topics);
            if (subscribed.isEmpty()) {
                return topic -> true;
            }
            topics.addAll(subscribed.get());
        }
        return topics::contains;
    }
}
