package dev.klamm.protocol;

import org.apache.kafka.common.message.AllocateProducerIdsRequestData;
import org.apache.kafka.common.message.AllocateProducerIdsResponseData;
import org.apache.kafka.common.message.AlterPartitionRequestData;
import org.apache.kafka.common.message.AlterPartitionResponseData;
import org.apache.kafka.common.message.ApiVersionsRequestData;
import org.apache.kafka.common.message.ApiVersionsResponseData;
import org.apache.kafka.common.message.CreateTopicsRequestData;
import org.apache.kafka.common.message.CreateTopicsResponseData;
import org.apache.kafka.common.message.DeleteGroupsRequestData;
import org.apache.kafka.common.message.DeleteGroupsResponseData;
import org.apache.kafka.common.message.DeleteTopicsRequestData;
import org.apache.kafka.common.message.DeleteTopicsResponseData;
import org.apache.kafka.common.message.DescribeClusterRequestData;
import org.apache.kafka.common.message.DescribeClusterResponseData;
import org.apache.kafka.common.message.DescribeConfigsRequestData;
import org.apache.kafka.common.message.DescribeConfigsResponseData;
import org.apache.kafka.common.message.DescribeGroupsRequestData;
import org.apache.kafka.common.message.DescribeGroupsResponseData;
import org.apache.kafka.common.message.DescribeTopicPartitionsRequestData;
import org.apache.kafka.common.message.DescribeTopicPartitionsResponseData;
import org.apache.kafka.common.message.FetchRequestData;
import org.apache.kafka.common.message.FetchResponseData;
import org.apache.kafka.common.message.FindCoordinatorRequestData;
import org.apache.kafka.common.message.FindCoordinatorResponseData;
import org.apache.kafka.common.message.HeartbeatRequestData;
import org.apache.kafka.common.message.HeartbeatResponseData;
import org.apache.kafka.common.message.InitProducerIdRequestData;
import org.apache.kafka.common.message.InitProducerIdResponseData;
import org.apache.kafka.common.message.JoinGroupRequestData;
import org.apache.kafka.common.message.JoinGroupResponseData;
import org.apache.kafka.common.message.LeaveGroupRequestData;
import org.apache.kafka.common.message.LeaveGroupResponseData;
import org.apache.kafka.common.message.ListGroupsRequestData;
import org.apache.kafka.common.message.ListGroupsResponseData;
import org.apache.kafka.common.message.ListOffsetsRequestData;
import org.apache.kafka.common.message.ListOffsetsResponseData;
import org.apache.kafka.common.message.MetadataRequestData;
import org.apache.kafka.common.message.MetadataResponseData;
import org.apache.kafka.common.message.OffsetCommitRequestData;
import org.apache.kafka.common.message.OffsetCommitResponseData;
import org.apache.kafka.common.message.OffsetDeleteRequestData;
import org.apache.kafka.common.message.OffsetDeleteResponseData;
import org.apache.kafka.common.message.OffsetFetchRequestData;
import org.apache.kafka.common.message.OffsetFetchResponseData;
import org.apache.kafka.common.message.OffsetForLeaderEpochRequestData;
import org.apache.kafka.common.message.OffsetForLeaderEpochResponseData;
import org.apache.kafka.common.message.ProduceRequestData;
import org.apache.kafka.common.message.ProduceResponseData;
import org.apache.kafka.common.message.SyncGroupRequestData;
import org.apache.kafka.common.message.SyncGroupResponseData;
import org.apache.kafka.common.protocol.Message;

