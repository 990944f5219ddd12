package dev.klamm.cli.tool;

import static dev.klamm.testing.AclCluster.done;
import static org.apache.kafka.clients.admin.ScramMechanism.SCRAM_SHA_512;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.klamm.config.StartupException;
import dev.klamm.testing.Clients;
import dev.klamm.testing.LocalCluster;
import io.vertx.core.json.JsonObject;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.UserScramCredentialDeletion;
import org.apache.kafka.common.errors.PolicyViolationException;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The SCRAM user that brokers log in to each other as is protected on every path that could change it. */
class BrokerUserTest {
    private static final String JAAS = "listener.name.plaintext.scram-sha-512.sasl.jaas.config";

    @TempDir
    Path files;

    private LocalCluster cluster;
    private CommandRunner shell;
    private String asOne;

    @AfterEach
    void stop() {
        cluster.close();
    }

    @Test
    void noPathChangesTheUserOfAnyBrokerEvenOfOneThatIsDown() throws IOException, InterruptedException {
        start(Map.of("dashboard.allow.anonymous", "true"), "one", "two");
        cluster.stopBroker(2);

        for (String path : List.of(asOne, directly())) {
            assertThat(shell.withInput("other").fails(1, "users set one" + path))
                    .contains("login of broker 1");
            assertThat(shell.withInput("other").fails(1, "users set two" + path))
                    .contains("login of broker 2");
            assertThat(shell.fails(1, "users delete one" + path)).contains("another user first");
            assertThat(shell.fails(1, "users delete two" + path)).contains("another user first");
        }
        try (Admin admin = new Clients(cluster.broker(1).bootstrapServers(), login("one")).admin()) {
            var deletion = new UserScramCredentialDeletion("two", SCRAM_SHA_512);
            assertThatThrownBy(() -> done(
                            admin.alterUserScramCredentials(List.of(deletion)).all()))
                    .isInstanceOf(PolicyViolationException.class);
        }
        assertThat(http("POST", "/api/v1/users", "{\"name\":\"two\",\"password\":\"other\"}"))
                .startsWith("400")
                .contains("login of broker 2");
        assertThat(http("DELETE", "/api/v1/user?name=one&confirm=one", ""))
                .startsWith("400")
                .contains("login of broker 1");
        assertThat(shell.rows("users list" + asOne))
                .map(row -> row.getString("user") + " " + row.getString("mechanism"))
                .containsExactly("one SCRAM-SHA-512", "two SCRAM-SHA-512");

        // Tools that declare all users set the same passwords on each run.
        shell.ok("users set one" + asOne);
        shell.ok("users set one" + directly());
        // The guard goes by the stored password, not by an edited config file.
        cluster.plan().settings(1).put(JAAS, jaas("one", "edited"));
        shell.withInput("edited").fails(1, "users set one" + directly());

        // Broker 2 is gone for good.
        assertThat(shell.fails(2, "users delete two --force" + asOne)).contains("--broker-config");
        shell.ok("users delete two --force" + directly());
        shell.ok("users set two" + asOne);
    }

    @Test
    void aLoneBrokerTakesTheNewPasswordOfItsSettings() throws IOException {
        start(Map.of(), "one");
        cluster.stopBroker(1);
        String alone = " --broker-config " + brokerFile();
        shell.withInput("other").fails(1, "users set one" + alone);
        shell.withInput("other").ok("users set one --force" + alone);

        cluster.startBroker(1);

        assertThat(shell.ok("users list" + asOne)).contains("one");
    }

    @Test
    void aBrokerDoesNotReplaceThePasswordOfAClientsUser() throws IOException {
        start(Map.of(), "one");
        shell.ok("users set client" + asOne);
        cluster.stopBroker(1);

        cluster.plan().settings(1).put(JAAS, jaas("client", "other"));
        assertThatThrownBy(() -> cluster.startBroker(1))
                .isInstanceOf(StartupException.class)
                .hasMessageContaining("no broker has logged in as before");

        cluster.plan().settings(1).put(JAAS, jaas("client", "s3cret"));
        cluster.startBroker(1);
    }

