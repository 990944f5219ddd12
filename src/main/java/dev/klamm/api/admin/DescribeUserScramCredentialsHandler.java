package dev.klamm.api.admin;

import static dev.klamm.api.access.ItemLists.mapEach;
import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static org.apache.kafka.common.acl.AclOperation.DESCRIBE;

import dev.klamm.admin.UserAdmin;
import dev.klamm.api.access.AccessContext;
import dev.klamm.api.access.ApiHandler;
import dev.klamm.network.RequestContext;
import io.vertx.core.Future;
import java.util.LinkedHashMap;
import java.util.Map;
import org.apache.kafka.common.message.DescribeUserScramCredentialsRequestData;
import org.apache.kafka.common.message.DescribeUserScramCredentialsRequestData.UserName;
import org.apache.kafka.common.message.DescribeUserScramCredentialsResponseData;
import org.apache.kafka.common.message.DescribeUserScramCredentialsResponseData.CredentialInfo;
import org.apache.kafka.common.message.DescribeUserScramCredentialsResponseData.DescribeUserScramCredentialsResult;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.security.scram.internals.ScramMechanism;

/** Lists the mechanisms for which users have a password. A request that names no user asks for all. */
record DescribeUserScramCredentialsHandler(UserAdmin admin)
        implements ApiHandler<DescribeUserScramCredentialsRequestData, DescribeUserScramCredentialsResponseData> {
    @Override
    public Future<DescribeUserScramCredentialsResponseData> authorize(
            DescribeUserScramCredentialsRequestData request,
            AccessContext<DescribeUserScramCredentialsRequestData, DescribeUserScramCredentialsResponseData> access) {
        return access.proceedUnless(access.checkCluster(DESCRIBE), request, error -> refuseAll(request, error));
    }

    private static DescribeUserScramCredentialsResponseData refuseAll(
            DescribeUserScramCredentialsRequestData request, Errors error) {
        var response = new DescribeUserScramCredentialsResponseData()
                .setErrorCode(error.code())
                .setErrorMessage(error.message());
        return request.users() == null
                ? response
                : response.setResults(mapEach(
                        request.users(),
                        user -> new DescribeUserScramCredentialsResult()
                                .setUser(user.name())
                                .setErrorCode(error.code())
                                .setErrorMessage(error.message())));
    }

    @Override
    public Future<DescribeUserScramCredentialsResponseData> handle(
            DescribeUserScramCredentialsRequestData request, RequestContext context) {
        var response = new DescribeUserScramCredentialsResponseData();
        return admin.list()
                .map(users -> {
                    boolean all = request.users() == null || request.users().isEmpty();
                    (all ? users.keySet().stream() : request.users().stream().map(UserName::name))
                            .collect(groupingBy(name -> name, LinkedHashMap::new, counting()))
                            .forEach((name, times) ->
                                    response.results().add(result(name, times, users.getOrDefault(name, Map.of()))));
                    return response;
                })
                .otherwise(failure -> {
                    ItemError refusal = ItemError.of(failure);
                    return response.setErrorCode(refusal.code()).setErrorMessage(refusal.message());
                });
    }

    private static DescribeUserScramCredentialsResult result(
            String user, long timesAsked, Map<ScramMechanism, Integer> iterations) {
        var result = new DescribeUserScramCredentialsResult().setUser(user).setErrorMessage(null);
        if (timesAsked > 1) {
            return result.setErrorCode(Errors.DUPLICATE_RESOURCE.code())
                    .setErrorMessage("The request names the user more than once.");
        }
        if (iterations.isEmpty()) {
            return result.setErrorCode(Errors.RESOURCE_NOT_FOUND.code())
                    .setErrorMessage("The user has no SCRAM password.");
        }
        iterations.forEach((kind, count) -> result.credentialInfos()
                .add(new CredentialInfo().setMechanism(kind.type()).setIterations(count)));
        return result;
    }
}
