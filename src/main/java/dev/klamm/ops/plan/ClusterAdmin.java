package dev.klamm.ops.plan;

import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigResource;

/**
 * The admin requests that running a plan needs. The commands send them with Kafka's admin client. The dashboard uses
 * its broker's own connections, whose credentials an admin client could not reuse. Each call blocks for a bounded time,
 * and throws the first error in the response.
 */
public interface ClusterAdmin {
    /** Metadata, ListPartitionReassignments and DescribeLogDirs. */
    ClusterLayout layout();

    /** AlterPartitionReassignments. */
    void reassign(Map<TopicPartition, List<Integer>> targets);

    /** AlterPartitionReassignments with no replicas. A partition that is not moving is no failure. */
    void cancel(Collection<TopicPartition> partitions);

    /** DescribeConfigs: what is set on each topic or broker itself, at run time. A deleted topic is left out. */
    Map<ConfigResource, Map<String, String>> ownSettings(Collection<ConfigResource> resources);

    /** IncrementalAlterConfigs. An empty value deletes the setting. */
    void configure(Map<ConfigResource, Map<String, Optional<String>>> changes);

    /** ElectLeaders. A preferred leader that already leads, or cannot, is no failure. */
    void electPreferred(Collection<TopicPartition> partitions);
}
