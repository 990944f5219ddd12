package dev.klamm.group.offsets;

import dev.klamm.group.common.CommittedOffset;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.common.TopicPartition;

/** Committed offsets. {@code unstable} are those among them that an open transaction may yet change. */
public record FetchedOffsets(Map<TopicPartition, CommittedOffset> committed, Set<TopicPartition> unstable) {
    public static final FetchedOffsets NONE = new FetchedOffsets(Map.of(), Set.of());
}
