package dev.klamm.protocol;

import java.util.List;
import org.apache.kafka.common.Uuid;

/** One message of each of the controller's requests. Neighbouring fields differ, so that a swap changes the bytes. */
final class ControllerSamples {
    private static final Uuid ID = new Uuid(0x1112131415161718L, 0x2122232425262728L);

    static final LeaderAndIsr.Request LEADER_AND_ISR = new LeaderAndIsr.Request(
            1,
            false,
            2,
            3,
            LeaderAndIsr.FULL,
            List.of(new LeaderAndIsr.Topic(
                    "t",
                    ID,
                    List.of(new LeaderAndIsr.Partition(
                            4,
                            5,
                            6,
                            7,
                            List.of(8),
                            9,
                            List.of(10, 11),
                            List.of(12),
                            List.of(13),
                            true,
                            (byte) 0,
                            0,
                            0)))),
            List.of(new LeaderAndIsr.Leader(14, "h", 15)),
            0);
    static final LeaderAndIsr.Response LEADER_AND_ISR_RESPONSE = new LeaderAndIsr.Response(
            (short) 1,
            List.of(new LeaderAndIsr.TopicResult(ID, List.of(new LeaderAndIsr.PartitionResult(2, (short) 3)))));

    static final UpdateMetadata.Request UPDATE_METADATA = new UpdateMetadata.Request(
            1,
            false,
            UpdateMetadata.FULL,
            3,
            4,
            List.of(new UpdateMetadata.Topic(
                    "t",
                    ID,
                    List.of(new UpdateMetadata.Partition(5, 6, 7, 8, List.of(9), 10, List.of(11, 12), List.of(13))))),
            List.of(
                    new UpdateMetadata.Broker(14, List.of(new UpdateMetadata.Endpoint(15, "h", "L", (short) 2)), "r"),
                    new UpdateMetadata.Broker(16, List.of(), null)),
            0);
    static final UpdateMetadata.Response UPDATE_METADATA_RESPONSE = new UpdateMetadata.Response((short) 11);

    static final StopReplica.Request STOP_REPLICA = new StopReplica.Request(
            1,
            false,
            2,
            3,
            List.of(new StopReplica.Topic("t", List.of(new StopReplica.Partition(4, 5, true, 0)), Uuid.ZERO_UUID)),
            0);
    static final StopReplica.Response STOP_REPLICA_RESPONSE =
            new StopReplica.Response((short) 1, List.of(new StopReplica.PartitionResult("t", 2, (short) 3)));

    static final ControlledShutdown.Request CONTROLLED_SHUTDOWN = new ControlledShutdown.Request(1, 2);
    static final ControlledShutdown.Response CONTROLLED_SHUTDOWN_RESPONSE =
            new ControlledShutdown.Response((short) 1, List.of(new ControlledShutdown.Partition("t", 2)));

    private ControllerSamples() {}
}
