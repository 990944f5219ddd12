package dev.klamm.protocol;

import static dev.klamm.protocol.Apis.generated;

import org.apache.kafka.common.message.AlterClientQuotasRequestData;
import org.apache.kafka.common.message.AlterClientQuotasResponseData;
import org.apache.kafka.common.message.DescribeClientQuotasRequestData;
import org.apache.kafka.common.message.DescribeClientQuotasResponseData;

/** The requests that read and change quotas. */
public final class QuotaApis {
    public static final Api<DescribeClientQuotasRequestData, DescribeClientQuotasResponseData> DESCRIBE_CLIENT_QUOTAS =
            generated(48, "DescribeClientQuotas", 0, 1, 1);
    public static final Api<AlterClientQuotasRequestData, AlterClientQuotasResponseData> ALTER_CLIENT_QUOTAS =
            generated(49, "AlterClientQuotas", 0, 1, 1);

    private QuotaApis() {}
}
