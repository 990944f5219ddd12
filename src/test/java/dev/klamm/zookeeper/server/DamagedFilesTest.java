package dev.klamm.zookeeper.server;

import static dev.klamm.zookeeper.server.LocalEnsemble.until;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import dev.klamm.config.EnsembleMember;
import dev.klamm.config.StartupException;
import dev.klamm.testing.Clients;
import dev.klamm.testing.LocalCluster;
import dev.klamm.testing.ZooKeeperProbe;
import dev.klamm.zookeeper.auth.Keyring;
import dev.klamm.zookeeper.auth.Secret;
import dev.klamm.zookeeper.auth.ZooKeeperSecurity;
import dev.klamm.zookeeper.server.MemberStatusResult.Activity;
import dev.klamm.zookeeper.server.MemberStatusResult.Status;
import dev.klamm.zookeeper.znode.Write;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Each file of an embedded server is garbled, zeroed, cut and deleted. */
class DamagedFilesTest {
    private static final List<String> ZNODES = List.of("a", "b", "c", "d", "zookeeper");

    enum Fault {
        GARBLE,
        ZERO,
        CUT,
        DELETE;

        /** Hits the middle of the content, not the zeros that a log is padded with. */
        void applyTo(Path file) throws IOException {
            byte[] bytes = Files.readAllBytes(file);
            int end = bytes.length;
            while (end > 0 && bytes[end - 1] == 0) {
                end--;
            }
            int middle = Math.max(0, end - 1) / 2;
            switch (this) {
                case GARBLE -> {
                    bytes = Arrays.copyOf(bytes, Math.max(1, bytes.length));
                    bytes[middle] ^= 4; // One digit becomes another.
                    Files.write(file, bytes);
                }
                case ZERO -> {
                    Arrays.fill(bytes, middle, end, (byte) 0);
                    Files.write(file, bytes);
                }
                case CUT -> Files.write(file, Arrays.copyOf(bytes, middle));
                case DELETE -> Files.delete(file);
            }
        }
    }

    @TempDir
    Path root;

    private LocalEnsemble ensemble;

    @BeforeEach
    void plan() {
        ensemble = new LocalEnsemble(root);
    }

    @AfterEach
    void stop() {
        ensemble.close();
    }

    @TestFactory
    @Tag("faults")
    Stream<DynamicTest> aFormerLeaderVotesWithAllThatItHadOrWithNothing() throws Exception {
        writeHistory();
        return casesFor(ensemble.leader());
    }

    @TestFactory
    @Tag("faults")
    Stream<DynamicTest> aFollowerVotesWithAllThatItHadOrWithNothing() throws Exception {
        return casesFor(writeHistory());
    }

    /** ZooKeeper alone would read the cut log as a shorter history, elect one of the two, and lose the znode. */
    @Test
    @Tag("faults")
    void aCutLogAndAStaleMemberWaitForTheMemberThatHasEverything() throws IOException {
        ensemble.found(1, 2, 3);
        ensemble.create(1, "/a");
        ensemble.stop(1);
        ensemble.create(2, "/b");
        ensemble.stop(2, 3);
        Path log = newest(ensemble.directory(2), "log.");
        Files.write(log, Arrays.copyOf(Files.readAllBytes(log), 16));

        ensemble.start(ensemble.list(1, 2, 3), 1, 2);
        await().during(Duration.ofSeconds(7)) // Longer than members wait for each other after a start.
                .until(() ->
                        !ensemble.server(1).isServing() && !ensemble.server(2).isServing());
        ensemble.start(ensemble.list(1, 2, 3), 3);

        assertThat(IntStream.of(1, 2, 3).mapToObj(ensemble::rootOn)).allMatch(names -> names.contains("b"));
    }

    @Test
    void damageUnderARunningMemberIsNoticedAtItsNextElection() throws IOException {
        ensemble.found(1, 2, 3);
        int leader = ensemble.leader();
        int victim = leader % 3 + 1;
        ensemble.create(victim, "/a");
        Fault.GARBLE.applyTo(newest(ensemble.directory(victim), "log."));

        ensemble.stop(leader);
        until(() -> ensemble.server(victim).warning().orElse("").contains("found its data damaged"));
        ensemble.start(ensemble.list(1, 2, 3), leader);

        assertThat(ensemble.rootOn(victim)).contains("a");
        LocalCluster.delete(newest(ensemble.directory(victim), "damaged-"));
        until(() -> ensemble.server(victim).warning().isEmpty());
    }

    @ParameterizedTest
    @EnumSource
    void aLoneServerWithADamagedLogRefusesAndKeepsItsFiles(Fault fault) throws IOException {
        runAlone("/a");
        fault.applyTo(newest(root, "log."));

        for (int start = 0; start < 2; start++) {
            assertThatThrownBy(() -> runAlone("/b"))
                    .isInstanceOf(StartupException.class)
                    .hasMessageContainingAll("is damaged", "klamm restore");
        }
        assertThat(root.resolve("version-2/snapshot.0")).exists();
    }

