package dev.klamm.protocol;

import static dev.klamm.protocol.Apis.generated;

import org.apache.kafka.common.message.AlterConfigsRequestData;
import org.apache.kafka.common.message.AlterConfigsResponseData;
import org.apache.kafka.common.message.AlterReplicaLogDirsRequestData;
import org.apache.kafka.common.message.AlterReplicaLogDirsResponseData;
import org.apache.kafka.common.message.CreatePartitionsRequestData;
import org.apache.kafka.common.message.CreatePartitionsResponseData;
import org.apache.kafka.common.message.DeleteRecordsRequestData;
import org.apache.kafka.common.message.DeleteRecordsResponseData;
import org.apache.kafka.common.message.DescribeLogDirsRequestData;
import org.apache.kafka.common.message.DescribeLogDirsResponseData;
import org.apache.kafka.common.message.IncrementalAlterConfigsRequestData;
import org.apache.kafka.common.message.IncrementalAlterConfigsResponseData;
import org.apache.kafka.common.message.ListConfigResourcesRequestData;
import org.apache.kafka.common.message.ListConfigResourcesResponseData;

/** The requests that change settings, partitions and log directories. */
public final class AdminApis {
    public static final Api<DeleteRecordsRequestData, DeleteRecordsResponseData> DELETE_RECORDS =
            generated(21, "DeleteRecords", 0, 2, 2);
    public static final Api<AlterConfigsRequestData, AlterConfigsResponseData> ALTER_CONFIGS =
            generated(33, "AlterConfigs", 0, 2, 2);
    public static final Api<AlterReplicaLogDirsRequestData, AlterReplicaLogDirsResponseData> ALTER_REPLICA_LOG_DIRS =
            generated(34, "AlterReplicaLogDirs", 1, 2, 2);
    public static final Api<DescribeLogDirsRequestData, DescribeLogDirsResponseData> DESCRIBE_LOG_DIRS =
            generated(35, "DescribeLogDirs", 1, 5, 2);
    public static final Api<CreatePartitionsRequestData, CreatePartitionsResponseData> CREATE_PARTITIONS =
            generated(37, "CreatePartitions", 0, 3, 2);
    public static final Api<IncrementalAlterConfigsRequestData, IncrementalAlterConfigsResponseData>
            INCREMENTAL_ALTER_CONFIGS = generated(44, "IncrementalAlterConfigs", 0, 1, 1);
    public static final Api<ListConfigResourcesRequestData, ListConfigResourcesResponseData> LIST_CONFIG_RESOURCES =
            generated(74, "ListConfigResources", 0, 1, 0);

    private AdminApis() {}
}
