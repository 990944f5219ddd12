package dev.klamm.protocol;

import static dev.klamm.protocol.Apis.generated;

import org.apache.kafka.common.message.AlterUserScramCredentialsRequestData;
import org.apache.kafka.common.message.AlterUserScramCredentialsResponseData;
import org.apache.kafka.common.message.DescribeUserScramCredentialsRequestData;
import org.apache.kafka.common.message.DescribeUserScramCredentialsResponseData;
import org.apache.kafka.common.message.SaslAuthenticateRequestData;
import org.apache.kafka.common.message.SaslAuthenticateResponseData;
import org.apache.kafka.common.message.SaslHandshakeRequestData;
import org.apache.kafka.common.message.SaslHandshakeResponseData;

/** The requests that log in, and that manage SCRAM users. */
public final class SaslApis {
    public static final Api<SaslHandshakeRequestData, SaslHandshakeResponseData> SASL_HANDSHAKE =
            generated(17, "SaslHandshake", 0, 1, Short.MAX_VALUE);
    public static final Api<SaslAuthenticateRequestData, SaslAuthenticateResponseData> SASL_AUTHENTICATE =
            generated(36, "SaslAuthenticate", 0, 2, 2);
    public static final Api<DescribeUserScramCredentialsRequestData, DescribeUserScramCredentialsResponseData>
            DESCRIBE_USER_SCRAM_CREDENTIALS = generated(50, "DescribeUserScramCredentials", 0, 0, 0);
    public static final Api<AlterUserScramCredentialsRequestData, AlterUserScramCredentialsResponseData>
            ALTER_USER_SCRAM_CREDENTIALS = generated(51, "AlterUserScramCredentials", 0, 0, 0);

    private SaslApis() {}
}
