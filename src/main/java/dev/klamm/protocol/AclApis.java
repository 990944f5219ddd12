package dev.klamm.protocol;

import static dev.klamm.protocol.Apis.generated;

import org.apache.kafka.common.message.CreateAclsRequestData;
import org.apache.kafka.common.message.CreateAclsResponseData;
import org.apache.kafka.common.message.DeleteAclsRequestData;
import org.apache.kafka.common.message.DeleteAclsResponseData;
import org.apache.kafka.common.message.DescribeAclsRequestData;
import org.apache.kafka.common.message.DescribeAclsResponseData;

/** The requests that read and change ACLs. */
public final class AclApis {
    public static final Api<DescribeAclsRequestData, DescribeAclsResponseData> DESCRIBE_ACLS =
            generated(29, "DescribeAcls", 1, 3, 2);
    public static final Api<CreateAclsRequestData, CreateAclsResponseData> CREATE_ACLS =
            generated(30, "CreateAcls", 1, 3, 2);
    public static final Api<DeleteAclsRequestData, DeleteAclsResponseData> DELETE_ACLS =
            generated(31, "DeleteAcls", 1, 3, 2);

    private AclApis() {}
}
