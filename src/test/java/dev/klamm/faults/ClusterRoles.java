package dev.klamm.faults;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.vertx.core.json.JsonObject;
import java.io.IOException;
import java.net.HttpURLConnection;
import java.net.InetAddress;
import java.net.Socket;
import java.net.URI;
import java.util.List;
import org.apache.curator.framework.CuratorFramework;
import org.apache.kafka.common.message.MetadataResponseData.MetadataResponsePartition;
import org.apache.zookeeper.KeeperException;

/** Looks up the controller, the leaders and readiness. An {@link IOException} means that the caller should retry. */
final class ClusterRoles implements AutoCloseable {
    private static final int TIMEOUT_MS = 5000;

    private final FaultClusterLayout layout;
    private final CuratorFramework zooKeeper;

    ClusterRoles(FaultClusterLayout layout) {
        this.layout = layout;
        this.zooKeeper = layout.cluster().connectToZooKeeper();
    }

    int controller() throws Exception {
        try {
            return new JsonObject(new String(zooKeeper.getData().forPath("/controller"), UTF_8)).getInteger("brokerid");
        } catch (KeeperException none) {
            throw new IOException(none);
        }
    }

    boolean isRegistered(int brokerId) throws Exception {
        return zooKeeper.checkExists().forPath("/brokers/ids/" + brokerId) != null;
    }

    /** The partitions of the topic under test, as one broker sees them. */
    List<MetadataResponsePartition> partitionsSeenBy(int brokerId) throws IOException {
        return layout.cluster()
                .brokers()
                .get(brokerId)
                .metadata(FaultFixture.TOPIC)
                .topics()
                .find(FaultFixture.TOPIC)
                .partitions();
    }

    /** The broker whose member leads the embedded ensemble. */
    int zooKeeperLeader() throws IOException {
        for (int id = 0; id < FaultClusterLayout.BROKERS; id++) {
            try (Socket member = new Socket(
                    InetAddress.getLoopbackAddress(), layout.zooKeeperPorts().get(id))) {
                member.setSoTimeout(TIMEOUT_MS);
                member.getOutputStream().write("srvr".getBytes(UTF_8));
                if (new String(member.getInputStream().readAllBytes(), UTF_8).contains("Mode: leader")) {
                    return id;
                }
            }
        }
        throw new IOException("ZooKeeper has no leader.");
    }

    boolean isReady(int brokerId) throws IOException {
        URI health = URI.create("http://127.0.0.1:" + layout.dashboardPorts().get(brokerId) + "/health/ready");
        HttpURLConnection request = (HttpURLConnection) health.toURL().openConnection();
        try {
            request.setReadTimeout(TIMEOUT_MS);
            return request.getResponseCode() == HttpURLConnection.HTTP_OK;
        } finally {
            request.disconnect();
        }
    }

    void writeToZooKeeper(int bytes) throws Exception {
        zooKeeper.create().orSetData().forPath("/filler", new byte[bytes]);
    }

    @Override
    public void close() {
        zooKeeper.close();
    }
}
