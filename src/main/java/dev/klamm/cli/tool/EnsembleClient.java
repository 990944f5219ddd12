package dev.klamm.cli.tool;

import static dev.klamm.ops.plan.KafkaClusterAdmin.await;

import dev.klamm.cli.tool.CommandFailure.Kind;
import dev.klamm.loop.Backoff;
import dev.klamm.protocol.AlterEnsemble;
import dev.klamm.protocol.Apis;
import dev.klamm.protocol.DescribeEnsemble;
import dev.klamm.zookeeper.server.EnsembleStatus;
import java.util.Collection;
import java.util.Optional;
import java.util.Set;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.Node;
import org.apache.kafka.common.errors.DisconnectException;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.utils.Time;
import org.apache.kafka.common.utils.Timer;

/** Sends a command's requests about ZooKeeper's members. It blocks. */
record EnsembleClient(CommandSession session) {
    /** The refusals that end by themselves: an election, another change, and a new server that is still copying. */
    private static final Set<Errors> PASSING = Set.of(
            Errors.NOT_LEADER_OR_FOLLOWER,
            Errors.REQUEST_TIMED_OUT,
            Errors.REASSIGNMENT_IN_PROGRESS,
            Errors.REPLICA_NOT_AVAILABLE);

    /** Asks a bootstrap server, since no broker's list of the others is up to date while ZooKeeper is down. */
    EnsembleStatus status() {
        DescribeEnsemble.Response response =
                BrokerConnection.askBootstrapServers(session, Apis.DESCRIBE_ENSEMBLE, new DescribeEnsemble.Request());
        Errors.forCode(response.errorCode()).maybeThrow();
        return EnsembleStatus.of(response);
    }

    /** Says nothing if the broker cannot tell, as one of Kafka cannot. */
    void warnOfDraining(Collection<Integer> brokers) {
        try {
            status().warningOnDraining(brokers).ifPresent(session::note);
        } catch (CommandFailure | KafkaException unknown) {
            // A drain needs no answer, and reports a cluster that it cannot reach by itself.
        }
    }

    /** Makes one change, and returns the members afterwards, as the value of {@code zookeeper.embedded.servers}. */
    String change(AlterEnsemble.Request request) throws InterruptedException {
        Timer timer = Time.SYSTEM.timer(session.connection.timeout);
        var backoff = new Backoff(100, 1000);
        while (true) {
            AlterEnsemble.Response response = sendToLeader(request);
            Errors error = Errors.forCode(response.errorCode());
            if (error == Errors.NONE) {
                return response.members();
            }
            timer.update();
            if (!PASSING.contains(error) || timer.isExpired()) {
                throw new CommandFailure(kindOf(error), response.cause(), response.fix());
            }
            Thread.sleep(backoff.nextMs());
        }
    }

    private AlterEnsemble.Response sendToLeader(AlterEnsemble.Request request) {
        EnsembleStatus status = status();
        if (status.kind() == EnsembleStatus.Kind.EXTERNAL) {
            throw new CommandFailure(Kind.FAILED, "ZooKeeper is external.", "Change its members with its own tools.");
        }
        if (status.members().stream().anyMatch(member -> member.state() == EnsembleStatus.State.SERVING)) {
            throw new CommandFailure(
                    Kind.FAILED,
                    "A member runs an earlier release, which would go on counting votes by its own list.",
                    "Upgrade all members first.");
        }
        Optional<Node> leader = status.leader()
                .flatMap(id -> await(session.admin().describeCluster().nodes()).stream()
                        .filter(node -> node.id() == id)
                        .findAny());
        if (leader.isEmpty()) {
            return noLeader("No running broker leads the ensemble. " + status.summary());
        }
        try (var connection = BrokerConnection.open(session, leader.get())) {
            return connection.send(Apis.ALTER_ENSEMBLE, request);
        } catch (DisconnectException e) {
            return noLeader("The ensemble's leader cannot be reached: " + e.getMessage() + ".");
        }
    }

    private static AlterEnsemble.Response noLeader(String cause) {
        return new AlterEnsemble.Response(
                Errors.NOT_LEADER_OR_FOLLOWER.code(), cause, "Run the command again once it has a leader.", "");
    }

    private static Kind kindOf(Errors error) {
        return switch (error) {
            case CLUSTER_AUTHORIZATION_FAILED -> Kind.NOT_ALLOWED;
            case VOTER_NOT_FOUND -> Kind.NOT_FOUND;
            case NOT_LEADER_OR_FOLLOWER, REQUEST_TIMED_OUT -> Kind.UNREACHABLE;
            default -> Kind.FAILED;
        };
    }
}
