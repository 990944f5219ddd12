package dev.klamm.zookeeper.server;

import dev.klamm.config.EnsembleMember;
import java.net.InetSocketAddress;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.zookeeper.server.quorum.QuorumPeer.LearnerType;
import org.apache.zookeeper.server.quorum.QuorumPeer.QuorumServer;
import org.apache.zookeeper.server.quorum.flexible.QuorumMaj;
import org.apache.zookeeper.server.quorum.flexible.QuorumVerifier;

/**
 * Whose votes one server counts. That is the membership in its data, or its broker's list while the data has none. A
 * server that has missed a change adopts another's membership until it has caught up. Any thread may use it.
 */
final class EnsembleView {
    private final EnsembleMember self;
    private final List<EnsembleMember> listed;
    /** By member id: until when this member does not vote for that member. */
    private final Map<Long, Long> refusedUntilNanos = new ConcurrentHashMap<>();

    private volatile Optional<EnsembleMembership> recorded = Optional.empty();
    private volatile Voters voters;

    EnsembleView(EnsembleMember self, List<EnsembleMember> listed) {
        this.self = self;
        this.listed = listed;
        this.voters = new Voters(EnsembleMembership.foundedBy(listed));
    }

    EnsembleMember self() {
        return self;
    }

    /** Whether the list names this server alone. It then runs alone, or {@link MemberPeer} refuses to start. */
    boolean isSole() {
        return listed.size() == 1;
    }

    /** The membership in force. */
    EnsembleMembership membership() {
        return voters.membership;
    }

    /** The membership in this server's data, with the addresses that it uses. */
    Optional<EnsembleMembership> recorded() {
        return recorded;
    }

    QuorumVerifier verifier() {
        return voters;
    }

    boolean isMember() {
        return membership().counts(self);
    }

    boolean mayLead() {
        return membership().ids().equals(ownMembership().ids());
    }

    /** The other members. */
    List<EnsembleMember> others() {
        return othersAmong(membership().members().stream());
    }

    /** The other members, and then any further servers that may know of a later membership. */
    List<EnsembleMember> contacts() {
        return othersAmong(Stream.of(membership().members(), ownMembership().members(), listed)
                .flatMap(List::stream));
    }

    /** Puts the membership in this server's data in force. It is read under the lock, so the latest read wins. */
    synchronized void onData(Supplier<Optional<EnsembleMembership>> stored) {
        recorded = stored.get().filter(any -> !isSole()).map(membership -> membership.withAddressesOf(listed));
        adopt(Optional.empty());
    }

    /** Puts another server's membership in force, or with none this server's own. Returns whether that is a change. */
    synchronized boolean adopt(Optional<EnsembleMembership> later) {
        boolean changes = differsFrom(later);
        if (changes) {
            voters = new Voters(choose(later));
        }
        return changes;
    }

    boolean differsFrom(Optional<EnsembleMembership> later) {
        return !choose(later).equals(membership());
    }

    void withholdVoteFrom(long memberId, long durationNanos) {
        refusedUntilNanos.merge(
                memberId, System.nanoTime() + durationNanos, (earlier, later) -> earlier - later > 0 ? earlier : later);
    }

    private EnsembleMembership choose(Optional<EnsembleMembership> later) {
        return later.map(membership -> membership.withAddressesOf(listed)).orElseGet(this::ownMembership);
    }

    /** The membership by this server's own data or list, whatever it has adopted. */
    private EnsembleMembership ownMembership() {
        return recorded.orElseGet(() -> EnsembleMembership.foundedBy(listed));
    }

    /** The first entry of each id. */
    private List<EnsembleMember> othersAmong(Stream<EnsembleMember> entries) {
        Map<Integer, EnsembleMember> byId = new LinkedHashMap<>();
        entries.forEach(entry -> byId.putIfAbsent(entry.brokerId(), entry));
        byId.remove(self.brokerId());
        return List.copyOf(byId.values());
    }

    /** ZooKeeper needs an entry for this server even if it has no vote. It resolves a name before each connection. */
    private Map<Long, QuorumServer> serversOf(EnsembleMembership membership) {
        Map<Long, QuorumServer> servers = new HashMap<>();
        membership.members().forEach(member -> addTo(servers, member, LearnerType.PARTICIPANT));
        addTo(servers, self, membership.counts(self) ? LearnerType.PARTICIPANT : LearnerType.OBSERVER);
        return servers;
    }

    private static void addTo(Map<Long, QuorumServer> servers, EnsembleMember member, LearnerType type) {
        var quorum = InetSocketAddress.createUnresolved(member.host(), member.quorumPort());
        var election = InetSocketAddress.createUnresolved(member.host(), member.electionPort());
        servers.put((long) member.brokerId(), new QuorumServer(member.brokerId(), quorum, election, type));
    }

    /** Its version stays 0, so that ZooKeeper's own reconfiguration never begins. */
    private final class Voters extends QuorumMaj {
        final EnsembleMembership membership;

        Voters(EnsembleMembership membership) {
            super(serversOf(membership));
            this.membership = membership;
        }

        /** Gives refused members weight 0, or a member of another cluster with a higher zxid would always win. */
        @Override
        public long getWeight(long id) {
            Long untilNanos = refusedUntilNanos.get(id);
            return untilNanos != null && untilNanos - System.nanoTime() > 0 ? 0 : super.getWeight(id);
        }

        /** A leader that has removed itself finds no quorum at its next tick, and resigns. */
        @Override
        public boolean containsQuorum(Set<Long> acknowledged) {
            return getVotingMembers().containsKey((long) self.brokerId()) && super.containsQuorum(acknowledged);
        }
    }
}
