package dev.klamm.security;

import static dev.klamm.protocol.Apis.SASL_AUTHENTICATE;
import static dev.klamm.protocol.Apis.SASL_HANDSHAKE;
import static org.apache.kafka.common.security.scram.internals.ScramMechanism.SCRAM_SHA_256;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.klamm.api.data.DataRequests;
import dev.klamm.protocol.Apis;
import dev.klamm.security.sasl.ScramCredentials;
import dev.klamm.testing.Clients;
import dev.klamm.testing.LocalCluster;
import dev.klamm.testing.WireClient;
import dev.klamm.testing.ZooKeeperProbe;
import dev.klamm.zookeeper.znode.ConfigZnode;
import dev.klamm.zookeeper.znode.Write;
import dev.klamm.zookeeper.znode.ZnodePaths;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import javax.security.auth.callback.Callback;
import javax.security.auth.callback.NameCallback;
import javax.security.auth.callback.PasswordCallback;
import javax.security.sasl.SaslClient;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.ScramCredentialInfo;
import org.apache.kafka.clients.admin.ScramMechanism;
import org.apache.kafka.clients.admin.UserScramCredentialDeletion;
import org.apache.kafka.clients.admin.UserScramCredentialUpsertion;
import org.apache.kafka.common.message.MetadataRequestData;
import org.apache.kafka.common.message.SaslAuthenticateRequestData;
import org.apache.kafka.common.message.SaslAuthenticateResponseData;
import org.apache.kafka.common.message.SaslHandshakeRequestData;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.security.scram.internals.ScramSaslClient;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/**
 * Users are changed through the controller or in ZooKeeper, and their connections and sessions are on the other broker.
 */
class DeletedUserTest {
    private static final Duration TIMEOUT = Duration.ofSeconds(15);
    private static final HttpClient HTTP = HttpClient.newHttpClient();

    private static LocalCluster cluster;
    private static Admin admin;
    private static int other;
    private static ZooKeeperProbe zooKeeper;

    @BeforeAll
    static void start() throws Exception {
        cluster = SecurityFixture.planned(
                2, Map.of("sasl.enabled.mechanisms", "SCRAM-SHA-256"), "IN:PLAINTEXT", "OUT:SASL_PLAINTEXT");
        cluster.startAll();
        Clients clients = SecurityFixture.clients(cluster, "IN");
        admin = clients.admin();
        other = 3 - admin.describeCluster().controller().get().id();
        clients.createTopic(new NewTopic("quiet", Map.of(0, List.of(other))));
        zooKeeper = ZooKeeperProbe.of(cluster.broker(1));
    }

    @AfterAll
    static void stop() {
        zooKeeper.close();
        admin.close();
        cluster.close();
    }

    @Test
    void aDeletionClosesIdleConnectionsAndWaitingFetchesOfThatUserAlone() throws Exception {
        setPassword("alice", "first");
        setPassword("bob", "first");
        try (WireClient idle = logIn("alice", "first");
                WireClient fetching = logIn("alice", "first");
                WireClient bob = logIn("bob", "first")) {
            fetching.write(
                    Apis.FETCH,
                    DataRequests.FETCH_BY_NAME,
                    DataRequests.fetch("quiet", 0).setMinBytes(1).setMaxWaitMs(60_000));

            delete("alice");

            assertClosed(idle);
            assertClosed(fetching);
            assertServed(bob);
        }
    }

    @Test
    void aLoginThatBeganBeforeTheDeletionFails() throws Exception {
        setPassword("carol", "first");
        try (WireClient witness = logIn("carol", "first");
                WireClient late = connect()) {
            byte[] proof = beginLogin(late, "carol", "first");

            delete("carol");
            assertClosed(witness);

            assertThat(authenticate(late, proof).errorCode()).isEqualTo(Errors.SASL_AUTHENTICATION_FAILED.code());
        }
    }

    @Test
    void aUserThatIsRecreatedInTheSameTransactionLosesItsConnections() throws Exception {
        setPassword("dave", "first");
        try (WireClient old = logIn("dave", "first")) {
            zooKeeper.write(store("dave", Map.of()), store("dave", credential("second")));

            assertClosed(old);
            try (WireClient fresh = logIn("dave", "second")) {
                assertServed(fresh);
            }
        }
    }

    @Test
    void deletingTheZnodeWithoutANotificationDeletesTheUser() throws Exception {
        setPassword("erin", "first");
        try (WireClient client = logIn("erin", "first")) {
            zooKeeper.write(Write.delete(ZnodePaths.config("users", "erin"), Write.ANY_VERSION));

            assertClosed(client);
        }
    }

