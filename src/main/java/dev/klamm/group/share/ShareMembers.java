package dev.klamm.group.share;

import static java.util.Objects.requireNonNull;

import dev.klamm.capacity.ShardUsage;
import dev.klamm.config.PerGroupSettings;
import dev.klamm.coordinator.Now;
import dev.klamm.group.common.GroupContext;
import dev.klamm.group.common.MembershipHost;
import dev.klamm.group.rebalance.MemberTimers;
import java.util.Collection;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** The members of one share group, in the order of their ids, each with the timer of its session. */
final class ShareMembers {
    private final SortedMap<String, ShareMember> byId = new TreeMap<>();
    private final MemberTimers timers;
    private final MembershipHost host;
    private final ShardUsage heapUsage;

    ShareMembers(MembershipHost host, ShardUsage heapUsage, MemberTimers.Expiry expiry) {
        this.host = host;
        this.heapUsage = heapUsage;
        this.timers = new MemberTimers(host.context().timers(), expiry);
    }

    Collection<ShareMember> all() {
        return Collections.unmodifiableCollection(byId.values());
    }

    int size() {
        return byId.size();
    }

    @Nullable
    ShareMember find(String id) {
        return byId.get(id);
    }

    SortedSet<String> subscribedTopics() {
        Set<String> names = new HashSet<>();
        byId.values().forEach(member -> names.addAll(member.profile().topics()));
        return new TreeSet<>(names);
    }

    void put(ShareMember member) {
        ShareMember former = byId.put(member.id(), member);
        heapUsage.add(member.heapBytes() - (former == null ? 0 : former.heapBytes()));
    }

    void remove(String id) {
        heapUsage.add(-requireNonNull(byId.remove(id)).heapBytes());
        timers.end(id);
    }

    /** To be called for each new member too. */
    void renewSession(String id, Now now) {
        GroupContext context = host.context();
        int timeoutMs = context.config().overrides().get(host.groupId(), PerGroupSettings.SHARE_SESSION_TIMEOUT_MS);
        timers.renewSession(id, timeoutMs, now);
    }

    Map<String, ShareMember> snapshot() {
        return new TreeMap<>(byId);
    }

    void clear() {
        List.copyOf(byId.keySet()).forEach(this::remove);
    }
}
