package dev.klamm.api.access;

import static dev.klamm.api.access.Pieces.each;
import static org.apache.kafka.common.acl.AclOperation.ALTER;
import static org.apache.kafka.common.acl.AclOperation.ALTER_CONFIGS;
import static org.apache.kafka.common.acl.AclOperation.DESCRIBE;
import static org.apache.kafka.common.acl.AclOperation.DESCRIBE_CONFIGS;

import dev.klamm.protocol.Apis;
import java.util.stream.Stream;
import org.apache.kafka.common.message.AlterClientQuotasRequestData;
import org.apache.kafka.common.message.AlterClientQuotasResponseData;
import org.apache.kafka.common.message.AlterUserScramCredentialsRequestData;
import org.apache.kafka.common.message.AlterUserScramCredentialsRequestData.ScramCredentialDeletion;
import org.apache.kafka.common.message.AlterUserScramCredentialsRequestData.ScramCredentialUpsertion;
import org.apache.kafka.common.message.AlterUserScramCredentialsResponseData;
import org.apache.kafka.common.message.CreateAclsResponseData;
import org.apache.kafka.common.message.CreateAclsResponseData.AclCreationResult;
import org.apache.kafka.common.message.DeleteAclsResponseData;
import org.apache.kafka.common.message.DeleteAclsResponseData.DeleteAclsFilterResult;
import org.apache.kafka.common.message.DescribeAclsResponseData;
import org.apache.kafka.common.message.DescribeClientQuotasResponseData;
import org.apache.kafka.common.message.DescribeUserScramCredentialsRequestData;
import org.apache.kafka.common.message.DescribeUserScramCredentialsResponseData;
import org.apache.kafka.common.protocol.Errors;

/** The requests about logins, users, ACLs and quotas. */
final class SecurityGuards {
    private SecurityGuards() {}

    static void declare(Guards guards) {
        guards.open(Apis.SASL_HANDSHAKE);
        guards.open(Apis.SASL_AUTHENTICATE);

        guards.onCluster(
                Apis.DESCRIBE_ACLS,
                DESCRIBE,
                (request, error) -> new DescribeAclsResponseData()
                        .setErrorCode(error.code())
                        .setErrorMessage(error.message()));
        guards.onCluster(
                Apis.CREATE_ACLS,
                ALTER,
                (request, error) -> new CreateAclsResponseData()
                        .setResults(each(
                                request.creations(),
                                acl -> new AclCreationResult()
                                        .setErrorCode(error.code())
                                        .setErrorMessage(error.message()))));
        guards.onCluster(
                Apis.DELETE_ACLS,
                ALTER,
                (request, error) -> new DeleteAclsResponseData()
                        .setFilterResults(each(
                                request.filters(),
                                filter -> new DeleteAclsFilterResult()
                                        .setErrorCode(error.code())
                                        .setErrorMessage(error.message()))));

        guards.onCluster(Apis.DESCRIBE_USER_SCRAM_CREDENTIALS, DESCRIBE, SecurityGuards::refuseToListUsers);
        guards.onCluster(Apis.ALTER_USER_SCRAM_CREDENTIALS, ALTER, SecurityGuards::refuseToChangeUsers);
        guards.onCluster(
                Apis.DESCRIBE_CLIENT_QUOTAS,
                DESCRIBE_CONFIGS,
                (request, error) -> new DescribeClientQuotasResponseData()
                        .setErrorCode(error.code())
                        .setErrorMessage(error.message())
                        .setEntries(null));
        guards.onCluster(Apis.ALTER_CLIENT_QUOTAS, ALTER_CONFIGS, SecurityGuards::refuseToChangeQuotas);
    }

    private static DescribeUserScramCredentialsResponseData refuseToListUsers(
            DescribeUserScramCredentialsRequestData request, Errors error) {
        var response = new DescribeUserScramCredentialsResponseData()
                .setErrorCode(error.code())
                .setErrorMessage(error.message());
        return request.users() == null
                ? response
                : response.setResults(each(
                        request.users(),
                        user -> new DescribeUserScramCredentialsResponseData.DescribeUserScramCredentialsResult()
                                .setUser(user.name())
                                .setErrorCode(error.code())
                                .setErrorMessage(error.message())));
    }

    private static AlterUserScramCredentialsResponseData refuseToChangeUsers(
            AlterUserScramCredentialsRequestData request, Errors error) {
        return new AlterUserScramCredentialsResponseData()
                .setResults(Stream.concat(
                                request.deletions().stream().map(ScramCredentialDeletion::name),
                                request.upsertions().stream().map(ScramCredentialUpsertion::name))
                        .distinct()
                        .map(user -> new AlterUserScramCredentialsResponseData.AlterUserScramCredentialsResult()
                                .setUser(user)
                                .setErrorCode(error.code())
                                .setErrorMessage(error.message()))
                        .toList());
    }

    private static AlterClientQuotasResponseData refuseToChangeQuotas(
            AlterClientQuotasRequestData request, Errors error) {
        return new AlterClientQuotasResponseData()
                .setEntries(each(
                        request.entries(),
                        entry -> new AlterClientQuotasResponseData.EntryData()
                                .setErrorCode(error.code())
                                .setErrorMessage(error.message())
                                .setEntity(each(
                                        entry.entity(),
                                        part -> new AlterClientQuotasResponseData.EntityData()
                                                .setEntityType(part.entityType())
                                                .setEntityName(part.entityName())))));
    }
}
