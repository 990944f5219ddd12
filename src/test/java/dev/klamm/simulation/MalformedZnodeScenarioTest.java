package dev.klamm.simulation;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.klamm.protocol.Apis;
import dev.klamm.zookeeper.znode.Write;
import dev.klamm.zookeeper.znode.ZnodePaths;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.ElectionType;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.message.AllocateProducerIdsRequestData;
import org.apache.kafka.common.protocol.Errors;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.NullSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A znode that an operator wrote by hand is no unexpected failure: broker 1 stays the controller. */
class MalformedZnodeScenarioTest {
    private final SimulatedCluster cluster = SimulatedCluster.of(3, Map.of());
    private final TopicPartition partition = cluster.createPartition("t", List.of(2, 3, 1), Map.of());

    @ParameterizedTest
    @NullSource
    @ValueSource(strings = {"{", "{'broker':1,'block_start':'0','block_end':'9223372036854775807'}"})
    void producerIdsAreRefusedUntilTheirZnodeIsFixed(String json) {
        String path = ZnodePaths.PRODUCER_ID_BLOCK;
        cluster.zooKeeper.write(json == null ? Write.delete(path, Write.ANY_VERSION) : put(path, json));

        assertThat(allocateProducerIds()).isEqualTo(Errors.UNKNOWN_SERVER_ERROR);

        cluster.zooKeeper.write(put(path, "{'broker':1,'block_start':'0','block_end':'999'}"));
        assertThat(allocateProducerIds()).isEqualTo(Errors.NONE);
        assertThat(cluster.controllerEpoch()).isOne();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "{}",
                "{'partitions':{'0':[]}}",
                "{'partitions':{'0':[2,2]}}",
                "{'partitions':{'0':[-1,9]}}",
                "{'partitions':{'-1':[2],'7':[3]}}",
                "{'partitions':{'0':[2]},'adding_replicas':{'0':[3]}}",
                "{'partitions':{'0':[2]},'adding_replicas':{'0':[2]}}",
                "{'partitions':{'0':[2]},'removing_replicas':{'0':[2]}}",
                "{'partitions':{'0':[]},'klamm_growing_partitions':[0,5]}"
            })
    void oddAssignmentHoldsUpNoOtherTopic(String json) {
        cluster.createTopic("odd", List.of(List.of(2, 3)), Map.of());
        cluster.settle();

        cluster.zooKeeper.write(put(ZnodePaths.topic("odd"), json), put(ZnodePaths.topic("new"), json));
        cluster.world.runFor(500);

        for (String topic : List.of("odd", "new")) {
            cluster.elect(ElectionType.PREFERRED, new TopicPartition(topic, 0));
            cluster.reassign(new TopicPartition(topic, 0), null);
        }
        cluster.world.runFor(500);
        cluster.broker(2).kill();
        cluster.awaitLeader(partition, 3);
        assertThat(cluster.controllerEpoch()).isOne();
    }

    private Write put(String path, String json) {
        return Write.put(
                path, cluster.zooKeeper.get(path), json.replace('\'', '"').getBytes(UTF_8));
    }

    private Errors allocateProducerIds() {
        var request = new AllocateProducerIdsRequestData()
                .setBrokerId(2)
                .setBrokerEpoch(cluster.broker(2).epoch());
        return Errors.forCode(cluster.await(cluster.clients.call(1, Apis.ALLOCATE_PRODUCER_IDS, (short) 0, request))
                .errorCode());
    }
}
