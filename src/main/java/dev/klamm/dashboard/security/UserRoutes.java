package dev.klamm.dashboard.security;

import static io.vertx.core.Future.succeededFuture;

import dev.klamm.dashboard.client.ClusterClient;
import dev.klamm.dashboard.client.KafkaErrors;
import dev.klamm.http.HttpCall;
import dev.klamm.http.HttpError;
import dev.klamm.http.Listing;
import dev.klamm.http.Page;
import dev.klamm.http.Route;
import dev.klamm.http.RouteAccess;
import dev.klamm.loop.WorkerPool;
import dev.klamm.protocol.Apis;
import dev.klamm.security.acl.AclLint;
import dev.klamm.security.acl.AclProblem;
import io.vertx.core.Future;
import java.security.GeneralSecurityException;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.kafka.common.message.AlterUserScramCredentialsRequestData;
import org.apache.kafka.common.message.AlterUserScramCredentialsRequestData.ScramCredentialDeletion;
import org.apache.kafka.common.message.AlterUserScramCredentialsRequestData.ScramCredentialUpsertion;
import org.apache.kafka.common.message.DescribeUserScramCredentialsRequestData;
import org.apache.kafka.common.message.DescribeUserScramCredentialsResponseData.DescribeUserScramCredentialsResult;
import org.apache.kafka.common.security.scram.internals.ScramFormatter;
import org.apache.kafka.common.security.scram.internals.ScramMechanism;
import org.jspecify.annotations.Nullable;

/** The SCRAM users. A password is hashed here, so it reaches no other broker. */
public record UserRoutes(ClusterClient client, WorkerPool workers) {
    private static final int VERSION = 0;
    private static final int ITERATIONS = 8192;
    private static final Listing<User> USERS = new Listing<>(User::name).by("name", User::name);

    private record User(
            String name, List<String> mechanisms, @Nullable String flaw) {}

    private record NewPassword(String name, String password) {}

    public List<Route> routes() {
        return List.of(
                Route.get("/users", RouteAccess.DESCRIBE_CLUSTER, this::list),
                Route.action("/users", RouteAccess.ALTER_CLUSTER, this::setPassword),
                Route.delete("/user", RouteAccess.ALTER_CLUSTER, this::delete));
    }

    private Future<Page<User>> list(HttpCall call) {
        var pager = USERS.pager(call);
        return all().compose(workers.then(users -> pager.apply(users.stream())));
    }

    /** Sets it for every SCRAM mechanism, so that no earlier password stays valid under one of them. */
    private Future<?> setPassword(HttpCall call) {
        NewPassword body = call.body(NewPassword.class);
        if (body.password().isEmpty()) {
            throw HttpError.badRequest("The password is empty.", "Give one.");
        }
        AclLint.ofScramUser(body.name()).ifPresent(HttpError::refuse);
        call.addAuditSubject("User:" + body.name());
        return alterEachMechanism(
                List.of(ScramMechanism.values()),
                mechanism -> workers.run(() ->
                        new AlterUserScramCredentialsRequestData().setUpsertions(List.of(salted(body, mechanism)))));
    }

    private Future<?> delete(HttpCall call) {
        String name = call.text("name");
        HttpCall.requireConfirmation(call.find("confirm"), name);
        return all().compose(users -> {
            User user = users.stream()
                    .filter(each -> each.name().equals(name))
                    .findAny()
                    .orElseThrow(() -> HttpError.notFound("There is no user \"" + name + "\".", "Check the name."));
            return alterEachMechanism(
                    user.mechanisms().stream()
                            .map(ScramMechanism::forMechanismName)
                            .toList(),
                    mechanism -> succeededFuture(new AlterUserScramCredentialsRequestData()
                            .setDeletions(List.of(
                                    new ScramCredentialDeletion().setName(name).setMechanism(mechanism.type())))));
        });
    }

    /** Sends one request per mechanism, in sequence, since a request may change a user only once. */
    private Future<?> alterEachMechanism(
            List<ScramMechanism> mechanisms,
            Function<ScramMechanism, Future<AlterUserScramCredentialsRequestData>> change) {
        Future<?> previous = succeededFuture();
        for (ScramMechanism mechanism : mechanisms) {
            previous = previous.compose(done -> change.apply(mechanism))
                    .compose(request ->
                            client.sendChange(client.self(), Apis.ALTER_USER_SCRAM_CREDENTIALS, VERSION, request))
                    .map(response -> {
                        response.results()
                                .forEach(result -> KafkaErrors.check(result.errorCode(), result.errorMessage()));
                        return response;
                    });
        }
        return previous;
    }

    private Future<List<User>> all() {
        var request = new DescribeUserScramCredentialsRequestData().setUsers(null);
        return client.sendRead(client.self(), Apis.DESCRIBE_USER_SCRAM_CREDENTIALS, VERSION, request)
                .map(response -> {
                    KafkaErrors.check(response.errorCode(), response.errorMessage());
                    return response.results().stream().map(UserRoutes::describe).toList();
                });
    }

    private static User describe(DescribeUserScramCredentialsResult user) {
        List<String> mechanisms = Stream.of(ScramMechanism.values())
                .filter(each -> user.credentialInfos().stream().anyMatch(info -> info.mechanism() == each.type()))
                .map(ScramMechanism::mechanismName)
                .toList();
        String flaw = AclLint.ofScramUser(user.user()).map(AclProblem::text).orElse(null);
        return new User(user.user(), mechanisms, flaw);
    }

    private static ScramCredentialUpsertion salted(NewPassword body, ScramMechanism mechanism)
            throws GeneralSecurityException {
        var formatter = new ScramFormatter(mechanism);
        byte[] salt = formatter.secureRandomBytes();
        return new ScramCredentialUpsertion()
                .setName(body.name())
                .setMechanism(mechanism.type())
                .setIterations(ITERATIONS)
                .setSalt(salt)
                .setSaltedPassword(formatter.saltedPassword(body.password(), salt, ITERATIONS));
    }
}
