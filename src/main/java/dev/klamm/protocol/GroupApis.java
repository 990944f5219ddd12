package dev.klamm.protocol;

import org.apache.kafka.common.message.ConsumerGroupDescribeRequestData;
import org.apache.kafka.common.message.ConsumerGroupDescribeResponseData;
import org.apache.kafka.common.message.ConsumerGroupHeartbeatRequestData;
import org.apache.kafka.common.message.ConsumerGroupHeartbeatResponseData;
import org.apache.kafka.common.message.TxnOffsetCommitRequestData;
import org.apache.kafka.common.message.TxnOffsetCommitResponseData;

/** The requests for offsets in transactions, and for groups whose partitions the coordinator assigns. */
public final class GroupApis {
    public static final Api<TxnOffsetCommitRequestData, TxnOffsetCommitResponseData> TXN_OFFSET_COMMIT =
            Apis.generated(28, "TxnOffsetCommit", 0, 6, 3);
    public static final Api<ConsumerGroupHeartbeatRequestData, ConsumerGroupHeartbeatResponseData>
            CONSUMER_GROUP_HEARTBEAT = Apis.generated(68, "ConsumerGroupHeartbeat", 0, 1, 0);
    public static final Api<ConsumerGroupDescribeRequestData, ConsumerGroupDescribeResponseData>
            CONSUMER_GROUP_DESCRIBE = Apis.generated(69, "ConsumerGroupDescribe", 0, 1, 0);

    private GroupApis() {}
}
