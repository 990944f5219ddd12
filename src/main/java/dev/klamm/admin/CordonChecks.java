package dev.klamm.admin;

import dev.klamm.metadata.BrokerInfo;
import dev.klamm.metadata.ClusterImage;
import java.util.List;
import org.apache.kafka.common.errors.InvalidReplicaAssignmentException;
import org.apache.kafka.common.errors.InvalidReplicationFactorException;

/** What creating a topic and adding partitions say about cordoned brokers. */
final class CordonChecks {
    private CordonChecks() {}

    static void requireNoneCordoned(List<Integer> replicas, ClusterImage image) {
        for (int id : replicas) {
            BrokerInfo broker = image.broker(id);
            if (broker != null && broker.cordoned()) {
                throw new InvalidReplicaAssignmentException(
                        "Broker " + id + " is cordoned. Name another, or run: klamm cluster uncordon " + id);
            }
        }
    }

    /** Refuses a factor that only the cordons make too large. */
    static void requireEnoughUncordoned(int factor, ClusterImage image) {
        List<Integer> cordoned = image.brokers().stream()
                .filter(BrokerInfo::cordoned)
                .map(BrokerInfo::id)
                .toList();
        if (factor > image.brokers().size() - cordoned.size()) {
            throw new InvalidReplicationFactorException(
                    "Replication factor: %d larger than available brokers: %d, since the brokers %s are cordoned. Start more brokers, or run: klamm cluster uncordon %d"
                            .formatted(factor, image.brokers().size() - cordoned.size(), cordoned, cordoned.get(0)));
        }
    }

    /** The brokers that a factor must fit which nobody chose. At least one, so that a refusal names the cordons. */
    static int brokersForDefaults(ClusterImage image) {
        return Math.max(1, image.uncordonedBrokers().size());
    }
}
