package dev.klamm.dashboard;

import static dev.klamm.dashboard.DashboardClient.eventually;
import static dev.klamm.dashboard.DashboardClient.objects;
import static org.assertj.core.api.Assertions.assertThat;

import dev.klamm.testing.LocalCluster;
import io.vertx.core.json.JsonObject;
import org.junit.jupiter.api.Test;

/** What a broker that is no member shows of the ensemble, while its members stop one by one. */
class EnsembleApiTest {
    @Test
    void eachFailureShowsAndALostMajorityIsNamed() {
        try (var cluster = LocalCluster.start(4)) {
            var api = new DashboardClient(cluster.broker(4).dashboard());
            eventually(() -> assertThat(objects(zooKeeperOf(api), "members"))
                    .extracting(member -> member.getString("state"))
                    .containsExactlyInAnyOrder("leader", "follower", "follower"));
            assertThat(metricsOf(api)).contains("klamm_zookeeper_failures_tolerated 1", "klamm_zookeeper_quorum 1");
            assertThat(api.post("/plans/preview", "{'goal':'drain','brokers':[3]}")
                            .getString("warning"))
                    .contains("klamm zookeeper remove 3");

            cluster.stopBroker(3); // It holds no replica, so nothing else would show that it is gone.
            eventually(() -> assertThat(healthOf(api).getString("summary"))
                    .startsWith("2 of ZooKeeper's 3 members serve, and its quorum cannot take another failure."));
            assertThat(metricsOf(api))
                    .contains("klamm_zookeeper_failures_tolerated 0", "klamm_zookeeper_member_serving{member=\"3\"} 0");

            cluster.broker(2).closeWithoutHandover();
            eventually(() -> assertThat(healthOf(api).getString("summary"))
                    .startsWith("ZooKeeper has lost its majority")
                    .endsWith("Bring back the members of brokers 2 and 3."));
            assertThat(healthOf(api).getString("level")).isEqualTo("critical");
            assertThat(metricsOf(api)).contains("klamm_zookeeper_quorum 0");
        }
    }

    private static JsonObject zooKeeperOf(DashboardClient api) {
        return api.get("/cluster").getJsonObject("zooKeeper");
    }

    private static JsonObject healthOf(DashboardClient api) {
        return api.get("/cluster").getJsonObject("health");
    }

    private static String metricsOf(DashboardClient api) {
        return api.raw("GET", "/metrics", null).body();
    }
}
