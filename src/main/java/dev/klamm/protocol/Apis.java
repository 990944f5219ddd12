package dev.klamm.protocol;

import static dev.klamm.protocol.ApiBuilder.key;
import static dev.klamm.protocol.ApiBuilder.ownKey;

import org.apache.kafka.common.message.*;
import org.apache.kafka.common.message.AlterShareGroupOffsetsRequestData;
import org.apache.kafka.common.message.AlterShareGroupOffsetsResponseData;
import org.apache.kafka.common.message.CreateDelegationTokenRequestData;
import org.apache.kafka.common.message.CreateDelegationTokenResponseData;
import org.apache.kafka.common.message.DeleteShareGroupOffsetsRequestData;
import org.apache.kafka.common.message.DeleteShareGroupOffsetsResponseData;
import org.apache.kafka.common.message.DeleteShareGroupStateRequestData;
import org.apache.kafka.common.message.DeleteShareGroupStateResponseData;
import org.apache.kafka.common.message.DescribeDelegationTokenRequestData;
import org.apache.kafka.common.message.DescribeDelegationTokenResponseData;
import org.apache.kafka.common.message.DescribeShareGroupOffsetsRequestData;
import org.apache.kafka.common.message.DescribeShareGroupOffsetsResponseData;
import org.apache.kafka.common.message.ExpireDelegationTokenRequestData;
import org.apache.kafka.common.message.ExpireDelegationTokenResponseData;
import org.apache.kafka.common.message.GetTelemetrySubscriptionsRequestData;
import org.apache.kafka.common.message.GetTelemetrySubscriptionsResponseData;
import org.apache.kafka.common.message.InitializeShareGroupStateRequestData;
import org.apache.kafka.common.message.InitializeShareGroupStateResponseData;
import org.apache.kafka.common.message.PushTelemetryRequestData;
import org.apache.kafka.common.message.PushTelemetryResponseData;
import org.apache.kafka.common.message.ReadShareGroupStateRequestData;
import org.apache.kafka.common.message.ReadShareGroupStateResponseData;
import org.apache.kafka.common.message.ReadShareGroupStateSummaryRequestData;
import org.apache.kafka.common.message.ReadShareGroupStateSummaryResponseData;
import org.apache.kafka.common.message.RenewDelegationTokenRequestData;
import org.apache.kafka.common.message.RenewDelegationTokenResponseData;
import org.apache.kafka.common.message.ShareAcknowledgeRequestData;
import org.apache.kafka.common.message.ShareAcknowledgeResponseData;
import org.apache.kafka.common.message.ShareFetchRequestData;
import org.apache.kafka.common.message.ShareFetchResponseData;
import org.apache.kafka.common.message.ShareGroupDescribeRequestData;
import org.apache.kafka.common.message.ShareGroupDescribeResponseData;
import org.apache.kafka.common.message.ShareGroupHeartbeatRequestData;
import org.apache.kafka.common.message.ShareGroupHeartbeatResponseData;
import org.apache.kafka.common.message.StreamsGroupDescribeRequestData;
import org.apache.kafka.common.message.StreamsGroupDescribeResponseData;
import org.apache.kafka.common.message.StreamsGroupHeartbeatRequestData;
import org.apache.kafka.common.message.StreamsGroupHeartbeatResponseData;
import org.apache.kafka.common.message.StreamsGroupTopologyDescriptionUpdateRequestData;
import org.apache.kafka.common.message.StreamsGroupTopologyDescriptionUpdateResponseData;
import org.apache.kafka.common.message.WriteShareGroupStateRequestData;
import org.apache.kafka.common.message.WriteShareGroupStateResponseData;

/**
 * Every request type that Klamm speaks, ordered by key. The generated message classes appear only as type arguments, so
 * loading this table loads none of them. {@link ApiBuilder} explains the columns. A broker serves a type once a
 * handler for it is registered in the package {@code api}.
 */
