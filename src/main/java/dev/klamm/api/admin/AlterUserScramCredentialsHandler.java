package dev.klamm.api.admin;

import static dev.klamm.api.access.ItemLists.mapEach;
import static org.apache.kafka.common.acl.AclOperation.ALTER;

import dev.klamm.admin.BrokerUserGuard;
import dev.klamm.admin.UserAdmin;
import dev.klamm.api.access.AccessContext;
import dev.klamm.api.access.AuditedHandler;
import dev.klamm.network.RequestContext;
import dev.klamm.security.acl.AclLint;
import dev.klamm.security.sasl.ScramCredentials;
import io.vertx.core.Future;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.kafka.common.errors.DuplicateResourceException;
import org.apache.kafka.common.errors.UnacceptableCredentialException;
import org.apache.kafka.common.errors.UnsupportedSaslMechanismException;
import org.apache.kafka.common.message.AlterUserScramCredentialsRequestData;
import org.apache.kafka.common.message.AlterUserScramCredentialsRequestData.ScramCredentialDeletion;
import org.apache.kafka.common.message.AlterUserScramCredentialsRequestData.ScramCredentialUpsertion;
import org.apache.kafka.common.message.AlterUserScramCredentialsResponseData;
import org.apache.kafka.common.message.AlterUserScramCredentialsResponseData.AlterUserScramCredentialsResult;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.security.scram.ScramCredential;
import org.apache.kafka.common.security.scram.internals.ScramMechanism;

/** Sets and deletes SCRAM passwords. One user's changes are made together or not at all. */
record AlterUserScramCredentialsHandler(UserAdmin admin, BrokerUserGuard guard)
        implements AuditedHandler<AlterUserScramCredentialsRequestData, AlterUserScramCredentialsResponseData> {
    /** An upsertion or, if that is empty, a deletion. */
    private record Change(byte mechanism, Optional<ScramCredentialUpsertion> upsertion) {}

    @Override
    public Future<AlterUserScramCredentialsResponseData> authorize(
            AlterUserScramCredentialsRequestData request,
            AccessContext<AlterUserScramCredentialsRequestData, AlterUserScramCredentialsResponseData> access) {
        return access.proceedUnless(access.checkCluster(ALTER), request, error -> refuseAll(request, error));
    }

    @Override
    public void audit(
            AlterUserScramCredentialsRequestData request,
            AlterUserScramCredentialsResponseData response,
            AccessContext<?, ?> access) {
        response.results().forEach(user -> access.auditChange(user.errorCode(), "User:" + user.user()));
    }

    private static AlterUserScramCredentialsResponseData refuseAll(
            AlterUserScramCredentialsRequestData request, Errors error) {
        return new AlterUserScramCredentialsResponseData()
                .setResults(Stream.concat(
                                request.deletions().stream().map(ScramCredentialDeletion::name),
                                request.upsertions().stream().map(ScramCredentialUpsertion::name))
                        .distinct()
                        .map(user -> resultOf(user, ItemError.of(error)))
                        .toList());
    }

    @Override
    public Future<AlterUserScramCredentialsResponseData> handle(
            AlterUserScramCredentialsRequestData request, RequestContext context) {
        Map<String, List<Change>> byUser = new LinkedHashMap<>();
        request.deletions()
                .forEach(each -> byUser.computeIfAbsent(each.name(), name -> new ArrayList<>())
                        .add(new Change(each.mechanism(), Optional.empty())));
        request.upsertions()
                .forEach(each -> byUser.computeIfAbsent(each.name(), name -> new ArrayList<>())
                        .add(new Change(each.mechanism(), Optional.of(each))));
        var results = mapEach(byUser.entrySet(), user -> alter(user.getKey(), user.getValue()));
        return Future.all(results).map(all -> new AlterUserScramCredentialsResponseData().setResults(all.list()));
    }

    private Future<AlterUserScramCredentialsResult> alter(String user, List<Change> changes) {
        return Future.succeededFuture(changes)
                .map(AlterUserScramCredentialsHandler::credentialsIn)
                .compose(asked -> guard.check(user, asked).compose(harmless -> admin.alter(user, asked)))
                .map(ItemError.NONE)
                .otherwise(ItemError::of)
                .map(error -> resultOf(user, error));
    }

    private static AlterUserScramCredentialsResult resultOf(String user, ItemError error) {
        return new AlterUserScramCredentialsResult()
                .setUser(user)
                .setErrorCode(error.code())
                .setErrorMessage(error.message());
    }

    private static Map<ScramMechanism, Optional<ScramCredential>> credentialsIn(List<Change> changes) {
        Map<ScramMechanism, Optional<ScramCredential>> credentials = new EnumMap<>(ScramMechanism.class);
        for (Change change : changes) {
            ScramMechanism kind = Arrays.stream(ScramMechanism.values())
                    .filter(known -> known.type() == change.mechanism())
                    .findAny()
                    .orElseThrow(() -> new UnsupportedSaslMechanismException("There is no such SCRAM mechanism."));
            if (credentials.containsKey(kind)) {
                throw new DuplicateResourceException("The request changes one password twice.");
            }
            credentials.put(kind, change.upsertion().map(given -> credential(kind, given)));
        }
        return credentials;
    }

    private static ScramCredential credential(ScramMechanism kind, ScramCredentialUpsertion given) {
        AclLint.ofScramLogin(given.name()).ifPresent(problem -> {
            throw new UnacceptableCredentialException(problem.text());
        });
        if (given.salt().length == 0 || given.saltedPassword().length == 0) {
            throw new UnacceptableCredentialException("Neither the salt nor the password may be empty.");
        }
        return ScramCredentials.ofSalted(kind, given.saltedPassword(), given.salt(), given.iterations());
    }
}
