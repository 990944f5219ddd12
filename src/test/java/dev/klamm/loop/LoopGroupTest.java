package dev.klamm.loop;

import static org.assertj.core.api.Assertions.assertThat;

import io.vertx.core.Deployable;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.VertxOptions;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class LoopGroupTest {
    private final Vertx vertx = Vertx.vertx(new VertxOptions().setEventLoopPoolSize(4));
    private final LoopGroup group = LoopGroup.ofPool(vertx, 1, 3);

    @AfterEach
    void close() {
        vertx.close().await();
    }

    @Test
    void verticlesGetTheGroupsLoopsInTurn() {
        Thread[] threads = new Thread[3];
        group.deploy(IntStream.range(0, threads.length)
                        .<Deployable>mapToObj(i -> context -> {
                            threads[i] = Thread.currentThread();
                            return Future.succeededFuture();
                        })
                        .toList())
                .await();

        for (int i = 0; i < threads.length; i++) {
            assertThat(group.loops().get(i % 2).inEventLoop(threads[i])).isTrue();
        }
    }

    @Test
    void aVerticlesTimersEndWithItsDeployment() {
        List<Long> timers = new CopyOnWriteArrayList<>();
        Deployable verticle = context -> Future.succeededFuture(timers.add(vertx.setPeriodic(60_000, id -> {})));
        String ended = group.deploy(List.of(verticle)).await();
        group.deploy(List.of(verticle)).await();

        vertx.undeploy(ended).await();

        assertThat(timers).map(vertx::cancelTimer).containsExactly(false, true);
    }
}
