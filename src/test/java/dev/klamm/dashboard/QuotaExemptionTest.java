package dev.klamm.dashboard;

import static dev.klamm.dashboard.DashboardClient.eventually;
import static dev.klamm.dashboard.DashboardClient.objects;
import static org.assertj.core.api.Assertions.assertThat;

import dev.klamm.api.data.DataRequests;
import dev.klamm.protocol.Apis;
import dev.klamm.testing.LocalCluster;
import dev.klamm.testing.WireClient;
import io.vertx.core.json.JsonObject;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** Everyone is ANONYMOUS on loopback here, so neither a name nor an address tells brokers from clients. */
class QuotaExemptionTest {
    private static LocalCluster cluster;
    private static DashboardClient api;

    @BeforeAll
    static void start() {
        cluster = LocalCluster.start(2, Map.of());
        api = new DashboardClient(cluster.broker(1).dashboard());
    }

    @AfterAll
    static void stop() {
        cluster.close();
    }

    @Test
    void theDashboardWritesAndSearchesOnEveryBrokerUnderTheSmallestQuotas() {
        String entity = "{'entity':[{'type':'user'}],";
        api.post("/topics", "{'name':'slow','partitions':2,'replicationFactor':1}");
        setQuotas(entity + "'set':{'producer_byte_rate':1,'consumer_byte_rate':1,'request_percentage':0.0000001}}");
        try {
            assertRecordsAreWrittenAndFound("slow");
        } finally {
            setQuotas(entity + "'reset':['producer_byte_rate','consumer_byte_rate','request_percentage']}");
        }
    }

    @Test
    void theClusterAndItsDashboardWorkWhileNoAddressMayConnect() {
        String entity = "{'entity':[{'type':'ip'}],";
        setQuotas(entity + "'set':{'connection_creation_rate':0}}");
        try {
            eventually(
                    () -> assertThat(isClientShutOut(1) && isClientShutOut(2)).isTrue());
            api.post("/topics", "{'name':'closed','partitions':2,'replicationFactor':2}");
            assertRecordsAreWrittenAndFound("closed");
        } finally {
            setQuotas(entity + "'reset':['connection_creation_rate']}");
        }
        eventually(() -> assertThat(isClientShutOut(1) || isClientShutOut(2)).isFalse());
    }

    private static void assertRecordsAreWrittenAndFound(String topic) {
        String path = "/topics/" + topic + "/records";
        for (int i = 0; i < 4; i++) {
            JsonObject record = JsonObject.of("partition", i % 2, "value", JsonObject.of("data", "needle".repeat(100)));
            eventually(() -> api.post(path, record));
        }
        for (int i = 0; i < 2; i++) {
            assertThat(objects(api.post(path + "/read", "{'from':'start','search':'needle'}"), "records"))
                    .hasSize(4);
        }
    }

    private static void setQuotas(String change) {
        api.send("PATCH", "/quotas", change).ok();
    }

    private static boolean isClientShutOut(int brokerId) {
        try (WireClient client = DataRequests.connect(cluster, brokerId)) {
            client.write(Apis.FETCH, DataRequests.FETCH_BY_NAME, DataRequests.fetch("none", 0));
            return client.isClosedByBroker();
        }
    }
}
