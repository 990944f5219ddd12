package dev.klamm.cli.tool;

import java.util.List;
import java.util.Set;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.utils.Time;
import org.apache.kafka.common.utils.Timer;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The option that narrows a command to some partitions of its topic. */
final class PartitionOption {
    private static final long LEADER_POLL_MS = 250;

    @Option(
            names = {"-p", "--partition"},
            paramLabel = "N",
            split = ",",
            description = "Only these partitions.")
    @Nullable
    List<Integer> indexes;

    List<TopicPartition> in(CommandSession session, String topic) {
        return AdminLookups.partitions(session.admin(), topic, indexes);
    }

    /** As {@link #in}, for commands that need each partition's leader. */
    List<TopicPartition> ledIn(CommandSession session, String topic) {
        return awaitLeaders(session, topic, indexes);
    }

    /** Kafka's clients would wait as long, but then report a timeout that names no partition. */
    static List<TopicPartition> awaitLeaders(CommandSession session, String topic, @Nullable List<Integer> indexes) {
        Timer timer = Time.SYSTEM.timer(session.connection.timeout);
        List<TopicPartition> partitions = AdminLookups.partitions(session.admin(), topic, indexes);
        while (true) {
            Set<TopicPartition> online = Set.copyOf(AdminLookups.online(AdminLookups.topic(session.admin(), topic)));
            List<TopicPartition> offline =
                    partitions.stream().filter(id -> !online.contains(id)).toList();
            if (offline.isEmpty()) {
                return partitions;
            }
            timer.sleep(LEADER_POLL_MS);
            if (timer.isExpired()) {
                String others = offline.size() > 1 ? ", nor have " + (offline.size() - 1) + " more" : "";
                throw new CommandFailure(
                        CommandFailure.Kind.UNREACHABLE,
                        "Partition " + offline.get(0) + " has no leader" + others + ".",
                        "Choose others with --partition, or bring a replica back. " + CommandFailure.SEE_DOCTOR);
            }
        }
    }

    /** For commands whose topic is optional. */
    void requireTopic(@Nullable String topic) {
        if (topic == null && indexes != null) {
            throw new CommandFailure(
                    CommandFailure.Kind.USAGE, "--partition means nothing without a topic.", "Add --topic.");
        }
    }
}