    @Test
    void aNewPasswordEndsDashboardSessionsButNoConnection() throws Exception {
        setPassword("frank", "first");
        try (WireClient client = logIn("frank", "first")) {
            String cookie = openSession("frank", "first");

            setPassword("frank", "second");
            setPassword("frank", "third");
            logIn("frank", "third").close();

            assertThat(statusWith(cookie)).isEqualTo(401);
            assertServed(client);
        }
    }

    @Test
    void aDeletionEndsDashboardSessionsForGood() throws Exception {
        Map<String, String> stored = credential("first");
        setPassword("grace", "other");
        logIn("grace", "other").close();
        zooKeeper.write(store("grace", stored));
        logIn("grace", "first").close();
        String cookie = openSession("grace", "first");

        zooKeeper.write(store("grace", Map.of()));
        eventually().until(() -> statusWith(cookie) == 401);
        zooKeeper.write(store("grace", stored));
        logIn("grace", "first").close();

        assertThat(statusWith(cookie)).isEqualTo(401);
    }

    private static void setPassword(String user, String password) throws Exception {
        var info = new ScramCredentialInfo(ScramMechanism.SCRAM_SHA_256, 4096);
        admin.alterUserScramCredentials(List.of(new UserScramCredentialUpsertion(user, info, password)))
                .all()
                .get();
    }

    private static void delete(String user) throws Exception {
        admin.alterUserScramCredentials(List.of(new UserScramCredentialDeletion(user, ScramMechanism.SCRAM_SHA_256)))
                .all()
                .get();
    }

    private static Map<String, String> credential(String password) {
        return Map.of("SCRAM-SHA-256", ScramCredentials.textOf(ScramCredentials.of(SCRAM_SHA_256, password, 4096)));
    }

    private static Write store(String user, Map<String, String> values) {
        return Write.set(ZnodePaths.config("users", user), new ConfigZnode(values).toBytes(), Write.ANY_VERSION);
    }

    private static WireClient connect() {
        return new WireClient(Integer.parseInt(
                cluster.plan().settings(other).get("listeners").replaceFirst(".*OUT://127.0.0.1:", "")));
    }

    /** Tries until the broker knows the password. */
    private static WireClient logIn(String user, String password) {
        return eventually()
                .until(
                        () -> {
                            WireClient client = connect();
                            if (authenticate(client, beginLogin(client, user, password))
                                            .errorCode()
                                    == 0) {
                                return client;
                            }
                            client.close();
                            return null;
                        },
                        client -> client != null);
    }

    /** Returns the client's last message. */
    private static byte[] beginLogin(WireClient client, String user, String password) throws Exception {
        SaslClient scram = new ScramSaslClient(SCRAM_SHA_256, callbacks -> {
            for (Callback callback : callbacks) {
                if (callback instanceof NameCallback name) {
                    name.setName(user);
                } else if (callback instanceof PasswordCallback secret) {
                    secret.setPassword(password.toCharArray());
                }
            }
        });
        client.send(SASL_HANDSHAKE, new SaslHandshakeRequestData().setMechanism("SCRAM-SHA-256"));
        return scram.evaluateChallenge(
                authenticate(client, scram.evaluateChallenge(new byte[0])).authBytes());
    }

    private static SaslAuthenticateResponseData authenticate(WireClient client, byte[] token) {
        return client.send(SASL_AUTHENTICATE, new SaslAuthenticateRequestData().setAuthBytes(token));
    }

    private static String openSession(String user, String password) throws Exception {
        HttpRequest login = HttpRequest.newBuilder(api("/session"))
                .header("Content-Type", "application/json")
                .POST(HttpRequest.BodyPublishers.ofString(
                        "{\"username\":\"%s\",\"password\":\"%s\"}".formatted(user, password)))
                .build();
        String cookie = HTTP.send(login, HttpResponse.BodyHandlers.discarding())
                .headers()
                .firstValue("Set-Cookie")
                .orElseThrow()
                .split(";", -1)[0];
        assertThat(statusWith(cookie)).isEqualTo(200);
        return cookie;
    }

    private static int statusWith(String cookie) throws Exception {
        HttpRequest request =
                HttpRequest.newBuilder(api("/topics")).header("Cookie", cookie).build();
        return HTTP.send(request, HttpResponse.BodyHandlers.discarding()).statusCode();
    }

    private static URI api(String path) {
        return cluster.broker(other).dashboard().resolve("/api/v1" + path);
    }

    private static void assertClosed(WireClient client) {
        assertThat(CompletableFuture.supplyAsync(client::isClosedByBroker))
                .succeedsWithin(TIMEOUT)
                .isEqualTo(true);
    }

    private static void assertServed(WireClient client) {
        assertThat(client.send(Apis.METADATA, new MetadataRequestData()).brokers())
                .isNotEmpty();
    }

    private static ConditionFactory eventually() {
        return await().pollInterval(Duration.ofMillis(10)).atMost(TIMEOUT);
    }
}
