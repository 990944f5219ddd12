package dev.klamm.security;

import static dev.klamm.protocol.Apis.SASL_AUTHENTICATE;
import static dev.klamm.protocol.Apis.SASL_HANDSHAKE;
import static dev.klamm.security.SecurityFixture.assertLetIn;
import static dev.klamm.security.SecurityFixture.assertRefused;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.klamm.protocol.Apis;
import dev.klamm.testing.Clients;
import dev.klamm.testing.LocalCluster;
import dev.klamm.testing.WireClient;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.Config;
import org.apache.kafka.clients.admin.ScramCredentialInfo;
import org.apache.kafka.clients.admin.ScramMechanism;
import org.apache.kafka.clients.admin.UserScramCredentialAlteration;
import org.apache.kafka.clients.admin.UserScramCredentialDeletion;
import org.apache.kafka.clients.admin.UserScramCredentialUpsertion;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.errors.ResourceNotFoundException;
import org.apache.kafka.common.errors.SaslAuthenticationException;
import org.apache.kafka.common.errors.UnacceptableCredentialException;
import org.apache.kafka.common.errors.UnsupportedSaslMechanismException;
import org.apache.kafka.common.message.MetadataRequestData;
import org.apache.kafka.common.message.SaslAuthenticateRequestData;
import org.apache.kafka.common.message.SaslAuthenticateResponseData;
import org.apache.kafka.common.message.SaslHandshakeRequestData;
import org.apache.kafka.common.protocol.Errors;
import org.jose4j.jwt.NumericDate;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class SaslTest {
    private static final TokenIssuer PROVIDER = new TokenIssuer();
    private static final String USERS = SecurityFixture.PLAIN + "user_alice=\"s3cret\" user_bob=\"other\";";

    private static LocalCluster cluster;
    private static Admin admin;

    @BeforeAll
    static void start(@TempDir Path files) throws Exception {
        Path jwks = Files.writeString(files.resolve("jwks"), PROVIDER.jwks());
        Path token = Files.writeString(files.resolve("token"), PROVIDER.signed("broker", claims -> {}));
        cluster = SecurityFixture.planned(
                1,
                Map.of(
                        "sasl.enabled.mechanisms",
                        "OAUTHBEARER,PLAIN,SCRAM-SHA-256,SCRAM-SHA-512",
                        "listener.name.all.plain.sasl.jaas.config",
                        USERS,
                        "listener.name.brief.sasl.enabled.mechanisms",
                        "PLAIN",
                        "listener.name.brief.plain.sasl.jaas.config",
                        USERS,
                        "listener.name.brief.plain.connections.max.reauth.ms",
                        "1",
                        "sasl.oauthbearer.jwks.endpoint.url",
                        jwks.toUri().toString(),
                        "sasl.oauthbearer.token.endpoint.url",
                        token.toUri().toString(),
                        "sasl.oauthbearer.expected.issuer",
                        TokenIssuer.ISSUER,
                        "sasl.oauthbearer.expected.audience",
                        TokenIssuer.AUDIENCE),
                "ALL:SASL_PLAINTEXT",
                "BRIEF:SASL_PLAINTEXT");
        cluster.startAll();
        admin = as("PLAIN", "alice", "s3cret").admin();
    }

    @AfterAll
    static void stop() {
        admin.close();
        cluster.close();
    }

    @Test
    void plainLetsInOnlyTheRightPassword() {
        Clients alice = as("PLAIN", "alice", "s3cret");
        alice.write("plain", 0, List.of("a", "b"));

        assertThat(alice.read("plain", 0)).containsExactly("a", "b");
        assertRefused(as("PLAIN", "alice", "other")).isInstanceOf(SaslAuthenticationException.class);
        assertRefused(as("PLAIN", "nobody", "s3cret")).isInstanceOf(SaslAuthenticationException.class);
    }

    @ParameterizedTest
    @EnumSource(names = {"SCRAM_SHA_256", "SCRAM_SHA_512"})
    void aScramUserIsLetInFromItsCreationUntilItsDeletion(ScramMechanism kind) throws Exception {
        String user = "carol/" + kind + " =,*";
        var info = new ScramCredentialInfo(kind, 4096);
        alter(new UserScramCredentialUpsertion(user, info, "s3cret"));

        assertLetIn(as(kind.mechanismName(), user, "s3cret"));
        assertRefused(as(kind.mechanismName(), user, "wrong")).hasMessageContaining("name or the password is wrong");
        assertThat(admin.describeUserScramCredentials().all().get().get(user).credentialInfos())
                .containsExactly(info);

        alter(new UserScramCredentialDeletion(user, kind));
        assertRefused(as(kind.mechanismName(), user, "s3cret")).hasMessageContaining("name or the password is wrong");
        assertThatThrownBy(() -> alter(new UserScramCredentialDeletion(user, kind)))
                .hasCauseInstanceOf(ResourceNotFoundException.class);
        assertThatThrownBy(() -> alter(new UserScramCredentialUpsertion(user, new ScramCredentialInfo(kind, 1), "x")))
                .hasCauseInstanceOf(UnacceptableCredentialException.class);
    }

    @Test
    void aMechanismOfAnotherListenerIsRefused() {
        assertRefused(SecurityFixture.clients(
                        cluster, "BRIEF", SecurityFixture.login("SASL_PLAINTEXT", "SCRAM-SHA-256", "a", "b")))
                .isInstanceOf(UnsupportedSaslMechanismException.class);
    }

    @Test
    void aSignedTokenOpensASessionThatEndsWithIt() {
        try (WireClient client = connect("ALL")) {
            var answer = logIn(client, "OAUTHBEARER", bearer(PROVIDER.signed("dave", claims -> {})));

            assertThat(answer.sessionLifetimeMs()).isBetween(1L, 3_600_000L);
            assertServed(client);
        }
    }

    @Test
    void aTokenIsRefusedForEachOfItsFaults() {
        Map.of(
                        PROVIDER.unsigned("dave"), "known key",
                        new TokenIssuer().signed("dave", claims -> {}), "known key",
                        PROVIDER.signed("dave", claims -> claims.setExpirationTime(NumericDate.fromSeconds(1))),
                                "expired",
                        PROVIDER.signed("dave", claims -> claims.unsetClaim("exp")), "no expiry",
                        PROVIDER.signed("dave", claims -> claims.setIssuer("other")), "another issuer",
                        PROVIDER.signed("dave", claims -> claims.setAudience("other")), "another audience",
                        PROVIDER.signed("dave", claims -> claims.unsetClaim("sub")), "no claim sub")
                .forEach((token, fault) -> {
                    try (WireClient client = connect("ALL")) {
                        assertThat(logIn(client, "OAUTHBEARER", bearer(token)).authBytes())
                                .asString(UTF_8)
                                .contains("invalid_token");
                        assertThat(authenticate(client, "\1").errorMessage())
                                .contains(fault)
                                .doesNotContain(token);
                        assertThat(client.isClosedByBroker()).isTrue();
                    }
                });
    }

    @Test
    void theJavaClientIsLetInOnlyWithAValidToken() {
        String expired = PROVIDER.signed("dave", claims -> claims.setExpirationTime(NumericDate.fromSeconds(1)));

        assertLetIn(SecurityFixture.clients(
                cluster, "ALL", FixedTokenCallbackHandler.settings(PROVIDER.signed("dave", claims -> {}))));
        for (String token : List.of(expired, PROVIDER.unsigned("dave"))) {
            assertRefused(SecurityFixture.clients(cluster, "ALL", FixedTokenCallbackHandler.settings(token)))
                    .isInstanceOf(SaslAuthenticationException.class);
        }
    }

    @Test
    void afterAHandshakeOfVersion0TokensAreBare() {
        try (WireClient right = connect("ALL");
                WireClient wrong = connect("ALL")) {
            sendBare(right, "\0alice\0s3cret");
            sendBare(wrong, "\0alice\0wrong");

            assertThat(right.readRaw().remaining()).isZero();
            assertServed(right);
            assertThat(wrong.isClosedByBroker()).isTrue();
        }
    }

    @Test
    void nothingElseIsServedBeforeTheLoginAndNothingLarge() {
        try (WireClient early = connect("ALL");
                WireClient halfway = connect("ALL");
                WireClient large = connect("ALL");
                WireClient unannounced = connect("ALL")) {
            early.write(Apis.METADATA, 1, new MetadataRequestData());
            halfway.send(SASL_HANDSHAKE, new SaslHandshakeRequestData().setMechanism("PLAIN"));
            halfway.write(Apis.METADATA, 1, new MetadataRequestData());
            large.writeRaw(ByteBuffer.allocate(4).putInt(524_289).array());

            assertThat(authenticate(unannounced, "\0alice\0s3cret").errorCode())
                    .isEqualTo(Errors.ILLEGAL_SASL_STATE.code());
            assertThat(List.of(early, halfway, large, unannounced)).allMatch(WireClient::isClosedByBroker);
        }
    }

    @Test
    void aLoginCanBeRepeatedButOnlyAsTheSameUser() {
        try (WireClient client = connect("ALL")) {
            logIn(client, "PLAIN", "\0alice\0s3cret");
            assertThat(logIn(client, "PLAIN", "\0alice\0s3cret").errorCode()).isZero();
            assertServed(client);

            assertThat(logIn(client, "PLAIN", "\0bob\0other").errorMessage()).contains("cannot change its user");
            assertThat(client.isClosedByBroker()).isTrue();
        }
    }

    @Test
    void aConnectionWhoseLoginHasExpiredIsClosedAtItsNextRequest() {
        try (WireClient client = connect("BRIEF")) {
            assertThat(logIn(client, "PLAIN", "\0alice\0s3cret").sessionLifetimeMs())
                    .isOne();

            assertThatThrownBy(() -> {
                        for (int i = 0; i < 10_000; i++) {
                            client.send(Apis.METADATA, 1, new MetadataRequestData());
                        }
                    })
                    .hasCauseInstanceOf(IOException.class);
        }
    }

    @Test
    void describingTheBrokerShowsNoSecret() throws Exception {
        var broker = new ConfigResource(ConfigResource.Type.BROKER, "1");
        Config config = admin.describeConfigs(List.of(broker)).all().get().get(broker);

        assertThat(config.get("listener.name.all.plain.sasl.jaas.config").isSensitive())
                .isTrue();
        assertThat(config.entries())
                .noneMatch(entry -> String.valueOf(entry.value()).contains("s3cret"));
    }

    private static void alter(UserScramCredentialAlteration change) throws Exception {
        admin.alterUserScramCredentials(List.of(change)).all().get();
    }

    private static Clients as(String mechanism, String user, String password) {
        return SecurityFixture.clients(
                cluster, "ALL", SecurityFixture.login("SASL_PLAINTEXT", mechanism, user, password));
    }

    private static WireClient connect(String listener) {
        return new WireClient(SecurityFixture.port(cluster, listener));
    }

    private static String bearer(String token) {
        return "n,,\1auth=Bearer " + token + "\1\1";
    }

    private static SaslAuthenticateResponseData logIn(WireClient client, String mechanism, String token) {
        assertThat(client.send(SASL_HANDSHAKE, new SaslHandshakeRequestData().setMechanism(mechanism))
                        .errorCode())
                .isZero();
        return authenticate(client, token);
    }

    private static SaslAuthenticateResponseData authenticate(WireClient client, String token) {
        return client.send(SASL_AUTHENTICATE, new SaslAuthenticateRequestData().setAuthBytes(token.getBytes(UTF_8)));
    }

    private static void sendBare(WireClient client, String token) {
        client.send(SASL_HANDSHAKE, 0, new SaslHandshakeRequestData().setMechanism("PLAIN"));
        client.writeRaw(ByteBuffer.allocate(4 + token.length())
                .putInt(token.length())
                .put(token.getBytes(UTF_8))
                .array());
    }

    private static void assertServed(WireClient client) {
        assertThat(client.send(Apis.METADATA, 1, new MetadataRequestData()).brokers())
                .hasSize(1);
    }
}