    @Test
    @Tag("faults")
    void aChangedPasswordIsReportedAndCanBePutBack() throws IOException {
        start(Map.of("zookeeper.session.timeout.ms", "4000"), "one", "one", "one");
        shell.withInput("other").ok("users set one --force" + directly());
        awaitHealth("503 This broker's own login is refused");

        cluster.stopBroker(2);
        cluster.plan().settings(2).put(JAAS, jaas("one", "mistyped"));
        assertThatThrownBy(() -> cluster.startBroker(2))
                .isInstanceOf(StartupException.class)
                .hasMessageContainingAll("which brokers 1, 3 may be using", "klamm users set one --force");

        shell.ok("users set one --force" + directly());
        cluster.plan().settings(2).put(JAAS, jaas("one", "s3cret"));
        cluster.startBroker(2);
        awaitHealth("200");
        await().atMost(Clients.TIMEOUT).until(cluster.broker(2)::isReady);

        // The other remedy: restart all with a new password. The last to stop has no quorum, so its znode stays.
        shell.withInput("other").ok("users set one --force" + directly());
        cluster.plan().ids().forEach(id -> cluster.broker(id).closeWithoutHandover());
        cluster.plan().ids().forEach(cluster::stopBroker);
        cluster.plan().ids().forEach(id -> cluster.plan().settings(id).put(JAAS, jaas("one", "newer")));
        cluster.startAll();
        await().atMost(Clients.TIMEOUT)
                .until(() -> cluster.plan().ids().stream()
                        .allMatch(id -> cluster.broker(id).isReady()));
        assertThat(shell.fails(5, "users list" + asOne)).contains("password is wrong");
    }

    @Test
    void aclsThatLockTheBrokersOutAreNamedInHealth() throws IOException {
        start(
                Map.of(
                        "authorizer.class.name", "kafka.security.authorizer.AclAuthorizer",
                        "allow.everyone.if.no.acl.found", "true"),
                "one");

        // With the first ACL on the cluster, allow.everyone.if.no.acl.found no longer applies to it.
        shell.ok("acls allow one Alter --cluster" + asOne);
        awaitHealth("503 The ACLs deny this broker ClusterAction");

        shell.ok("acls allow one ClusterAction --cluster" + asOne);
        awaitHealth("200");
    }

    /** Broker n logs in as the nth user. */
    private void start(Map<String, String> settings, String... users) throws IOException {
        cluster = LocalCluster.planned(users.length, settings);
        for (int id : cluster.plan().ids()) {
            Map<String, String> own = cluster.plan().settings(id);
            own.put("listener.security.protocol.map", "PLAINTEXT:SASL_PLAINTEXT");
            own.put("sasl.enabled.mechanisms", "SCRAM-SHA-512");
            own.put(JAAS, jaas(users[id - 1], "s3cret"));
        }
        cluster.startAll();
        shell = new CommandRunner(cluster.broker(1).bootstrapServers()).withInput("s3cret");
        String properties =
                login("one").entrySet().stream().map(String::valueOf).collect(Collectors.joining("\n"));
        asOne = " --command-config " + Files.writeString(files.resolve("one.properties"), properties);
    }

    private String directly() throws IOException {
        return " --broker-config " + brokerFile() + " --zookeeper "
                + cluster.broker(1).zooKeeperConnect();
    }

    private Path brokerFile() throws IOException {
        var settings = new JsonObject(Map.<String, Object>copyOf(cluster.plan().settings(1)));
        return Files.writeString(files.resolve("broker.json"), settings.encode());
    }

    private void awaitHealth(String start) {
        await().atMost(Clients.TIMEOUT)
                .untilAsserted(
                        () -> assertThat(http("GET", "/health/ready", "")).startsWith(start));
    }

    private String http(String method, String path, String body) throws IOException, InterruptedException {
        var request = HttpRequest.newBuilder(URI.create(cluster.broker(1).dashboard() + path))
                .header("Content-Type", "application/json")
                .method(method, BodyPublishers.ofString(body));
        var response = HttpClient.newHttpClient().send(request.build(), BodyHandlers.ofString());
        return response.statusCode() + " " + response.body();
    }

    private static Map<String, String> login(String user) {
        return Map.of(
                "security.protocol", "SASL_PLAINTEXT",
                "sasl.mechanism", "SCRAM-SHA-512",
                "sasl.jaas.config", jaas(user, "s3cret"));
    }

    private static String jaas(String user, String password) {
        return "org.apache.kafka.common.security.scram.ScramLoginModule required username=" + user + " password="
                + password + ";";
    }
}