    @ParameterizedTest
    @EnumSource
    void aLoneServerReplaysItsLogsInPlaceOfADamagedSnapshotOrSecret(Fault fault) throws IOException {
        runAlone("/a");
        runAlone("/b");
        fault.applyTo(newest(root, "snapshot."));
        fault.applyTo(root.resolve("ensemble-secret"));

        assertThat(runAlone("/c")).containsExactly("a", "b", "c", "zookeeper");
    }

    /** Returns a follower, whose data is a snapshot from a leader and then logs of several epochs. */
    private int writeHistory() {
        List<EnsembleMember> list = ensemble.list(1, 2, 3);
        ensemble.found(1, 2, 3);
        ensemble.create(1, "/a");
        ensemble.stop(1);
        LocalCluster.delete(ensemble.directory(1));
        ensemble.start(list, 1);
        ensemble.create(1, "/b");
        for (String path : List.of("/c", "/d")) {
            ensemble.awaitServing(1, 2, 3);
            int leader = ensemble.leader();
            ensemble.stop(1);
            ensemble.start(list, 1);
            ensemble.awaitServing(1);
            ensemble.stop(leader);
            ensemble.start(list, leader);
            ensemble.create(1, path);
        }
        ensemble.awaitServing(1, 2, 3);
        return ensemble.leader() == 1 ? 2 : 1;
    }

    private Stream<DynamicTest> casesFor(int victim) throws Exception {
        ensemble.stop(victim);
        Path whole = Files.move(ensemble.directory(victim), root.resolve("whole"));
        copy(whole, ensemble.directory(victim));
        Status expected = statusInIsolation(victim);
        List<DynamicTest> cases = new ArrayList<>();
        for (Path file : filesIn(whole)) {
            for (Fault fault : Fault.values()) {
                Path name = whole.relativize(file);
                cases.add(dynamicTest(fault + " " + name, () -> {
                    LocalCluster.delete(ensemble.directory(victim));
                    copy(whole, ensemble.directory(victim));
                    fault.applyTo(ensemble.directory(victim).resolve(name));
                    assertRecovers(victim, expected, whole);
                }));
            }
        }
        assertThat(cases).hasSizeGreaterThan(40);
        return cases.stream();
    }

    private void assertRecovers(int victim, Status expected, Path whole) throws Exception {
        Path directory = ensemble.directory(victim);
        Status found = statusInIsolation(victim);
        if (found.isEmpty()) {
            assertThat(filesIn(newest(directory, "damaged-2"))).as("set aside").hasSizeGreaterThan(3);
        } else {
            assertThat(found).isEqualTo(expected);
            assertThat(directory.resolve("version-2/acceptedEpoch"))
                    .hasSameBinaryContentAs(whole.resolve("version-2/acceptedEpoch"));
        }

        ensemble.start(ensemble.list(1, 2, 3), victim);
        try {
            assertThat(ensemble.rootOn(victim)).isEqualTo(ZNODES);
        } finally {
            ensemble.stop(victim);
        }
    }

    /** What the member would vote with. Its list gives addresses at which no other member listens. */
    private Status statusInIsolation(int id) {
        List<EnsembleMember> list = IntStream.of(1, 2, 3)
                .mapToObj(each -> each == id ? ensemble.entry(id) : ensemble.entry(10 + each))
                .map(each -> new EnsembleMember(
                        each.brokerId() % 10, each.host(), each.clientPort(), each.quorumPort(), each.electionPort()))
                .toList();
        ensemble.start(list, id);
        try {
            assertThat(ensemble.server(id).security().keyring().acceptsUnauthenticated())
                    .isFalse();
            return (Status) await().atMost(Clients.TIMEOUT)
                    .pollDelay(Duration.ZERO)
                    .pollInterval(Duration.ofMillis(2))
                    .until(
                            () -> LocalEnsemble.ask(ensemble.entry(id)),
                            result -> result instanceof Status status && status.activity() == Activity.STARTING);
        } finally {
            ensemble.stop(id);
        }
    }

    /** Returns the znodes under the root. */
    private List<String> runAlone(String newZnode) {
        try (var server = EmbeddedZooKeeper.startStandalone(root, 0, ZooKeeperSecurity.NONE, Secret.NONE);
                var probe = new ZooKeeperProbe(
                        server.connectString(), Keyring.ofClient(Secret.NONE, Keyring.localSecretIn(root)))) {
            probe.write(Write.create(newZnode));
            return probe.children("/");
        }
    }

    private static Path newest(Path directory, String prefix) throws IOException {
        try (Stream<Path> all = Files.walk(directory)) {
            return all.filter(path -> path.getFileName().toString().startsWith(prefix))
                    .max(Comparator.comparing((Path path) -> path.toString().length())
                            .thenComparing(Comparator.naturalOrder()))
                    .orElseThrow();
        }
    }

    private static List<Path> filesIn(Path directory) throws IOException {
        try (Stream<Path> all = Files.walk(directory)) {
            return all.filter(Files::isRegularFile).sorted().toList();
        }
    }

    private static void copy(Path source, Path target) throws IOException {
        for (Path file : filesIn(source)) {
            Path copy = target.resolve(source.relativize(file));
            Files.createDirectories(copy.getParent());
            Files.copy(file, copy);
        }
    }
}
