package dev.klamm.broker;

import dev.klamm.loop.LoopGroup;
import io.netty.util.concurrent.EventExecutor;
import io.vertx.core.Vertx;
import java.util.LinkedHashMap;
import java.util.Map;

/**
 * Which work runs on which of a broker's event loops.
 *
 * @param data one for each core. Each has a network verticle and a storage verticle, and the fetchers share them. Pings
 *     are answered here, so that a long task on a control loop does not make this broker seem dead.
 * @param controller also sends the pings and renews the lease, so it does not share the coordinators' loop, where one
 *     assignment for a large group could let the lease expire
 * @param coordinators the group and transaction coordinators
 * @param http the loop that accepts connections, so that health checks and scrapes work while any other is stuck
 */
record BrokerLoops(LoopGroup data, LoopGroup controller, LoopGroup coordinators, LoopGroup http) {
    private static final int DATA_LOOPS = Runtime.getRuntime().availableProcessors();

    /** How many loops the pool of the Vert.x instance must have. */
    static final int POOL_SIZE = DATA_LOOPS + 2;

    static BrokerLoops of(Vertx vertx) {
        return new BrokerLoops(
                LoopGroup.ofPool(vertx, 0, DATA_LOOPS),
                LoopGroup.ofPool(vertx, DATA_LOOPS, DATA_LOOPS + 1),
                LoopGroup.ofPool(vertx, DATA_LOOPS + 1, POOL_SIZE),
                LoopGroup.ofAcceptor(vertx));
    }

    /** Every loop, keyed by the words that follow "the event loop" in a report of its stall. */
    Map<String, EventExecutor> byName() {
        Map<String, EventExecutor> all = new LinkedHashMap<>();
        data.loops().forEach(loop -> all.put(Integer.toString(all.size()), loop));
        all.put("of the controller", controller.loops().get(0));
        all.put("of the coordinators", coordinators.loops().get(0));
        all.put("of the HTTP server", http.loops().get(0));
        return all;
    }
}
