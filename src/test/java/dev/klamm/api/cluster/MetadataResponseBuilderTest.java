package dev.klamm.api.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import dev.klamm.metadata.ClusterImage;
import dev.klamm.protocol.UpdateMetadata;
import dev.klamm.protocol.UpdateMetadata.Broker;
import dev.klamm.protocol.UpdateMetadata.Endpoint;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.message.MetadataRequestData;
import org.apache.kafka.common.message.MetadataResponseData;
import org.apache.kafka.common.protocol.Errors;
import org.junit.jupiter.api.Test;

/** Broker 0 has both listeners, broker 1 only the inner one, and broker 2 is down. Each leads its own partition. */
class MetadataResponseBuilderTest {
    private static final List<Integer> ALL = List.of(0, 1, 2);
    private static final ClusterImage IMAGE = ClusterImage.EMPTY.with(new UpdateMetadata.Request(
            0,
            false,
            UpdateMetadata.FULL,
            1,
            1,
            List.of(new UpdateMetadata.Topic(
                    "t",
                    new Uuid(1, 1),
                    IntStream.range(0, 3)
                            .mapToObj(id -> new UpdateMetadata.Partition(id, 1, id, 4, ALL, 0, ALL, List.of(2)))
                            .toList())),
            List.of(
                    new Broker(0, List.of(endpoint("IN", 1), endpoint("OUT", 2)), null),
                    new Broker(1, List.of(endpoint("IN", 3)), null)),
            0));

    @Test
    void clientsSeeOnlyTheAddressesAndLeadersOfTheirListener() {
        assertThat(response("IN", 12).brokers()).extracting("port").containsExactly(1, 3);
        assertThat(response("OUT", 12).brokers()).extracting("port").containsExactly(2);
        assertThat(response("OUT", 12).topics().find("t").partitions())
                .extracting("leaderId")
                .containsExactly(0, -1, -1);
    }

    @Test
    void eachVersionGetsErrorsThatItKnows() {
        assertThat(errors(6)).containsExactly(Errors.NONE, Errors.LISTENER_NOT_FOUND, Errors.LEADER_NOT_AVAILABLE);
        assertThat(errors(5)).containsExactly(Errors.NONE, Errors.LEADER_NOT_AVAILABLE, Errors.LEADER_NOT_AVAILABLE);
        assertThat(errors(0)).startsWith(Errors.REPLICA_NOT_AVAILABLE);
    }

    @Test
    void noTopicIsReportedUnknownBeforeTheFirstUpdateMetadata() {
        assertThat(new ListenerClusterView(ClusterImage.EMPTY, "IN").errorForMissingTopic("t"))
                .isEqualTo(Errors.LEADER_NOT_AVAILABLE);
    }

    private static List<Errors> errors(int version) {
        return response("OUT", version).topics().find("t").partitions().stream()
                .map(partition -> Errors.forCode(partition.errorCode()))
                .toList();
    }

    private static MetadataResponseData response(String listener, int version) {
        var builder = new MetadataResponseBuilder(
                new ListenerClusterView(IMAGE, listener), "id", new MetadataRequestData(), (short) version);
        builder.add(IMAGE.topic("t"));
        return builder.response();
    }

    private static Endpoint endpoint(String listener, int port) {
        return new Endpoint(port, "host", listener, (short) 0);
    }
}