public final class Apis {
    public static final Api<ProduceRequestData, ProduceResponseData> PRODUCE =
            key(0, "Produce").versions(0, 13).flexibleSince(9).generatedSince(3);
    public static final Api<FetchRequestData, FetchResponseData> FETCH =
            key(1, "Fetch").versions(0, 18).flexibleSince(12).generatedSince(4);
    public static final Api<ListOffsetsRequestData, ListOffsetsResponseData> LIST_OFFSETS =
            key(2, "ListOffsets").versions(0, 11).flexibleSince(6).generatedSince(1);
    public static final Api<MetadataRequestData, MetadataResponseData> METADATA =
            key(3, "Metadata").versions(0, 13).flexibleSince(9).generated();
    public static final Api<LeaderAndIsr.Request, LeaderAndIsr.Response> LEADER_AND_ISR = key(4, "LeaderAndIsr")
            .versions(7, 7)
            .flexibleSince(4)
            .declaredBy(LeaderAndIsr.Request.class, LeaderAndIsr.Response.class);
    public static final Api<StopReplica.Request, StopReplica.Response> STOP_REPLICA = key(5, "StopReplica")
            .versions(4, 4)
            .flexibleSince(2)
            .declaredBy(StopReplica.Request.class, StopReplica.Response.class);
    public static final Api<UpdateMetadata.Request, UpdateMetadata.Response> UPDATE_METADATA = key(6, "UpdateMetadata")
            .versions(8, 8)
            .flexibleSince(6)
            .declaredBy(UpdateMetadata.Request.class, UpdateMetadata.Response.class);
    public static final Api<ControlledShutdown.Request, ControlledShutdown.Response> CONTROLLED_SHUTDOWN = key(
                    7, "ControlledShutdown")
            .versions(3, 3)
            .flexibleSince(3)
            .declaredBy(ControlledShutdown.Request.class, ControlledShutdown.Response.class);
    public static final Api<OffsetCommitRequestData, OffsetCommitResponseData> OFFSET_COMMIT =
            key(8, "OffsetCommit").versions(0, 10).flexibleSince(8).generatedSince(2);
    public static final Api<OffsetFetchRequestData, OffsetFetchResponseData> OFFSET_FETCH =
            key(9, "OffsetFetch").versions(0, 10).flexibleSince(6).generatedSince(1);
    public static final Api<FindCoordinatorRequestData, FindCoordinatorResponseData> FIND_COORDINATOR =
            key(10, "FindCoordinator").versions(0, 6).flexibleSince(3).generated();
    public static final Api<JoinGroupRequestData, JoinGroupResponseData> JOIN_GROUP =
            key(11, "JoinGroup").versions(0, 9).flexibleSince(6).generated();
    public static final Api<HeartbeatRequestData, HeartbeatResponseData> HEARTBEAT =
            key(12, "Heartbeat").versions(0, 4).flexibleSince(4).generated();
    public static final Api<LeaveGroupRequestData, LeaveGroupResponseData> LEAVE_GROUP =
            key(13, "LeaveGroup").versions(0, 5).flexibleSince(4).generated();
    public static final Api<SyncGroupRequestData, SyncGroupResponseData> SYNC_GROUP =
            key(14, "SyncGroup").versions(0, 5).flexibleSince(4).generated();
    public static final Api<DescribeGroupsRequestData, DescribeGroupsResponseData> DESCRIBE_GROUPS =
            key(15, "DescribeGroups").versions(0, 6).flexibleSince(5).generated();
    public static final Api<ListGroupsRequestData, ListGroupsResponseData> LIST_GROUPS =
            key(16, "ListGroups").versions(0, 5).flexibleSince(3).generated();
    public static final Api<SaslHandshakeRequestData, SaslHandshakeResponseData> SASL_HANDSHAKE =
            key(17, "SaslHandshake").versions(0, 1).generated();
    public static final Api<ApiVersionsRequestData, ApiVersionsResponseData> API_VERSIONS =
            key(18, "ApiVersions").versions(0, 5).flexibleSince(3).generated();
    public static final Api<CreateTopicsRequestData, CreateTopicsResponseData> CREATE_TOPICS =
            key(19, "CreateTopics").versions(0, 7).flexibleSince(5).generatedSince(2);
    public static final Api<DeleteTopicsRequestData, DeleteTopicsResponseData> DELETE_TOPICS =
            key(20, "DeleteTopics").versions(0, 6).flexibleSince(4).generatedSince(1);
    public static final Api<DeleteRecordsRequestData, DeleteRecordsResponseData> DELETE_RECORDS =
            key(21, "DeleteRecords").versions(0, 2).flexibleSince(2).generated();
    public static final Api<InitProducerIdRequestData, InitProducerIdResponseData> INIT_PRODUCER_ID =
            key(22, "InitProducerId").versions(0, 5).flexibleSince(2).generated();
    public static final Api<OffsetForLeaderEpochRequestData, OffsetForLeaderEpochResponseData> OFFSET_FOR_LEADER_EPOCH =
            key(23, "OffsetForLeaderEpoch").versions(0, 4).flexibleSince(4).generatedSince(2);
    public static final Api<AddPartitionsToTxnRequestData, AddPartitionsToTxnResponseData> ADD_PARTITIONS_TO_TXN =
            key(24, "AddPartitionsToTxn").versions(0, 5).flexibleSince(3).generated();
    public static final Api<AddOffsetsToTxnRequestData, AddOffsetsToTxnResponseData> ADD_OFFSETS_TO_TXN =
            key(25, "AddOffsetsToTxn").versions(0, 4).flexibleSince(3).generated();
    public static final Api<EndTxnRequestData, EndTxnResponseData> END_TXN =
            key(26, "EndTxn").versions(0, 5).flexibleSince(3).generated();
    public static final Api<WriteTxnMarkersRequestData, WriteTxnMarkersResponseData> WRITE_TXN_MARKERS =
            key(27, "WriteTxnMarkers").versions(1, 2).flexibleSince(1).generated();
    public static final Api<TxnOffsetCommitRequestData, TxnOffsetCommitResponseData> TXN_OFFSET_COMMIT =
            key(28, "TxnOffsetCommit").versions(0, 6).flexibleSince(3).generated();
    public static final Api<DescribeAclsRequestData, DescribeAclsResponseData> DESCRIBE_ACLS =
            key(29, "DescribeAcls").versions(0, 3).flexibleSince(2).generatedSince(1);
    public static final Api<CreateAclsRequestData, CreateAclsResponseData> CREATE_ACLS =
            key(30, "CreateAcls").versions(0, 3).flexibleSince(2).generatedSince(1);
    public static final Api<DeleteAclsRequestData, DeleteAclsResponseData> DELETE_ACLS =
            key(31, "DeleteAcls").versions(0, 3).flexibleSince(2).generatedSince(1);
    public static final Api<DescribeConfigsRequestData, DescribeConfigsResponseData> DESCRIBE_CONFIGS =
            key(32, "DescribeConfigs").versions(0, 4).flexibleSince(4).generatedSince(1);
    public static final Api<AlterConfigsRequestData, AlterConfigsResponseData> ALTER_CONFIGS =
            key(33, "AlterConfigs").versions(0, 2).flexibleSince(2).generated();
    public static final Api<AlterReplicaLogDirsRequestData, AlterReplicaLogDirsResponseData> ALTER_REPLICA_LOG_DIRS =
            key(34, "AlterReplicaLogDirs").versions(0, 2).flexibleSince(2).generatedSince(1);
    public static final Api<DescribeLogDirsRequestData, DescribeLogDirsResponseData> DESCRIBE_LOG_DIRS =
            key(35, "DescribeLogDirs").versions(0, 5).flexibleSince(2).generatedSince(1);
    public static final Api<SaslAuthenticateRequestData, SaslAuthenticateResponseData> SASL_AUTHENTICATE =
            key(36, "SaslAuthenticate").versions(0, 2).flexibleSince(2).generated();
    public static final Api<CreatePartitionsRequestData, CreatePartitionsResponseData> CREATE_PARTITIONS =
            key(37, "CreatePartitions").versions(0, 3).flexibleSince(2).generated();
    public static final Api<CreateDelegationTokenRequestData, CreateDelegationTokenResponseData>
            CREATE_DELEGATION_TOKEN = key(38, "CreateDelegationToken")
                    .versions(0, 3)
                    .flexibleSince(2)
                    .generatedSince(1);
    public static final Api<RenewDelegationTokenRequestData, RenewDelegationTokenResponseData> RENEW_DELEGATION_TOKEN =
            key(39, "RenewDelegationToken").versions(0, 2).flexibleSince(2).generatedSince(1);
    public static final Api<ExpireDelegationTokenRequestData, ExpireDelegationTokenResponseData>
            EXPIRE_DELEGATION_TOKEN = key(40, "ExpireDelegationToken")
                    .versions(0, 2)
                    .flexibleSince(2)
                    .generatedSince(1);
    public static final Api<DescribeDelegationTokenRequestData, DescribeDelegationTokenResponseData>
            DESCRIBE_DELEGATION_TOKEN = key(41, "DescribeDelegationToken")
                    .versions(0, 3)
                    .flexibleSince(2)
                    .generatedSince(1);
    public static final Api<DeleteGroupsRequestData, DeleteGroupsResponseData> DELETE_GROUPS =
            key(42, "DeleteGroups").versions(0, 3).flexibleSince(2).generated();
    public static final Api<ElectLeadersRequestData, ElectLeadersResponseData> ELECT_LEADERS =
            key(43, "ElectLeaders").versions(0, 2).flexibleSince(2).generated();
    public static final Api<IncrementalAlterConfigsRequestData, IncrementalAlterConfigsResponseData>
            INCREMENTAL_ALTER_CONFIGS = key(44, "IncrementalAlterConfigs")
                    .versions(0, 1)
                    .flexibleSince(1)
                    .generated();
    public static final Api<AlterPartitionReassignmentsRequestData, AlterPartitionReassignmentsResponseData>
            ALTER_PARTITION_REASSIGNMENTS = key(45, "AlterPartitionReassignments")
                    .versions(0, 1)
                    .flexibleSince(0)
                    .generated();
    public static final Api<ListPartitionReassignmentsRequestData, ListPartitionReassignmentsResponseData>
            LIST_PARTITION_REASSIGNMENTS = key(46, "ListPartitionReassignments")
                    .versions(0, 0)
                    .flexibleSince(0)
                    .generated();
    public static final Api<OffsetDeleteRequestData, OffsetDeleteResponseData> OFFSET_DELETE =
            key(47, "OffsetDelete").versions(0, 0).generated();
    public static final Api<DescribeClientQuotasRequestData, DescribeClientQuotasResponseData> DESCRIBE_CLIENT_QUOTAS =
            key(48, "DescribeClientQuotas").versions(0, 1).flexibleSince(1).generated();
    public static final Api<AlterClientQuotasRequestData, AlterClientQuotasResponseData> ALTER_CLIENT_QUOTAS =
            key(49, "AlterClientQuotas").versions(0, 1).flexibleSince(1).generated();
    public static final Api<DescribeUserScramCredentialsRequestData, DescribeUserScramCredentialsResponseData>
            DESCRIBE_USER_SCRAM_CREDENTIALS = key(50, "DescribeUserScramCredentials")
                    .versions(0, 0)
                    .flexibleSince(0)
                    .generated();
    public static final Api<AlterUserScramCredentialsRequestData, AlterUserScramCredentialsResponseData>
            ALTER_USER_SCRAM_CREDENTIALS = key(51, "AlterUserScramCredentials")
                    .versions(0, 0)
                    .flexibleSince(0)
                    .generated();
    public static final Api<AlterPartitionRequestData, AlterPartitionResponseData> ALTER_PARTITION =
            key(56, "AlterPartition").versions(2, 3).flexibleSince(0).generated();
    public static final Api<DescribeClusterRequestData, DescribeClusterResponseData> DESCRIBE_CLUSTER =
            key(60, "DescribeCluster").versions(0, 2).flexibleSince(0).generated();
    public static final Api<DescribeProducersRequestData, DescribeProducersResponseData> DESCRIBE_PRODUCERS =
            key(61, "DescribeProducers").versions(0, 0).flexibleSince(0).generated();
    public static final Api<DescribeTransactionsRequestData, DescribeTransactionsResponseData> DESCRIBE_TRANSACTIONS =
            key(65, "DescribeTransactions").versions(0, 0).flexibleSince(0).generated();
    public static final Api<ListTransactionsRequestData, ListTransactionsResponseData> LIST_TRANSACTIONS =
            key(66, "ListTransactions").versions(0, 2).flexibleSince(0).generated();
    public static final Api<AllocateProducerIdsRequestData, AllocateProducerIdsResponseData> ALLOCATE_PRODUCER_IDS =
            key(67, "AllocateProducerIds").versions(0, 0).flexibleSince(0).generated();
    public static final Api<ConsumerGroupHeartbeatRequestData, ConsumerGroupHeartbeatResponseData>
            CONSUMER_GROUP_HEARTBEAT = key(68, "ConsumerGroupHeartbeat")
                    .versions(0, 1)
                    .flexibleSince(0)
                    .generated();
    public static final Api<ConsumerGroupDescribeRequestData, ConsumerGroupDescribeResponseData>
            CONSUMER_GROUP_DESCRIBE = key(69, "ConsumerGroupDescribe")
                    .versions(0, 1)
                    .flexibleSince(0)
                    .generated();
    public static final Api<GetTelemetrySubscriptionsRequestData, GetTelemetrySubscriptionsResponseData>
            GET_TELEMETRY_SUBSCRIPTIONS = key(71, "GetTelemetrySubscriptions")
                    .versions(0, 0)
                    .flexibleSince(0)
                    .generated();
    public static final Api<PushTelemetryRequestData, PushTelemetryResponseData> PUSH_TELEMETRY =
            key(72, "PushTelemetry").versions(0, 0).flexibleSince(0).generated();
    public static final Api<ListConfigResourcesRequestData, ListConfigResourcesResponseData> LIST_CONFIG_RESOURCES =
            key(74, "ListConfigResources").versions(0, 1).flexibleSince(0).generated();
    public static final Api<DescribeTopicPartitionsRequestData, DescribeTopicPartitionsResponseData>
            DESCRIBE_TOPIC_PARTITIONS = key(75, "DescribeTopicPartitions")
                    .versions(0, 0)
                    .flexibleSince(0)
                    .generated();
    public static final Api<ShareGroupHeartbeatRequestData, ShareGroupHeartbeatResponseData> SHARE_GROUP_HEARTBEAT =
            key(76, "ShareGroupHeartbeat").versions(1, 1).flexibleSince(0).generated();
    public static final Api<ShareGroupDescribeRequestData, ShareGroupDescribeResponseData> SHARE_GROUP_DESCRIBE =
            key(77, "ShareGroupDescribe").versions(1, 1).flexibleSince(0).generated();
    public static final Api<ShareFetchRequestData, ShareFetchResponseData> SHARE_FETCH =
            key(78, "ShareFetch").versions(1, 2).flexibleSince(0).generated();
    public static final Api<ShareAcknowledgeRequestData, ShareAcknowledgeResponseData> SHARE_ACKNOWLEDGE =
            key(79, "ShareAcknowledge").versions(1, 2).flexibleSince(0).generated();
    public static final Api<InitializeShareGroupStateRequestData, InitializeShareGroupStateResponseData>
            INITIALIZE_SHARE_GROUP_STATE = key(83, "InitializeShareGroupState")
                    .versions(0, 0)
                    .flexibleSince(0)
                    .generated();
    public static final Api<ReadShareGroupStateRequestData, ReadShareGroupStateResponseData> READ_SHARE_GROUP_STATE =
            key(84, "ReadShareGroupState").versions(0, 0).flexibleSince(0).generated();
    public static final Api<WriteShareGroupStateRequestData, WriteShareGroupStateResponseData> WRITE_SHARE_GROUP_STATE =
            key(85, "WriteShareGroupState").versions(0, 1).flexibleSince(0).generated();
    public static final Api<DeleteShareGroupStateRequestData, DeleteShareGroupStateResponseData>
            DELETE_SHARE_GROUP_STATE = key(86, "DeleteShareGroupState")
                    .versions(0, 0)
                    .flexibleSince(0)
                    .generated();
    public static final Api<ReadShareGroupStateSummaryRequestData, ReadShareGroupStateSummaryResponseData>
            READ_SHARE_GROUP_STATE_SUMMARY = key(87, "ReadShareGroupStateSummary")
                    .versions(0, 1)
                    .flexibleSince(0)
                    .generated();
    public static final Api<StreamsGroupHeartbeatRequestData, StreamsGroupHeartbeatResponseData>
            STREAMS_GROUP_HEARTBEAT = key(88, "StreamsGroupHeartbeat")
                    .versions(0, 1)
                    .flexibleSince(0)
                    .generated();
    public static final Api<StreamsGroupDescribeRequestData, StreamsGroupDescribeResponseData> STREAMS_GROUP_DESCRIBE =
            key(89, "StreamsGroupDescribe").versions(0, 1).flexibleSince(0).generated();
    public static final Api<DescribeShareGroupOffsetsRequestData, DescribeShareGroupOffsetsResponseData>
            DESCRIBE_SHARE_GROUP_OFFSETS = key(90, "DescribeShareGroupOffsets")
                    .versions(0, 1)
                    .flexibleSince(0)
                    .generated();
    public static final Api<AlterShareGroupOffsetsRequestData, AlterShareGroupOffsetsResponseData>
            ALTER_SHARE_GROUP_OFFSETS = key(91, "AlterShareGroupOffsets")
                    .versions(0, 0)
                    .flexibleSince(0)
                    .generated();
    public static final Api<DeleteShareGroupOffsetsRequestData, DeleteShareGroupOffsetsResponseData>
            DELETE_SHARE_GROUP_OFFSETS = key(92, "DeleteShareGroupOffsets")
                    .versions(0, 0)
                    .flexibleSince(0)
                    .generated();
    public static final Api<
                    StreamsGroupTopologyDescriptionUpdateRequestData, StreamsGroupTopologyDescriptionUpdateResponseData>
            STREAMS_GROUP_TOPOLOGY_DESCRIPTION_UPDATE = key(93, "StreamsGroupTopologyDescriptionUpdate")
                    .versions(0, 0)
                    .flexibleSince(0)
                    .generated();

