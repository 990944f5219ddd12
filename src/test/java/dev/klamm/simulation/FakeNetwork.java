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

/** Who listens where, and what the way between two hosts does to a message. {@link FakePeer} is one line over it. */
final class FakeNetwork {
    private static final int LONGEST_RETRANSMISSION_MS = 600;
    static final int LONGEST_DELAY_MS = 1500;

    /** A running broker's side of the network. */
    record Listening(FakeProcess process, Map<Api<?, ?>, RequestHandler<?, ?>> handlers, Set<Runnable> onKilled) {}

    /** Sees each request as it is sent, may change it, and says for how much longer it is on its way. */
    interface Meddler {
        long delayMs(int from, int to, Object request);
    }

    final SimulatedWorld world;
    private final Map<Integer, Listening> listening = new HashMap<>();
    private final Set<Integer> poweredOff = new HashSet<>();
    private final Map<List<Integer>, Long> cutUntilMs = new HashMap<>();
    private final Map<List<Integer>, Long> refusedUntilMs = new HashMap<>();
    private final Map<Integer, Set<Runnable>> outgoingClosers = new HashMap<>();
    private final List<Meddler> meddlers = new ArrayList<>();
    private double mishapChance;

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

    /** One for each connection that the host has opened. */
    Set<Runnable> closersOfCallsBy(int host) {
        return outgoingClosers.computeIfAbsent(host, any -> new LinkedHashSet<>());
    }

    /** Nothing answers, not even with a refusal. */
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

    /** What is sent meanwhile arrives some time after the link is back, even if its sender has given up on it. */
    void cut(int host, int otherHost, long durationMs) {
        cutCalls(host, otherHost, durationMs);
        cutCalls(otherHost, host, durationMs);
    }

    /** Only the connections that the one host opens are silent, as behind a firewall. It can still be called. */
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

    /** Returns what removes the meddler. */
    Runnable meddle(Meddler meddler) {
        meddlers.add(meddler);
        return () -> meddlers.remove(meddler);
    }

    /** The chance of each of these for each message: that it is delayed, that it is lost, that it comes again. */
    void setMishapChance(double chance) {
        mishapChance = chance;
    }

    boolean hasMishap() {
        return mishapChance > 0 && world.chance(mishapChance);
    }

    long longDelayMs() {
        return world.between(1, LONGEST_DELAY_MS);
    }

    long latencyMs() {
        return hasMishap() ? longDelayMs() : world.between(1, 3);
    }

    /** In either direction of a connection. */
    long latencyMs(int caller, int callee) {
        long cutForMs = cutUntilMs.getOrDefault(List.of(caller, callee), 0L) - world.nowMs();
        return cutForMs > 0 ? cutForMs + world.between(1, LONGEST_RETRANSMISSION_MS) : latencyMs();
    }

    long meddledDelayMs(int from, int to, Object request) {
        long delayMs = 0;
        for (Meddler meddler : meddlers) {
            delayMs += meddler.delayMs(from, to, request);
        }
        return delayMs;
    }
}
