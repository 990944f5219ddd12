package dev.klamm.broker;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.klamm.bus.ClusterBus;
import dev.klamm.metadata.PartitionInfo;
import dev.klamm.testing.Clients;
import dev.klamm.testing.LocalCluster;
import dev.klamm.testing.ZooKeeperProbe;
import dev.klamm.zookeeper.SessionFaults;
import dev.klamm.zookeeper.znode.ZnodePaths;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.json.JsonObject;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** Three brokers that are their own ZooKeeper ensemble. */
class EmbeddedEnsembleMembershipTest {
    private static final List<Integer> ALL = List.of(1, 2, 3);
    private static LocalCluster cluster;

    @BeforeAll
    static void start() {
        cluster = LocalCluster.start(3, Map.of("min.insync.replicas", "2"));
    }

    @AfterAll
    static void stop() {
        cluster.close();
    }

    @Test
    void brokerThatLosesItsSessionRegistersAgainAndRejoinsTheBus() {
        Vertx vertx = Vertx.vertx();
        try {
            Context context = vertx.getOrCreateContext();
            Broker broker = cluster.broker(2);
            var answer = new JsonObject().put("from", 2);
            List<JsonObject> heard = new CopyOnWriteArrayList<>();
            broker.bus().answer("who", context, question -> Future.succeededFuture(answer));
            broker.bus().subscribe("news", context, heard::add);
            await().atMost(Clients.TIMEOUT).until(() -> broker.bus().members().equals(ALL));
            long epoch = broker.identity().epoch();

            try (var probe = ZooKeeperProbe.of(cluster.broker(1))) {
                List<String> nodes = probe.children(ZnodePaths.CLUSTER_BUS + "/cluster/nodes");
                SessionFaults.abandon(broker.base().brokerZooKeeper().session());
                await().atMost(Clients.TIMEOUT)
                        .until(() -> !nodes.containsAll(probe.children(ZnodePaths.CLUSTER_BUS + "/cluster/nodes")));
            }

            await().atMost(Clients.TIMEOUT).until(() -> broker.identity().epoch() > epoch && broker.isReady());
            ClusterBus other = cluster.broker(1).bus();
            await().atMost(Clients.TIMEOUT)
                    .ignoreExceptions()
                    .until(() -> Blocking.await(other.request(2, "who", new JsonObject(), context))
                            .equals(answer));
            await().atMost(Clients.TIMEOUT).until(() -> {
                other.publish("news", answer);
                return heard.contains(answer);
            });
        } finally {
            vertx.close().await();
        }
    }

    @Test
    void rollingRestartHandsEveryPartitionOverBeforeEachStop() {
        cluster.clients().createTopic("rolling", 3, 3);
        for (int id : ALL) {
            await().atMost(Clients.TIMEOUT)
                    .until(() -> ALL.stream().map(cluster::broker).allMatch(Broker::isReady));
            Broker leaving = cluster.broker(id);
            cluster.stopBroker(id);

            assertThat(leaving.metadata().controllerId()).isNotEqualTo(id);
            assertThat(leaving.metadata().topic("rolling").partitions().values())
                    .allSatisfy(partition -> assertThat(partition.leader()).isNotIn(id, PartitionInfo.NO_LEADER));
            cluster.clients().write("rolling", 0, List.of("without " + id));
            cluster.startBroker(id);
        }

        assertThat(cluster.clients().read("rolling", 0)).containsExactly("without 1", "without 2", "without 3");
    }
}
