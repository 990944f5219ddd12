package dev.klamm.cli.tool;

import static org.assertj.core.api.Assertions.assertThat;

import dev.klamm.testing.LocalCluster;
import io.vertx.core.json.JsonObject;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class UsersCommandTest {
    @Test
    void theFirstUserIsCreatedBeforeAnyBrokerRunsAndManagesTheOthers(@TempDir Path files) throws IOException {
        try (var cluster = LocalCluster.planned(1, Map.of("sasl.enabled.mechanisms", "SCRAM-SHA-256"))) {
            Map<String, String> settings = cluster.plan().settings(1);
            settings.put("listener.security.protocol.map", "PLAINTEXT:SASL_PLAINTEXT");
            settings.put("listener.name.plaintext.scram-sha-256.sasl.jaas.config", jaas("broker"));
            Path broker = Files.writeString(
                    files.resolve("broker.json"), new JsonObject(Map.<String, Object>copyOf(settings)).encode());
            Path login = Files.writeString(
                    files.resolve("alice.properties"),
                    "security.protocol=SASL_PLAINTEXT\nsasl.mechanism=SCRAM-SHA-256\nsasl.jaas.config="
                            + jaas("alice"));
            CommandRunner shell = new CommandRunner(cluster.bootstrapServers()).withInput("s3cret\n");
            String asAlice = " --command-config " + login;

            shell.ok("users set alice --broker-config " + broker);
            cluster.startAll();
            shell.ok("users set bob --mechanism SCRAM-SHA-512" + asAlice);
            assertThat(shell.rows("users list" + asAlice))
                    .map(row -> row.getString("user") + " " + row.getString("mechanism"))
                    .containsExactly(
                            "alice SCRAM-SHA-256", "alice SCRAM-SHA-512", "bob SCRAM-SHA-512", "broker SCRAM-SHA-256");

            String zooKeeper = " --zookeeper " + cluster.broker(1).zooKeeperConnect();
            assertThat(shell.run("users set mallory" + zooKeeper).err())
                    .contains("only those that have its secret", "--broker-config");
            shell.ok("users delete bob --broker-config " + broker + zooKeeper);
            shell.ok("users set dave --broker-config " + broker);
            assertThat(shell.ok("users list" + asAlice)).contains("dave").doesNotContain("mallory");
            assertThat(shell.run("users delete bob" + asAlice).err()).contains("no such password");
            assertThat(shell.withInput("").run("users set carol" + asAlice).err())
                    .contains("is empty");
        }
    }

    private static String jaas(String user) {
        return "org.apache.kafka.common.security.scram.ScramLoginModule required username=" + user
                + " password=s3cret;";
    }
}