    // Klamm's own requests. Kafka, and a release that lacks one, closes the connection.
    public static final Api<ScrubLogs.Request, ScrubLogs.Response> SCRUB_LOGS =
            ownKey(0, "ScrubLogs").declaredBy(ScrubLogs.Request.class, ScrubLogs.Response.class);
    public static final Api<ReadReplica.Request, ReadReplica.Response> READ_REPLICA =
            ownKey(1, "ReadReplica").declaredBy(ReadReplica.Request.class, ReadReplica.Response.class);
    public static final Api<BackUpMetadata.Request, BackUpMetadata.Response> BACK_UP_METADATA =
            ownKey(2, "BackUpMetadata").declaredBy(BackUpMetadata.Request.class, BackUpMetadata.Response.class);
    public static final Api<DescribeEnsemble.Request, DescribeEnsemble.Response> DESCRIBE_ENSEMBLE =
            ownKey(3, "DescribeEnsemble").declaredBy(DescribeEnsemble.Request.class, DescribeEnsemble.Response.class);
    public static final Api<AlterEnsemble.Request, AlterEnsemble.Response> ALTER_ENSEMBLE =
            ownKey(4, "AlterEnsemble").declaredBy(AlterEnsemble.Request.class, AlterEnsemble.Response.class);
    public static final Api<DescribeHealth.Request, DescribeHealth.Response> DESCRIBE_HEALTH =
            ownKey(5, "DescribeHealth").declaredBy(DescribeHealth.Request.class, DescribeHealth.Response.class);
    public static final Api<Plans.Describe, Plans.Response> DESCRIBE_PLAN =
            ownKey(20, "DescribePlan").declaredBy(Plans.Describe.class, Plans.Response.class);
    public static final Api<Plans.Start, Plans.Response> START_PLAN =
            ownKey(21, "StartPlan").declaredBy(Plans.Start.class, Plans.Response.class);
    public static final Api<Plans.Alter, Plans.Response> ALTER_PLAN =
            ownKey(22, "AlterPlan").declaredBy(Plans.Alter.class, Plans.Response.class);
    public static final Api<Plans.AlterCordon, Plans.Response> ALTER_CORDON =
            ownKey(23, "AlterCordon").declaredBy(Plans.AlterCordon.class, Plans.Response.class);
    public static final Api<Mirrors.Describe, Mirrors.Response> DESCRIBE_MIRRORS =
            ownKey(30, "DescribeMirrors").declaredBy(Mirrors.Describe.class, Mirrors.Response.class);
    public static final Api<Mirrors.Create, Mirrors.Response> CREATE_MIRROR =
            ownKey(31, "CreateMirror").declaredBy(Mirrors.Create.class, Mirrors.Response.class);
    public static final Api<Mirrors.Pause, Mirrors.Response> PAUSE_MIRROR =
            ownKey(32, "PauseMirror").declaredBy(Mirrors.Pause.class, Mirrors.Response.class);
    public static final Api<Mirrors.Throttle, Mirrors.Response> THROTTLE_MIRROR =
            ownKey(33, "ThrottleMirror").declaredBy(Mirrors.Throttle.class, Mirrors.Response.class);
    public static final Api<Mirrors.Promote, Mirrors.Response> PROMOTE_MIRROR =
            ownKey(34, "PromoteMirror").declaredBy(Mirrors.Promote.class, Mirrors.Response.class);
    public static final Api<Mirrors.Delete, Mirrors.Response> DELETE_MIRROR =
            ownKey(35, "DeleteMirror").declaredBy(Mirrors.Delete.class, Mirrors.Response.class);
    public static final Api<Mirrors.Alter, Mirrors.Response> ALTER_MIRROR =
            ownKey(36, "AlterMirror").declaredBy(Mirrors.Alter.class, Mirrors.Response.class);
    public static final Api<MirrorCopies.Request, MirrorCopies.Response> DESCRIBE_MIRROR_COPIES =
            ownKey(40, "DescribeMirrorCopies").declaredBy(MirrorCopies.Request.class, MirrorCopies.Response.class);
    public static final Api<CopyOffsets.Request, CopyOffsets.Response> COPY_OFFSETS =
            ownKey(41, "CopyOffsets").declaredBy(CopyOffsets.Request.class, CopyOffsets.Response.class);
    public static final Api<RegistryCalls.Request, RegistryCalls.Response> SCHEMA_REGISTRY =
            ownKey(50, "SchemaRegistry").declaredBy(RegistryCalls.Request.class, RegistryCalls.Response.class);
    public static final Api<WriteDeadLetters.Request, WriteDeadLetters.Response> WRITE_DEAD_LETTERS =
            ownKey(60, "WriteDeadLetters").declaredBy(WriteDeadLetters.Request.class, WriteDeadLetters.Response.class);
    public static final Api<ShareProgress.Describe, ShareProgress.Response> DESCRIBE_SHARE_PROGRESS =
            ownKey(61, "DescribeShareProgress").declaredBy(ShareProgress.Describe.class, ShareProgress.Response.class);
    public static final Api<ShareProgress.Complete, ShareProgress.Response> COMPLETE_SHARE_PROGRESS =
            ownKey(62, "CompleteShareProgress").declaredBy(ShareProgress.Complete.class, ShareProgress.Response.class);

    private Apis() {}
}
