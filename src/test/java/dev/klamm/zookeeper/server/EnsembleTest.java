package dev.klamm.zookeeper.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.klamm.config.EnsembleMember;
import dev.klamm.testing.Clients;
import dev.klamm.testing.Ports;
import dev.klamm.testing.ZooKeeperProbe;
import dev.klamm.zookeeper.ZooKeeperException;
import dev.klamm.zookeeper.znode.Write;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class EnsembleTest {
    @Test
    void sessionAndDataSurviveTheLossOfEachMemberInTurn(@TempDir Path root) throws InterruptedException {
        List<EnsembleMember> ensemble = IntStream.range(0, 3)
                .mapToObj(id -> new EnsembleMember(id, "127.0.0.1", Ports.free(), Ports.free(), Ports.free()))
                .toList();
        IntFunction<EmbeddedZooKeeper> starter =
                id -> EmbeddedZooKeeper.startMember(root.resolve("m" + id), ensemble.get(id), ensemble);
        List<EmbeddedZooKeeper> members = new ArrayList<>(List.of(starter.apply(0)));
        try (var probe = new ZooKeeperProbe(
                ensemble.stream().map(EnsembleMember::clientAddress).collect(Collectors.joining(",")))) {
            assertThat(probe.session().awaitConnection(300))
                    .as("a session without a majority")
                    .isFalse();
            members.add(starter.apply(1));
            members.add(starter.apply(2));
            untilAnswered(() -> probe.write(Write.createEphemeral("/mine", new byte[0])));

            for (int id = 0; id < 3; id++) {
                untilAnswered(() -> assertThat(members).allMatch(EmbeddedZooKeeper::isServing));
                members.get(id).close();
                untilAnswered(() -> probe.write(Write.set("/mine", new byte[] {1}, Write.ANY_VERSION)));
                members.set(id, starter.apply(id));
            }

            untilAnswered(
                    () -> assertThat(probe.get("/mine").orElseThrow().version()).isGreaterThanOrEqualTo(3));
        } finally {
            members.forEach(EmbeddedZooKeeper::close);
        }
    }

    private static void untilAnswered(Runnable call) {
        await().atMost(Clients.TIMEOUT)
                .pollInterval(Duration.ofMillis(10))
                .ignoreExceptionsMatching(ZooKeeperException::isTransient)
                .untilAsserted(call::run);
    }
}
