package dev.klamm.broker;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.klamm.testing.Clients;
import dev.klamm.testing.LocalCluster;
import dev.klamm.testing.Ports;
import dev.klamm.zookeeper.server.EmbeddedZooKeeper;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArraySet;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A start loses its connection to ZooKeeper once in each of its steps. */
class InterruptedStartTest {
    private static final String LOGIN =
            "org.apache.kafka.common.security.scram.ScramLoginModule required username=\"broker\" password=\"secret\";";

    private final Set<String> cutAt = new CopyOnWriteArraySet<>(List.of(
            "/cluster/id",
            "/config/brokers/<default>",
            "/config/users/broker",
            "/kafka-acl/Topic",
            "/kafka-acl-extended-changes",
            "/brokers/ids/1"));

    @Test
    void theBrokerServesAllTheSame(@TempDir Path directory) throws IOException {
        Map<String, String> settings = Map.of(
                "inter.broker.listener.name", "SASL_PLAINTEXT",
                "sasl.enabled.mechanisms", "SCRAM-SHA-256",
                "sasl.mechanism.inter.broker.protocol", "SCRAM-SHA-256",
                "sasl.jaas.config", LOGIN,
                "authorizer.class.name", "kafka.security.authorizer.AclAuthorizer",
                "super.users", "User:broker");
        String address = "127.0.0.1:" + Ports.free();
        try (var zooKeeper = EmbeddedZooKeeper.startStandalone(directory, 0);
                var proxy = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
                var cluster = LocalCluster.planned(1, settings)) {
            new Thread(() -> accept(proxy, zooKeeper.address().getPort())).start();
            Map<String, String> own = cluster.plan().settings(1);
            own.keySet().removeIf(key -> key.startsWith("zookeeper.embedded."));
            own.put("zookeeper.connect", "127.0.0.1:" + proxy.getLocalPort());
            own.put("listeners", "SASL_PLAINTEXT://" + address);

            cluster.startBroker(1);

            assertThat(cutAt).as("the paths that no request named").isEmpty();
            var clients = new Clients(
                    address,
                    Map.of(
                            "security.protocol",
                            "SASL_PLAINTEXT",
                            "sasl.mechanism",
                            "SCRAM-SHA-256",
                            "sasl.jaas.config",
                            LOGIN));
            clients.createTopic("t", 1, 1);
            clients.write("t", 0, List.of("one"));
        }
    }

    private void accept(ServerSocket proxy, int port) {
        try {
            while (true) {
                Socket broker = proxy.accept();
                Socket server = new Socket(InetAddress.getLoopbackAddress(), port);
                broker.setTcpNoDelay(true);
                server.setTcpNoDelay(true);
                new Thread(() -> relay(broker, server)).start();
                new Thread(() -> relay(server, broker)).start();
            }
        } catch (IOException closed) {
            // The test has ended.
        }
    }

    private void relay(Socket from, Socket to) {
        byte[] buffer = new byte[64 << 10];
        try (from;
                to) {
            for (int read; (read = from.getInputStream().read(buffer)) > 0; ) {
                if (cutAt.removeIf(new String(buffer, 0, read, ISO_8859_1)::contains)) {
                    return;
                }
                to.getOutputStream().write(buffer, 0, read);
            }
        } catch (IOException closed) {
            // The other direction has closed both sockets.
        }
    }
}
