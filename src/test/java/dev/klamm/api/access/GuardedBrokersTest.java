package dev.klamm.api.access;

import static dev.klamm.testing.AclCluster.done;
import static org.apache.kafka.common.acl.AclOperation.CLUSTER_ACTION;
import static org.apache.kafka.common.acl.AclOperation.CREATE;
import static org.apache.kafka.common.acl.AclOperation.WRITE;
import static org.apache.kafka.common.resource.ResourceType.CLUSTER;
import static org.apache.kafka.common.resource.ResourceType.TOPIC;
import static org.apache.kafka.common.resource.ResourceType.TRANSACTIONAL_ID;
import static org.assertj.core.api.Assertions.assertThat;

import dev.klamm.security.acl.AccessRights;
import dev.klamm.testing.AclCluster;
import dev.klamm.testing.LocalCluster;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Test;

/** Brokers that are no super users, and have ClusterAction and nothing else. */
class GuardedBrokersTest {
    @Test
    void clusterActionIsEnoughToReplicateTransactAndFailOver() throws Exception {
        try (var guarded = new AclCluster(3, Map.of())) {
            guarded.allow("root", CLUSTER, AccessRights.CLUSTER_NAME, CLUSTER_ACTION);
            guarded.allow("alice", TOPIC, "orders", WRITE, CREATE);
            guarded.allow("alice", TRANSACTIONAL_ID, "orders", WRITE);
            done(guarded.root()
                    .createTopics(
                            List.of(new NewTopic("orders", 3, (short) 3).configs(Map.of("min.insync.replicas", "3"))))
                    .all());
            LocalCluster cluster = guarded.cluster();
            for (int id : cluster.plan().ids()) {
                cluster.plan().settings(id).remove("super.users");
                cluster.restart(id);
            }

            Map<String, Object> settings = guarded.login("alice");
            settings.put("transactional.id", "orders");
            try (var producer = cluster.clients().producer(settings)) {
                producer.initTransactions();
                for (int partition = 0; partition < 3; partition++) {
                    producer.beginTransaction();
                    var sent = producer.send(new ProducerRecord<>("orders", partition, null, "paid"));
                    producer.flush();
                    producer.commitTransaction();
                    assertThat(sent.get().offset()).isZero();
                }
            }
            assertThat(done(guarded.root().listTopics().names())).isEmpty();
        }
    }
}
