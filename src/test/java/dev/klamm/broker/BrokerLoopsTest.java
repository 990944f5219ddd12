package dev.klamm.broker;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.klamm.loop.LoopGroup;
import dev.klamm.testing.Clients;
import dev.klamm.testing.LocalCluster;
import io.netty.util.concurrent.EventExecutor;
import io.vertx.core.Future;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse.BodyHandlers;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.junit.jupiter.api.Test;

class BrokerLoopsTest {
    @Test
    void eachComponentRespondsWhileEveryThreadButItsOwnIsBlocked() throws Exception {
        try (LocalCluster cluster = LocalCluster.start(1, Map.of("stall.detection.timeout.ms", "600000"));
                Admin admin = cluster.clients().admin()) {
            Broker broker = cluster.broker(1);
            BrokerLoops loops = broker.base().loops();
            BrokerComponents components = broker.components();
            assertThat(loops.byName().values().stream().map(BrokerLoopsTest::threadOf))
                    .doesNotHaveDuplicates()
                    .hasSize(Runtime.getRuntime().availableProcessors() + 3);

            respondsOn(
                    loops,
                    List.of(loops.data()),
                    () -> result(broker.base().loop().call(components.data()::replicas)));
            respondsOn(
                    loops,
                    List.of(loops.data(), loops.http()),
                    () -> admin.describeCluster().nodes().get());
            respondsOn(
                    loops,
                    List.of(loops.coordinators()),
                    () -> result(components.groups().list()));
            respondsOn(
                    loops,
                    List.of(loops.coordinators()),
                    () -> result(components.transactions().list(all -> true)));
            respondsOn(
                    loops,
                    List.of(loops.controller()),
                    () -> result(components.controller().resign()));
            var health = HttpRequest.newBuilder(broker.dashboard().resolve("/health/live"))
                    .timeout(Clients.TIMEOUT);
            respondsOn(
                    loops,
                    List.of(loops.http()),
                    () -> HttpClient.newHttpClient().send(health.build(), BodyHandlers.discarding()));
        }
    }

    @Test
    void theWatchdogWatchesTheLoopsOutsideTheDataPath() {
        var release = new CompletableFuture<Void>();
        try (LocalCluster cluster = LocalCluster.start(1, Map.of("stall.detection.timeout.ms", "1000"))) {
            Broker broker = cluster.broker(1);
            BrokerLoops loops = broker.base().loops();
            try {
                Stream.of(loops.controller(), loops.coordinators(), loops.http())
                        .forEach(group -> group.loops().get(0).execute(release::join));

                await().atMost(Clients.TIMEOUT)
                        .untilAsserted(() -> assertThat(broker.whyNotReady().orElse(""))
                                .contains(
                                        "The event loop of the controller has not turned",
                                        "The event loop of the coordinators has not turned",
                                        "The event loop of the HTTP server has not turned"));
            } finally {
                release.complete(null);
            }
        }
    }

    /** Fails unless the call completes while all other loops are blocked. */
    private static void respondsOn(BrokerLoops all, List<LoopGroup> free, Callable<?> call) throws Exception {
        var release = new CompletableFuture<Void>();
        try {
            for (EventExecutor loop : all.byName().values()) {
                if (free.stream().noneMatch(group -> group.loops().contains(loop))) {
                    var blocked = new CompletableFuture<Void>();
                    loop.execute(() -> {
                        blocked.complete(null);
                        release.join();
                    });
                    blocked.join();
                }
            }
            call.call();
        } finally {
            release.complete(null);
        }
    }

    private static <T> T result(Future<T> future) throws Exception {
        return future.await(Clients.TIMEOUT.toSeconds(), SECONDS);
    }

    private static Thread threadOf(EventExecutor loop) {
        return CompletableFuture.supplyAsync(Thread::currentThread, loop).join();
    }
}
