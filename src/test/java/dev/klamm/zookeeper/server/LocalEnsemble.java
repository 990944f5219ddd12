package dev.klamm.zookeeper.server;

import static org.awaitility.Awaitility.await;

import dev.klamm.config.EnsembleMember;
import dev.klamm.testing.Clients;
import dev.klamm.testing.Ports;
import dev.klamm.testing.ZooKeeperProbe;
import dev.klamm.zookeeper.ZooKeeperException;
import dev.klamm.zookeeper.auth.Keyring;
import dev.klamm.zookeeper.auth.Secret;
import dev.klamm.zookeeper.auth.ZooKeeperSecurity;
import dev.klamm.zookeeper.server.MemberStatusResult.Status;
import dev.klamm.zookeeper.znode.Write;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.kafka.common.protocol.Errors;

/** Servers of one ensemble in this process, with a secret. Each id keeps its ports and its directory. */
final class LocalEnsemble implements AutoCloseable {
    static final Secret SECRET = Secret.of("of this test");
    static final Keyring KEYRING = Keyring.ofClient(SECRET, Optional.empty());

    private final Path root;
    private final Map<Integer, EnsembleMember> entries = new ConcurrentHashMap<>();
    private final Map<Integer, EmbeddedZooKeeper> running = new ConcurrentHashMap<>();

    LocalEnsemble(Path root) {
        this.root = root;
    }

    static EnsembleMember newEntry(int id) {
        return new EnsembleMember(id, "127.0.0.1", Ports.free(), Ports.free(), Ports.free());
    }

    static EmbeddedZooKeeper start(Path directory, EnsembleMember self, List<EnsembleMember> list) {
        return EmbeddedZooKeeper.startMember(
                directory, self, list, ZooKeeperSecurity.NONE, SECRET, Optional.empty(), () -> 0);
    }

    static MemberStatusResult ask(EnsembleMember server) throws InterruptedException {
        var survey = new EnsembleSurvey(ZooKeeperSecurity.NONE.with(KEYRING));
        return Objects.requireNonNull(
                survey.ask(List.of(server), Clients.TIMEOUT).get(server));
    }

    static void until(Callable<Boolean> condition) {
        await().atMost(Clients.TIMEOUT)
                .pollInSameThread()
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(5))
                .ignoreExceptionsMatching(ZooKeeperException::isTransient)
                .until(condition);
    }

    EnsembleMember entry(int id) {
        return entries.computeIfAbsent(id, LocalEnsemble::newEntry);
    }

    List<EnsembleMember> list(int... ids) {
        return IntStream.of(ids).mapToObj(this::entry).toList();
    }

    Path directory(int id) {
        return root.resolve("m" + id);
    }

    EmbeddedZooKeeper server(int id) {
        return Objects.requireNonNull(running.get(id));
    }

    /** Starts these with a list of themselves, and waits until they serve. */
    void found(int... ids) {
        start(list(ids), ids);
        awaitServing(ids);
    }

    void start(List<EnsembleMember> list, int... ids) {
        IntStream.of(ids).forEach(id -> running.put(id, start(directory(id), entry(id), list)));
    }

    void stop(int... ids) {
        IntStream.of(ids).forEach(id -> running.remove(id).close());
    }

    void awaitServing(int... ids) {
        until(() -> IntStream.of(ids).allMatch(id -> server(id).isServing()));
    }

    /** Waits for a running server that leads. */
    int leader() {
        return await().atMost(Clients.TIMEOUT)
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(5))
                .until(this::findLeader, Optional::isPresent)
                .orElseThrow();
    }

    /** Makes the change through the leader, again after each refusal that ends by itself. Returns the members. */
    List<Integer> change(MembershipChange change) throws InterruptedException, MembershipRefusal {
        long deadlineNanos = System.nanoTime() + Clients.TIMEOUT.toNanos();
        while (true) {
            try {
                return server(leader()).change(change).ids();
            } catch (MembershipRefusal refusal) {
                boolean passes = List.of(Errors.NOT_LEADER_OR_FOLLOWER, Errors.REPLICA_NOT_AVAILABLE)
                        .contains(refusal.error());
                if (!passes || System.nanoTime() - deadlineNanos > 0) {
                    throw refusal;
                }
            }
        }
    }

    /** Creates the znode through that server, and outlasts an election. */
    void create(int id, String path) {
        on(id, probe -> probe.get(path).isPresent() || probe.write(Write.create(path)) != null);
    }

    List<String> rootOn(int id) {
        return on(id, probe -> probe.children("/"));
    }

    @Override
    public void close() {
        running.values().forEach(EmbeddedZooKeeper::close);
        running.clear();
    }

    private <T> T on(int id, Function<ZooKeeperProbe, T> work) {
        awaitServing(id);
        try (var probe = new ZooKeeperProbe(server(id).connectString(), KEYRING)) {
            return await().atMost(Clients.TIMEOUT)
                    .pollDelay(Duration.ZERO)
                    .ignoreExceptionsMatching(ZooKeeperException::isTransient)
                    .until(() -> work.apply(probe), Objects::nonNull);
        }
    }

    private Optional<Integer> findLeader() throws InterruptedException {
        for (int id : running.keySet()) {
            if (ask(entry(id)) instanceof Status status && status.servesUnder(id)) {
                return Optional.of(id);
            }
        }
        return Optional.empty();
    }
}
