package dev.klamm.protocol;

import org.apache.kafka.common.message.AlterPartitionReassignmentsRequestData;
import org.apache.kafka.common.message.AlterPartitionReassignmentsResponseData;
import org.apache.kafka.common.message.ElectLeadersRequestData;
import org.apache.kafka.common.message.ElectLeadersResponseData;
import org.apache.kafka.common.message.ListPartitionReassignmentsRequestData;
import org.apache.kafka.common.message.ListPartitionReassignmentsResponseData;

/** The requests by which operators move replicas and leaders. */
public final class ReassignmentApis {
    public static final Api<ElectLeadersRequestData, ElectLeadersResponseData> ELECT_LEADERS =
            Apis.generated(43, "ElectLeaders", 0, 2, 2);
    public static final Api<AlterPartitionReassignmentsRequestData, AlterPartitionReassignmentsResponseData>
            ALTER_PARTITION_REASSIGNMENTS = Apis.generated(45, "AlterPartitionReassignments", 0, 1, 0);
    public static final Api<ListPartitionReassignmentsRequestData, ListPartitionReassignmentsResponseData>
            LIST_PARTITION_REASSIGNMENTS = Apis.generated(46, "ListPartitionReassignments", 0, 0, 0);

    private ReassignmentApis() {}
}
