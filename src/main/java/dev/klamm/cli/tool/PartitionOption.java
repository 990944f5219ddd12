package dev.klamm.cli.tool;

import java.util.List;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The option that narrows a command to some partitions of its topic. */
final class PartitionOption {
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

    /** For commands whose topic is optional. */
    void requireTopic(@Nullable String topic) {
        if (topic == null && indexes != null) {
            throw new CommandFailure(
                    CommandFailure.Kind.USAGE, "--partition means nothing without a topic.", "Add --topic.");
        }
    }
}
