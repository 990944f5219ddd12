package dev.klamm.monitor;

import dev.klamm.metadata.Endpoint;
import dev.klamm.peer.Peer;
import dev.klamm.protocol.Apis;
import dev.klamm.zookeeper.znode.BrokerZnode;
import io.vertx.core.Context;
import io.vertx.core.Future;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.function.IntFunction;
import java.util.stream.Stream;
import org.apache.kafka.common.message.ApiVersionsRequestData;
import org.jspecify.annotations.Nullable;

/**
 * Finds the brokers that answer on the cluster bus, but not at the address that they advertise to each other. It leaves
 * their other listeners alone: behind a port mapping or a load balancer, those may rightly be out of a broker's reach.
 */
public final class AddressProbe {
    /** The time for a call, and again for the query on the bus if the call fails. */
    public static final long TIMEOUT_MS = 3000;

    private static final long CACHE_NANOS = TimeUnit.SECONDS.toNanos(2);

    public record Failure(int brokerId, String address, String reason) {}

    private final Context context;
    private final LocalBroker local;
    private final IntFunction<Future<?>> askOnBus;
    private final Map<Integer, Target> targets = new TreeMap<>();

    AddressProbe(Context context, LocalBroker local, IntFunction<Future<?>> askOnBus) {
        this.context = context;
        this.local = local;
        this.askOnBus = askOnBus;
    }

    /** Never fails. A call that has been under way for longer than {@code patienceMs} counts as the last one did. */
    Future<List<Failure>> failuresAmong(Map<Integer, BrokerZnode> registered, long patienceMs) {
        Map<Integer, Endpoint> endpoints = new HashMap<>();
        registered.forEach((id, broker) -> broker.endpoints().stream()
                .filter(endpoint -> endpoint.listener().equals(local.config().interBrokerListenerName()))
                .forEach(endpoint -> endpoints.put(id, endpoint)));
        for (Target target : List.copyOf(targets.values())) {
            if (!target.endpoint.equals(endpoints.get(target.brokerId))) {
                target.peer.close();
                targets.remove(target.brokerId);
            }
        }
        endpoints.forEach((id, endpoint) -> targets.computeIfAbsent(id, key -> new Target(id, endpoint)));
        List<Future<?>> calls = new ArrayList<>();
        targets.values().forEach(target -> calls.add(target.refresh(patienceMs)));
        return Future.join(calls)
                .transform(evenIfLate -> Future.succeededFuture(targets.values().stream()
                        .flatMap(target -> Stream.ofNullable(target.failure))
                        .toList()));
    }

    private final class Target {
        final int brokerId;
        final Endpoint endpoint;
        final Peer peer;

        @Nullable
        Failure failure;

        private @Nullable Future<?> call;
        private long calledNanos;

        Target(int brokerId, Endpoint endpoint) {
            this.brokerId = brokerId;
            this.endpoint = endpoint;
            this.peer = local.peers().open(context, endpoint, "broker-" + local.id() + "-doctor");
        }

        Future<?> refresh(long patienceMs) {
            if (call == null || (call.isComplete() && System.nanoTime() - calledNanos > CACHE_NANOS)) {
                calledNanos = System.nanoTime();
                call = call();
            }
            long leftMs = patienceMs - TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - calledNanos);
            return leftMs > 0 ? call.timeout(leftMs, TimeUnit.MILLISECONDS) : Future.succeededFuture();
        }

        /** The bus is asked after the call has failed, so that a broker that has just ended is not taken to run. */
        private Future<?> call() {
            Future<?> sent = peer.send(Apis.API_VERSIONS, (short) 0, new ApiVersionsRequestData(), TIMEOUT_MS);
            // A future with no context would time out on another thread.
            return Future.fromCompletionStage(sent.toCompletionStage(), context)
                    .map(response -> Optional.<Failure>empty())
                    .recover(cause -> askOnBus.apply(brokerId)
                            .timeout(TIMEOUT_MS, TimeUnit.MILLISECONDS)
                            .map(Optional.of(
                                    new Failure(brokerId, endpoint.address(), String.valueOf(cause.getMessage()))))
                            .otherwise(Optional.empty()))
                    .onSuccess(outcome -> failure = outcome.orElse(null));
        }
    }
}
