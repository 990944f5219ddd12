package dev.klamm.loop;

import io.netty.channel.EventLoop;
import io.netty.util.concurrent.EventExecutor;
import io.vertx.core.Context;
import io.vertx.core.Deployable;
import io.vertx.core.DeploymentOptions;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.internal.ContextInternal;
import io.vertx.core.internal.VertxInternal;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;

/** A subset of a Vert.x instance's event loops, for verticles that must run only on these. */
public record LoopGroup(Vertx vertx, List<EventExecutor> loops) {
    /** The loops of the instance's pool, from one index up to but excluding another. */
    public static LoopGroup ofPool(Vertx vertx, int from, int to) {
        List<EventExecutor> pool = new ArrayList<>();
        ((VertxInternal) vertx).eventLoopGroup().forEach(pool::add);
        return new LoopGroup(vertx, List.copyOf(pool.subList(from, to)));
    }

    /** The loop that accepts the connections of all servers. It is not in the pool. */
    public static LoopGroup ofAcceptor(Vertx vertx) {
        return new LoopGroup(
                vertx, List.of(((VertxInternal) vertx).acceptorEventLoopGroup().next()));
    }

    public int size() {
        return loops.size();
    }

    /** Assigns the loops to the verticles round-robin, from the first. Completes with their shared deployment id. */
    public Future<String> deploy(List<? extends Deployable> verticles) {
        List<Deployable> pinned = new ArrayList<>();
        for (Deployable verticle : verticles) {
            pinned.add(new Pinned(verticle, (EventLoop) loops.get(pinned.size() % size())));
        }
        return vertx.deployVerticle(pinned.iterator()::next, new DeploymentOptions().setInstances(pinned.size()));
    }

    /**
     * Vert.x lets no deployment choose its loop, so the verticle gets a copy of its context with another loop. The copy
     * belongs to the same deployment, so its timers and servers end with it.
     */
    private static final class Pinned implements Deployable {
        private final Deployable verticle;
        private final EventLoop loop;
        private @Nullable Context context;

        Pinned(Deployable verticle, EventLoop loop) {
            this.verticle = verticle;
            this.loop = loop;
        }

        @Override
        public Future<?> deploy(Context assigned) {
            context =
                    ((ContextInternal) assigned).toBuilder().withEventLoop(loop).build();
            return call(() -> verticle.deploy(context));
        }

        @Override
        public Future<?> undeploy(Context assigned) {
            return call(() -> verticle.undeploy(context));
        }

        private Future<?> call(Callable<Future<?>> step) {
            return BatchingLoop.of(Objects.requireNonNull(context)).call(() -> {
                try {
                    return step.call().mapEmpty();
                } catch (Exception e) {
                    return Future.failedFuture(e);
                }
            });
        }
    }
}
