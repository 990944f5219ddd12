package dev.klamm.cli.tool;

import static dev.klamm.ops.plan.KafkaClusterAdmin.await;

import dev.klamm.cli.tool.CommandFailure.Kind;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.common.TopicPartitionReplica;
import org.apache.kafka.common.errors.InvalidReplicaAssignmentException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "move-replica", description = "Move a replica to another log directory of its broker.")
final class MoveReplicaCommand implements Runnable {
    record Started(String topic, int partition, int broker, String path) {}

    @Parameters(paramLabel = "TOPIC")
    String topic = "";

    @Option(
            names = {"-p", "--partition"},
            required = true,
            paramLabel = "N")
    int partition;

    @Option(names = "--broker", required = true, paramLabel = "ID")
    int broker;

    @Option(names = "--to", required = true, paramLabel = "PATH", description = "One of the broker's log.dirs.")
    String path = "";

    private final CommandSession session;

    MoveReplicaCommand(CommandSession session) {
        this.session = session;
    }

    @Override
    public void run() {
        Admin admin = session.admin();
        AdminLookups.partitions(admin, topic, List.of(partition));
        List<Integer> replicas = AdminLookups.ids(
                AdminLookups.topic(admin, topic).partitions().get(partition).replicas());
        if (!replicas.contains(broker)) {
            throw new CommandFailure(
                    Kind.NOT_FOUND,
                    "Broker " + broker + " has no replica of " + topic + "-" + partition + ".",
                    "Its replicas are on " + replicas + ".");
        }
        var replica = new TopicPartitionReplica(topic, partition, AdminLookups.broker(admin, broker));
        try {
            await(admin.alterReplicaLogDirs(Map.of(replica, path)).all());
        } catch (InvalidReplicaAssignmentException cordoned) {
            throw new CommandFailure(
                    Kind.FAILED,
                    path + " is cordoned.",
                    "Choose another directory, or run: klamm cluster uncordon " + broker + " --dir " + path);
        }
        session.done(
                "The replica is moving to " + path + ". Follow it: klamm cluster log-dirs --replicas --broker "
                        + broker,
                new Started(topic, partition, broker, path));
    }
}
