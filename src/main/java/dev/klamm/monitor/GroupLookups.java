package dev.klamm.monitor;

import dev.klamm.ops.OffsetRange;
import dev.klamm.ops.OpenTransaction;
import io.vertx.core.Future;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.TopicPartition;

/** What the monitor asks of other brokers in Kafka's requests. A partition whose leader does not answer is left out. */
public interface GroupLookups {
    Future<Map<TopicPartition, OffsetRange>> ranges(Collection<TopicPartition> partitions);

    Future<Map<TopicPartition, Long>> stableOffsets(Collection<TopicPartition> partitions);

    /** Leaves out the partitions that have no such records. */
    Future<Map<TopicPartition, ExpiringRecords>> expiring(Map<TopicPartition, OffsetRange> ranges);

    Future<List<OpenTransaction>> openTransactions(Collection<TopicPartition> partitions);
}
