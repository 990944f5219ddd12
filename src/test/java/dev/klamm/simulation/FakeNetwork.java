package dev.klamm.simulation;

import dev.klamm.metadata.Endpoint;
import dev.klamm.network.ApiBinding;
import dev.klamm.network.RequestHandler;
import dev.klamm.peer.Peer;
import dev.klamm.protocol.Api;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The simulated network: which hosts listen, and how messages are delayed or lost. {@link FakePeer} is a client. */
final class FakeNetwork {
    private static final int LONGEST_RETRANSMISSION_MS = 600;
    static final int LONGEST_DELAY_MS = 1500;

    /** A running broker's side of the network. */
    record Listening(FakeProcess process, Map<Api<?, ?>, RequestHandler<?, ?>> handlers, Set<Runnable> onKilled) {}

    /** Sees each request as it is sent, may change it, and returns an extra delay for it. */
    interface Interceptor {
        long delayMs(int from, int to, Object request);
    }

    final SimulatedWorld world;
    private final Map<Integer, Listening> listening = new HashMap<>();
    private final Set<Integer> poweredOff = new HashSet<>();
    private final Map<List<Integer>, Long> cutUntilMs = new HashMap<>();
    private final Map<List<Integer>, Long> refusedUntilMs = new HashMap<>();
    private final Map<Integer, Set<Runnable>> outgoingClosers = new HashMap<>();
    private final List<Interceptor> interceptors = new ArrayList<>();
    private double faultChance;

    FakeNetwork(SimulatedWorld world) {
        this.world = world;
    }

    static Endpoint endpointOf(int brokerId) {
        return new Endpoint("PLAINTEXT", "broker", brokerId, (short) 0);
    }

    Peer dial(FakeProcess from, Endpoint to) {
        return new FakePeer(this, from, to.port());
    }

    void listen(FakeProcess process, List<ApiBinding<?, ?>> bindings) {
        var byApi = new IdentityHashMap<Api<?, ?>, RequestHandler<?, ?>>();
        bindings.forEach(binding -> byApi.put(binding.api(), binding.handler()));
        listening.put(process.host, new Listening(process, byApi, new LinkedHashSet<>()));
        poweredOff.remove(process.host);
    }

    /** The kernel closes the process's connections, and refuses new ones. */
    void onKilled(int host) {
        List.copyOf(listening.remove(host).onKilled()).forEach(Runnable::run);
        List.copyOf(closersOfCallsBy(host)).forEach(Runnable::run);
    }

    /** One action for each connection that the host has opened, which closes it. */
    Set<Runnable> closersOfCallsBy(int host) {
        return outgoingClosers.computeIfAbsent(host, any -> new LinkedHashSet<>());
    }

    /** The host goes silent: it does not even refuse connections. */
    void onPoweredOff(int host) {
        listening.remove(host);
        outgoingClosers.remove(host);
        poweredOff.add(host);
    }

    /** Null where nobody listens. */
    Listening listenerAt(int host) {
        return listening.get(host);
    }

    boolean isPoweredOff(int host) {
        return poweredOff.contains(host);
    }

    /** Breaks the link both ways. What is sent meanwhile arrives after it is back, even if its sender has given up. */
    void cut(int host, int otherHost, long durationMs) {
        cutCalls(host, otherHost, durationMs);
        cutCalls(otherHost, host, durationMs);
    }

    /** Silences only the connections that the caller opens, as a firewall does. The other direction still works. */
    void cutCalls(int caller, int callee, long durationMs) {
        cutUntilMs.merge(List.of(caller, callee), world.nowMs() + durationMs, Math::max);
    }

    /** As {@link #cutCalls}, behind a firewall that answers with a reset. */
    void refuseCalls(int caller, int callee, long durationMs) {
        refusedUntilMs.put(List.of(caller, callee), world.nowMs() + durationMs);
    }

    boolean refuses(int caller, int callee) {
        return world.nowMs() < refusedUntilMs.getOrDefault(List.of(caller, callee), Long.MIN_VALUE);
    }

    /** Returns an action that removes the interceptor. */
    Runnable intercept(Interceptor interceptor) {
        interceptors.add(interceptor);
        return () -> interceptors.remove(interceptor);
    }

    /** For each message, the chance of each of a delay, a loss and a duplicate. */
    void setFaultChance(double chance) {
        faultChance = chance;
    }

    boolean drawsFault() {
        return faultChance > 0 && world.chance(faultChance);
    }

    long longDelayMs() {
        return world.between(1, LONGEST_DELAY_MS);
    }

    long latencyMs() {
        return drawsFault() ? longDelayMs() : world.between(1, 3);
    }

    /** The latency in either direction of a connection that the caller opened. */
    long latencyMs(int caller, int callee) {
        long cutForMs = cutUntilMs.getOrDefault(List.of(caller, callee), 0L) - world.nowMs();
        return cutForMs > 0 ? cutForMs + world.between(1, LONGEST_RETRANSMISSION_MS) : latencyMs();
    }

    long interceptedDelayMs(int from, int to, Object request) {
        long delayMs = 0;
        for (Interceptor interceptor : interceptors) {
            delayMs += interceptor.delayMs(from, to, request);
        }
        return delayMs;
    }
}
