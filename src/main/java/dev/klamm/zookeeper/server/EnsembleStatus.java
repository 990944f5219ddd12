package dev.klamm.zookeeper.server;

import static java.util.stream.Collectors.joining;

import dev.klamm.protocol.DescribeEnsemble;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * A broker's ZooKeeper, as that broker finds it.
 *
 * @param servers the connect string
 * @param connected whether the broker's session has a connection
 * @param members none for an external ZooKeeper, whose servers tell a client nothing of each other
 */
public record EnsembleStatus(Kind kind, String servers, boolean connected, List<Member> members) {
    public enum Kind {
        /** An embedded server with no other member. */
        LONE,
        ENSEMBLE,
        EXTERNAL
    }

    public enum State {
        LEADER,
        FOLLOWER,
        /** It runs an earlier release, which does not tell whether it leads. */
        SERVING,
        ELECTING,
        SYNCHRONIZING,
        /** It has no data, and so no vote. */
        EMPTY,
        UNREACHABLE;

        public boolean serves() {
            return this == LEADER || this == FOLLOWER || this == SERVING;
        }
    }

    /** The entry is that of {@code zookeeper.embedded.servers}. The reason says why a member is unreachable. */
    public record Member(
            int id, String entry, State state, @Nullable String reason) {}

    public static EnsembleStatus of(DescribeEnsemble.Response response) {
        List<Member> members = response.members().stream()
                .map(each -> new Member(each.id(), each.entry(), State.valueOf(each.state()), each.reason()))
                .toList();
        return new EnsembleStatus(Kind.valueOf(response.kind()), response.servers(), response.connected(), members);
    }

    public DescribeEnsemble.Response toResponse() {
        List<DescribeEnsemble.Member> rows = members.stream()
                .map(each -> new DescribeEnsemble.Member(
                        each.id(), each.entry(), each.state().name(), each.reason()))
                .toList();
        return new DescribeEnsemble.Response((short) 0, kind.name(), servers, connected, rows);
    }

    public Optional<Integer> leader() {
        return members.stream()
                .filter(member -> member.state() == State.LEADER)
                .map(Member::id)
                .findAny();
    }

    /** No member serves without a quorum, so one that does proves it, even if this broker cannot reach the others. */
    public boolean hasQuorum() {
        return serving() > 0 || connected;
    }

    /** How many more members may fail. Empty if there is no quorum, or if this broker cannot see its members. */
    public Optional<Integer> failuresTolerated() {
        return serving() == 0 ? Optional.empty() : Optional.of(Math.max(0, serving() - majority()));
    }

    /** Whether all is as it should be. Two members are not: they fail more often than one. */
    public boolean isHealthy() {
        return hasQuorum() && serving() == members.size() && members.size() != 2;
    }

    /** The state in a few sentences, with what to do unless it is healthy. */
    public String summary() {
        return switch (kind) {
            case EXTERNAL ->
                connected
                        ? "ZooKeeper is external, and this broker is connected. Only its servers know their quorum."
                        : "This broker cannot reach ZooKeeper at " + servers + ". If that has lost its majority, no"
                                + " leader, ISR or topic can change.";
            case LONE ->
                hasQuorum()
                        ? "ZooKeeper runs in one broker alone, so it takes no failure."
                        : "ZooKeeper runs in one broker alone, and does not serve. No leader, ISR or topic can change.";
            case ENSEMBLE -> hasQuorum() ? describeQuorum() : describeOutage();
        };
    }

    /** For those who drain these brokers: moving its replicas does not take a broker out of the ensemble. */
    public Optional<String> warningOnDraining(Collection<Integer> brokers) {
        List<Integer> ids =
                members.stream().map(Member::id).filter(brokers::contains).toList();
        if (ids.isEmpty()) {
            return Optional.empty();
        }
        String subject = ids.size() == 1 ? "Broker " + ids.get(0) + " runs " : "Brokers " + listOf(ids) + " run ";
        if (kind == Kind.LONE) {
            return Optional.of(
                    subject + "the cluster's only ZooKeeper server, and must keep running. To retire it, first"
                            + " form an ensemble of three.");
        }
        return Optional.of(
                subject + ids.size() + " of ZooKeeper's " + members.size() + " members, which a drain does not"
                        + " move. Before you stop " + (ids.size() == 1 ? "it" : "them") + " for good, "
                        + (members.size() - ids.size() < 3
                                ? "give other brokers a member with klamm zookeeper add, and then "
                                : "")
                        + "run: klamm zookeeper remove "
                        + ids.stream().map(String::valueOf).collect(joining(" ")));
    }

    private String describeQuorum() {
        if (serving() == 0) {
            return "ZooKeeper serves this broker, but no member tells its status. Let brokers reach the members'"
                    + " election ports.";
        }
        int spare = failuresTolerated().orElseThrow();
        String margin = switch (spare) {
            case 0 -> "cannot take another failure";
            case 1 -> "can take 1 more failure";
            default -> "can take " + spare + " more failures";
        };
        if (serving() == members.size()) {
            return "All " + members.size() + " members of ZooKeeper serve, and its quorum " + margin + "."
                    + (spare == 0 ? " Add a member with klamm zookeeper add." : "");
        }
        return serving() + " of ZooKeeper's " + members.size() + " members serve, and its quorum " + margin + ". "
                + adviceOn(State::serves) + " If one is gone for good, use klamm zookeeper remove.";
    }

    private String describeOutage() {
        long voters = members.stream().filter(member -> hasVote(member.state())).count();
        if (voters >= majority()) {
            return "ZooKeeper has no leader, though " + voters + " of its " + members.size() + " members are up. If the"
                    + " election does not end in seconds, their logs say why.";
        }
        return "ZooKeeper has lost its majority: it needs " + majority() + " of its " + members.size()
                + " members, and has " + voters + ". No leader, ISR or topic can change. "
                + adviceOn(EnsembleStatus::hasVote);
    }

    private String adviceOn(Predicate<State> isWell) {
        List<Integer> ids = members.stream()
                .filter(member -> !isWell.test(member.state()))
                .map(Member::id)
                .toList();
        return "Bring back " + (ids.size() == 1 ? "the member of broker " : "the members of brokers ") + listOf(ids)
                + ".";
    }

    private int serving() {
        return (int) members.stream().filter(member -> member.state().serves()).count();
    }

    private int majority() {
        return members.size() / 2 + 1;
    }

    private static boolean hasVote(State state) {
        return state != State.UNREACHABLE && state != State.EMPTY;
    }

    private static String listOf(List<Integer> ids) {
        return ids.stream().map(String::valueOf).collect(joining(", ")).replaceFirst(", (\\d+)$", " and $1");
    }
}