/** Every request type that Klamm speaks: its key, its name, the oldest and latest version, and the first flexible one. */
public final class Apis {
    public static final Api<ProduceRequestData, ProduceResponseData> PRODUCE = generated(0, "Produce", 3, 13, 9);
    public static final Api<FetchRequestData, FetchResponseData> FETCH = generated(1, "Fetch", 4, 18, 12);
    public static final Api<ListOffsetsRequestData, ListOffsetsResponseData> LIST_OFFSETS =
            generated(2, "ListOffsets", 1, 11, 6);
    public static final Api<MetadataRequestData, MetadataResponseData> METADATA = generated(3, "Metadata", 0, 13, 9);
    public static final Api<LeaderAndIsr.Request, LeaderAndIsr.Response> LEADER_AND_ISR =
            declared(4, "LeaderAndIsr", 7, 7, 4, LeaderAndIsr.Request.class, LeaderAndIsr.Response.class);
    public static final Api<StopReplica.Request, StopReplica.Response> STOP_REPLICA =
            declared(5, "StopReplica", 4, 4, 2, StopReplica.Request.class, StopReplica.Response.class);
    public static final Api<UpdateMetadata.Request, UpdateMetadata.Response> UPDATE_METADATA =
            declared(6, "UpdateMetadata", 8, 8, 6, UpdateMetadata.Request.class, UpdateMetadata.Response.class);
    public static final Api<ControlledShutdown.Request, ControlledShutdown.Response> CONTROLLED_SHUTDOWN = declared(
            7, "ControlledShutdown", 3, 3, 3, ControlledShutdown.Request.class, ControlledShutdown.Response.class);
    public static final Api<OffsetCommitRequestData, OffsetCommitResponseData> OFFSET_COMMIT =
            generated(8, "OffsetCommit", 2, 10, 8);
    public static final Api<OffsetFetchRequestData, OffsetFetchResponseData> OFFSET_FETCH =
            generated(9, "OffsetFetch", 1, 10, 6);
    public static final Api<FindCoordinatorRequestData, FindCoordinatorResponseData> FIND_COORDINATOR =
            generated(10, "FindCoordinator", 0, 6, 3);
    public static final Api<JoinGroupRequestData, JoinGroupResponseData> JOIN_GROUP =
            generated(11, "JoinGroup", 0, 9, 6);
    public static final Api<HeartbeatRequestData, HeartbeatResponseData> HEARTBEAT =
            generated(12, "Heartbeat", 0, 4, 4);
    public static final Api<LeaveGroupRequestData, LeaveGroupResponseData> LEAVE_GROUP =
            generated(13, "LeaveGroup", 0, 5, 4);
    public static final Api<SyncGroupRequestData, SyncGroupResponseData> SYNC_GROUP =
            generated(14, "SyncGroup", 0, 5, 4);
    public static final Api<DescribeGroupsRequestData, DescribeGroupsResponseData> DESCRIBE_GROUPS =
            generated(15, "DescribeGroups", 0, 6, 5);
    public static final Api<ListGroupsRequestData, ListGroupsResponseData> LIST_GROUPS =
            generated(16, "ListGroups", 0, 5, 3);
    public static final Api<ApiVersionsRequestData, ApiVersionsResponseData> API_VERSIONS =
            generated(18, "ApiVersions", 0, 5, 3);
    public static final Api<CreateTopicsRequestData, CreateTopicsResponseData> CREATE_TOPICS =
            generated(19, "CreateTopics", 2, 7, 5);
    public static final Api<DeleteTopicsRequestData, DeleteTopicsResponseData> DELETE_TOPICS =
            generated(20, "DeleteTopics", 1, 6, 4);
    public static final Api<InitProducerIdRequestData, InitProducerIdResponseData> INIT_PRODUCER_ID =
            generated(22, "InitProducerId", 0, 5, 2);
    public static final Api<OffsetForLeaderEpochRequestData, OffsetForLeaderEpochResponseData> OFFSET_FOR_LEADER_EPOCH =
            generated(23, "OffsetForLeaderEpoch", 2, 4, 4);
    public static final Api<DescribeConfigsRequestData, DescribeConfigsResponseData> DESCRIBE_CONFIGS =
            generated(32, "DescribeConfigs", 1, 4, 4);
    public static final Api<DeleteGroupsRequestData, DeleteGroupsResponseData> DELETE_GROUPS =
            generated(42, "DeleteGroups", 0, 3, 2);
    public static final Api<OffsetDeleteRequestData, OffsetDeleteResponseData> OFFSET_DELETE =
            generated(47, "OffsetDelete", 0, 0, RecordCodec.NEVER_FLEXIBLE);
    public static final Api<AlterPartitionRequestData, AlterPartitionResponseData> ALTER_PARTITION =
            generated(56, "AlterPartition", 2, 3, 0);
    public static final Api<DescribeClusterRequestData, DescribeClusterResponseData> DESCRIBE_CLUSTER =
            generated(60, "DescribeCluster", 0, 2, 0);
    public static final Api<AllocateProducerIdsRequestData, AllocateProducerIdsResponseData> ALLOCATE_PRODUCER_IDS =
            generated(67, "AllocateProducerIds", 0, 0, 0);
    public static final Api<DescribeTopicPartitionsRequestData, DescribeTopicPartitionsResponseData>
            DESCRIBE_TOPIC_PARTITIONS = generated(75, "DescribeTopicPartitions", 0, 0, 0);

    private Apis() {}

    /** @param oldest the oldest version that kafka-clients has, below which {@link OldVersions} may add more */
    static <Q extends Message, R extends Message> Api<Q, R> generated(
            int key, String name, int oldest, int latest, int flexible) {
        return new Api<>(
                (short) key,
                name,
                OldVersions.oldestOf(name, oldest),
                (short) latest,
                (short) flexible,
                OldVersions.codec(name, "Request", oldest),
                OldVersions.codec(name, "Response", oldest));
    }

    static <Q extends Record, R extends Record> Api<Q, R> declared(
            int key, String name, int oldest, int latest, int flexible, Class<Q> request, Class<R> response) {
        return new Api<>(
                (short) key,
                name,
                (short) oldest,
                (short) latest,
                (short) flexible,
                new RecordCodec<>(request, flexible),
                new RecordCodec<>(response, flexible));
    }
}
