package dev.klamm.zookeeper.server;

import dev.klamm.config.EnsembleMember;
import dev.klamm.zookeeper.server.MemberStatusResult.Declined;
import dev.klamm.zookeeper.server.MemberStatusResult.Status;
import dev.klamm.zookeeper.server.MemberStatusResult.Unreachable;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;

/** One change of the members, with the rules by which the leader allows it. */
public abstract sealed class MembershipChange {
    /** Every write waits for a majority, so more members only slow the ensemble down. */
    static final int MAX_MEMBERS = 9;

    private static final String SEE_STATUS = "See: klamm zookeeper status";

    private MembershipChange() {}

    public static MembershipChange adding(EnsembleMember server) {
        return new Addition(server);
    }

    public static MembershipChange removing(int brokerId) {
        return new Removal(brokerId);
    }

    /** The servers whose statuses {@link #applyTo} needs. */
    List<EnsembleMember> serversToAsk(EnsembleMembership current) {
        return current.members();
    }

    /** The membership after this change. It is the current one if the change was made before. */
    abstract EnsembleMembership applyTo(
            EnsembleMembership current, int leaderId, Map<EnsembleMember, MemberStatusResult> statuses)
            throws MembershipRefusal;

    private static final class Addition extends MembershipChange {
        private final EnsembleMember server;
        private final int id;

        Addition(EnsembleMember server) {
            this.server = server;
            this.id = server.brokerId();
        }

        @Override
        List<EnsembleMember> serversToAsk(EnsembleMembership current) {
            return Stream.of(current.members().stream(), predecessorsIn(current), Stream.of(server))
                    .flatMap(entries -> entries)
                    .distinct()
                    .toList();
        }

        @Override
        EnsembleMembership applyTo(
                EnsembleMembership current, int leaderId, Map<EnsembleMember, MemberStatusResult> statuses)
                throws MembershipRefusal {
            if (current.members().contains(server)) {
                return current;
            }
            requireRoomIn(current);
            for (EnsembleMember predecessor : predecessorsIn(current).toList()) {
                if (participationOf(statuses.get(predecessor))
                        .filter(its -> !its.self().equals(server))
                        .isPresent()) {
                    throw new MembershipRefusal(
                            Errors.DUPLICATE_VOTER,
                            "The former member " + predecessor + " still runs, and would vote under the same id.",
                            "Stop that broker first.");
                }
            }
            requireFollowing(leaderId, statuses.get(server));
            return requireQuorum(current, current.with(server), leaderId, statuses);
        }

        private Stream<EnsembleMember> predecessorsIn(EnsembleMembership current) {
            return current.former().stream().filter(entry -> entry.brokerId() == id && !entry.equals(server));
        }

        private void requireRoomIn(EnsembleMembership current) throws MembershipRefusal {
            Optional<EnsembleMember> sameId = current.member(id);
            if (sameId.isPresent()) {
                throw new MembershipRefusal(
                        Errors.DUPLICATE_VOTER,
                        "Broker " + id + " is a member already, as " + sameId.get() + ".",
                        "To give it a new address, first run: klamm zookeeper remove " + id);
            }
            for (EnsembleMember member : current.members()) {
                if (member.sharesPortWith(server)) {
                    throw new MembershipRefusal(
                            Errors.DUPLICATE_VOTER,
                            server + " has a port of the member " + member + ".",
                            "Give it three ports of its own. By default it takes the two after its client port.");
                }
            }
            if (current.members().size() >= MAX_MEMBERS) {
                throw new MembershipRefusal(
                        Errors.INVALID_REQUEST,
                        "The ensemble has " + current.members().size() + " members, and takes no more.",
                        "Remove one first. Further brokers need no member of their own.");
            }
        }

        /** A new member raises the majority at once, so it must be able to help with it at once. */
        private void requireFollowing(int leaderId, @Nullable MemberStatusResult status) throws MembershipRefusal {
            Optional<Participation> its = participationOf(status);
            if (its.isEmpty()) {
                throw new MembershipRefusal(
                        Errors.BROKER_NOT_AVAILABLE,
                        "No ZooKeeper server of this version answers as " + server
                                + (status instanceof Unreachable unreachable
                                        ? " (" + unreachable.reason() + ")."
                                        : "."),
                        "First start broker " + id + " with that entry in its zookeeper.embedded.servers, after those"
                                + " of the present members.");
            }
            if (!its.get().self().equals(server)) {
                throw new MembershipRefusal(
                        Errors.INVALID_REQUEST,
                        "Broker " + id + " lists itself as " + its.get().self() + ".",
                        "Add it with that entry, or correct its zookeeper.embedded.servers.");
            }
            if (its.get().leaderId() != leaderId) {
                throw new MembershipRefusal(
                        Errors.REPLICA_NOT_AVAILABLE,
                        "The ZooKeeper server of broker " + id + " has not copied the ensemble's data.",
                        "Its log says why. It must reach the members' ports, and its list must name a present member.");
            }
        }
    }

    private static final class Removal extends MembershipChange {
        private final int id;

        Removal(int id) {
            this.id = id;
        }

        @Override
        EnsembleMembership applyTo(
                EnsembleMembership current, int leaderId, Map<EnsembleMember, MemberStatusResult> statuses)
                throws MembershipRefusal {
            Optional<EnsembleMember> member = current.member(id);
            if (member.isEmpty()) {
                if (current.former().stream().anyMatch(entry -> entry.brokerId() == id)) {
                    return current;
                }
                throw new MembershipRefusal(
                        Errors.VOTER_NOT_FOUND,
                        "Broker " + id + " is not among the members " + current.ids() + ".",
                        SEE_STATUS);
            }
            if (current.members().size() <= 2) {
                throw new MembershipRefusal(
                        Errors.INVALID_REQUEST,
                        "An ensemble keeps at least two members.",
                        "Add another before you remove broker " + id + ".");
            }
            return requireQuorum(current, current.without(member.get()), leaderId, statuses);
        }
    }

    /** The change itself is committed by the current members, and must not depend on one that it removes. */
    private static EnsembleMembership requireQuorum(
            EnsembleMembership current,
            EnsembleMembership next,
            int leaderId,
            Map<EnsembleMember, MemberStatusResult> statuses)
            throws MembershipRefusal {
        for (var server : statuses.entrySet()) {
            if (server.getValue() instanceof Declined
                    || (server.getValue() instanceof Status its && its.isOfEarlierRelease())) {
                throw new MembershipRefusal(
                        Errors.UNSUPPORTED_VERSION,
                        "Broker " + server.getKey().brokerId() + " runs an earlier release, which would go on counting"
                                + " votes by its own list.",
                        "Upgrade all members first.");
            }
        }
        List<Integer> absent = next.members().stream()
                .filter(member -> !(statuses.get(member) instanceof Status its && its.servesUnder(leaderId)))
                .map(EnsembleMember::brokerId)
                .toList();
        int needed = Math.max(current.majority(), next.majority());
        if (next.members().size() - absent.size() < needed) {
            throw new MembershipRefusal(
                    Errors.NOT_ENOUGH_REPLICAS,
                    "That could leave no quorum: the members " + next.ids() + " need " + needed + ", and " + absent
                            + " do not serve.",
                    "Start those first, or remove those. " + SEE_STATUS);
        }
        return next;
    }

    private static Optional<Participation> participationOf(@Nullable MemberStatusResult result) {
        return result instanceof Status status ? status.participation() : Optional.empty();
    }
}
