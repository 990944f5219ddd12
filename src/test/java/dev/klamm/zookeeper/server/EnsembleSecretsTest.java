package dev.klamm.zookeeper.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.read.ListAppender;
import dev.klamm.config.EnsembleMember;
import dev.klamm.testing.Clients;
import dev.klamm.testing.LocalCluster;
import dev.klamm.testing.Ports;
import dev.klamm.testing.UnauthenticatedZooKeeperPeer;
import dev.klamm.testing.ZooKeeperProbe;
import dev.klamm.zookeeper.ClusterBootstrap;
import dev.klamm.zookeeper.ZooKeeperException;
import dev.klamm.zookeeper.auth.ClientLogin;
import dev.klamm.zookeeper.auth.HandshakeTickets;
import dev.klamm.zookeeper.auth.Keyring;
import dev.klamm.zookeeper.auth.Secret;
import dev.klamm.zookeeper.auth.SecretHandshake;
import dev.klamm.zookeeper.auth.SecretHandshake.Port;
import dev.klamm.zookeeper.auth.SecretHandshake.RefusedException;
import dev.klamm.zookeeper.auth.ZooKeeperSecurity;
import dev.klamm.zookeeper.znode.Write;
import dev.klamm.zookeeper.znode.ZnodePaths;
import java.io.DataInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.zookeeper.ZooDefs.OpCode;
import org.apache.zookeeper.proto.AuthPacket;
import org.apache.zookeeper.proto.ConnectRequest;
import org.apache.zookeeper.proto.GetDataRequest;
import org.apache.zookeeper.proto.RequestHeader;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.slf4j.LoggerFactory;

/** Who gets into an embedded ZooKeeper, and how an ensemble changes its secret, with real servers. */
class EnsembleSecretsTest {
    private static final Secret OLD = Secret.of("old");
    private static final Secret NEW = Secret.of("new");

    @TempDir
    Path root;

    private final List<EnsembleMember> ensemble = IntStream.range(0, 3)
            .mapToObj(id -> new EnsembleMember(id, "127.0.0.1", Ports.free(), Ports.free(), Ports.free()))
            .toList();
    private final Map<Integer, EmbeddedZooKeeper> members = new ConcurrentHashMap<>();

    @AfterEach
    void stopAll() {
        members.values().parallelStream().forEach(EmbeddedZooKeeper::close);
    }

    @Test
    void aStandaloneServerAdmitsOnlyClientsThatCanReadItsFolder() throws IOException {
        try (var open = EmbeddedZooKeeper.startStandalone(root, 0)) {
            assertThat(UnauthenticatedZooKeeperPeer.getsSession(open.address().getPort()))
                    .isTrue();
            assertThat(UnauthenticatedZooKeeperPeer.getsStatistics(
                            open.address().getPort()))
                    .isTrue();
        }
        Files.setPosixFilePermissions(root, PosixFilePermissions.fromString("rwxr-xr-x"));

        try (var server = EmbeddedZooKeeper.startStandalone(root, 0, ZooKeeperSecurity.NONE, Secret.NONE);
                var owner = new ZooKeeperProbe(
                        server.connectString(), Keyring.ofClient(Secret.NONE, Keyring.localSecretIn(root)))) {
            assertThat(owner.children("/")).contains("zookeeper");
            assertThat(UnauthenticatedZooKeeperPeer.getsSession(server.address().getPort()))
                    .isFalse();
            assertThat(UnauthenticatedZooKeeperPeer.getsStatistics(
                            server.address().getPort()))
                    .isFalse();
            assertThat(refuses(server, OLD)).isTrue();
        }
        assertThat(modeOf(root)).isEqualTo("rwx------");
        assertThat(modeOf(root.resolve("local-secret"))).isEqualTo("rw-------");
        assertThat(modeOf(root.resolve("ensemble-secret"))).isEqualTo("rw-------");
    }

    @Test
    void aStandaloneServersEarlierSecretStaysInvalidWhenItBecomesAMember() {
        EmbeddedZooKeeper.startStandalone(root.resolve("m0"), 0, ZooKeeperSecurity.NONE, OLD)
                .close();
        EmbeddedZooKeeper.startStandalone(root.resolve("m0"), 0, ZooKeeperSecurity.NONE, NEW)
                .close();

        start(NEW, 0);

        assertThat(refuses(members.get(0), OLD)).isTrue();
    }

    @Test
    void aTicketAdmitsOneConnectionAndNoOtherFromItsAddress() throws IOException {
        try (var server = EmbeddedZooKeeper.startStandalone(root, 0, ZooKeeperSecurity.NONE, NEW)) {
            int port = server.address().getPort();
            byte[] ticket = HandshakeTickets.of(shakeHands(port, Port.CLIENT, OptionalInt.empty(), NEW));
            shakeHands(port, Port.CLIENT, OptionalInt.empty(), NEW);

            assertThat(readsWith(port, Optional.empty())).isFalse();
            assertThat(readsWith(port, Optional.of(new byte[Secret.BYTES]))).isFalse();
            assertThat(readsWith(port, Optional.of(ticket))).isTrue();
            assertThat(readsWith(port, Optional.of(ticket))).isFalse();
        }
    }

    @Test
    void idleUnauthenticatedClientsDoNotUseUpTheConnectionsOfTheirHost() throws IOException {
        List<Socket> idle = new ArrayList<>();
        try (var server = EmbeddedZooKeeper.startStandalone(root, 0, ZooKeeperSecurity.NONE, NEW)) {
            for (int i = 0; i < 250; i++) {
                idle.add(connect(server.address().getPort()));
                if (i % 25 == 0) { // So that the server keeps up, and its backlog drops nothing.
                    assertThat(refuses(server, OLD)).isTrue();
                }
            }
            shakeHands(server.address().getPort(), Port.CLIENT, OptionalInt.empty(), NEW);
        } finally {
            for (Socket socket : idle) {
                socket.close();
            }
        }
    }

    @Test
    void aNewEnsembleRequiresTheSecretFromTheStart() throws IOException {
        start(NEW, 0);
        int electionPort = ensemble.get(0).electionPort();
        until(() -> shakeHands(electionPort, Port.ELECTION, OptionalInt.of(0), NEW) != null);
        assertThatThrownBy(() -> shakeHands(electionPort, Port.ELECTION, OptionalInt.of(0), Secret.NONE))
                .isInstanceOf(RefusedException.class);
        assertThatThrownBy(() -> shakeHands(electionPort, Port.ELECTION, OptionalInt.of(1), NEW))
                .hasMessageContaining("not member 1");

        start(NEW, 1, 2);
        awaitServing();

        assertEachPortAnswersAStranger(false);
        try (var client = client(NEW)) {
            client.write(Write.create("/written"));
        }
    }

    /** If logins were sequential, the silent clients' timeouts would add up to more than this test waits. */
    @ParameterizedTest
    @EnumSource(names = {"ELECTION", "QUORUM"})
    void silentUnauthenticatedClientsDoNotDelayAMembersLogin(Port kind) throws IOException {
        EnsembleMember sole = ensemble.get(0);
        members.put(
                0,
                EmbeddedZooKeeper.startMember(
                        root, sole, List.of(sole), ZooKeeperSecurity.NONE, NEW, Optional.empty(), () -> 0));
        awaitServing();
        int port = kind == Port.QUORUM ? sole.quorumPort() : sole.electionPort();
        until(() -> shakeHands(port, kind, OptionalInt.of(0), NEW) != null);
        List<Socket> silent = new ArrayList<>();
        try {
            for (int i = 0; i < 45; i++) {
                silent.add(connect(port));
            }
            try (Socket member = connect(port)) {
                member.setSoTimeout(20_000);
                assertThat(SecretHandshake.call(member, kind, OptionalInt.of(0), List.of(NEW)))
                        .isPresent();
            }
        } finally {
            for (Socket socket : silent) {
                socket.close();
            }
        }
    }

    @Test
    void aPortClosesItsOldestUnauthenticatedConnectionToAcceptAnother() {
        var unproved = new UnauthenticatedSockets();
        var proved = new Socket();
        unproved.add(proved);
        unproved.remove(proved);
        List<Socket> sockets = Stream.generate(Socket::new)
                .limit(UnauthenticatedSockets.MAX + 1)
                .toList();

        sockets.forEach(unproved::add);

        assertThat(sockets).filteredOn(Socket::isClosed).containsExactly(sockets.get(0));
        assertThat(proved.isClosed()).isFalse();
    }

    @Test
    void membersWithDifferentSecretsSaySo() {
        var lines = new ListAppender<ILoggingEvent>();
        lines.list = new CopyOnWriteArrayList<>();
        lines.start();
        var log = (Logger) LoggerFactory.getLogger(MemberLogin.class);
        log.addAppender(lines);
        try {
            start(OLD, 0);
            start(NEW, 1);

            until(() -> lines.list.stream()
                    .anyMatch(line -> line.getFormattedMessage()
                            .contains("0 and 1 of the embedded ZooKeeper have different secrets. Give all brokers")));
        } finally {
            log.detachAppender(lines);
        }
    }

    @Test
    @Tag("faults")
    void anOpenEnsembleRequiresTheSecretAfterItsLastRestartEvenIfTheFirstWasEmpty() throws IOException {
        start(Secret.NONE, 0, 1, 2);
        awaitServing();
        assertEachPortAnswersAStranger(true);

        restartEmpty(NEW, 0);
        restart(NEW, 1);
        until(() -> warningOf(0).startsWith("is open") && warningOf(0).contains("[2]"));
        try (Socket unauthenticated = openSession(ensemble.get(0).clientPort())) {
            restart(NEW, 2);
            awaitOnly(NEW, Secret.NONE);
            assertThat(unauthenticated.getInputStream().read()).isEqualTo(-1);
        }

        assertEachPortAnswersAStranger(false);
        assertThat(warningOf(0)).isEmpty();
    }

    @Test
    @Tag("faults")
    void aRotationSurvivesAnEmptyMemberAndWaitsForABrokerThatIsNoMember() throws IOException {
        start(OLD, 0, 1, 2);
        awaitServing();
        try (var further = client(OLD)) {
            further.call(ClusterBootstrap::establish);
            further.write(Write.createEphemeral(ZnodePaths.broker(7), new byte[0]));

            restart(NEW, 0);
            restartEmpty(NEW, 1);
            until(() -> warningOf(1).startsWith("still accepts") && warningOf(1).contains("[2, 7]"));
            restart(NEW, 2);
            until(() -> IntStream.range(0, 3).allMatch(id -> warningOf(id).contains("[7]")));
            until(() -> further.get(ZnodePaths.broker(7)).isPresent());
        }
        awaitOnly(NEW, OLD);

        stopAll();
        members.clear();
        start(NEW, 0);
        assertThat(refuses(members.get(0), OLD)).isTrue();
    }

    @Test
    @Tag("faults")
    void anEnsembleWhoseSecretIsRemovedOpensAgain() throws IOException {
        start(OLD, 0, 1, 2);
        awaitServing();

        IntStream.range(0, 3).forEach(id -> restart(Secret.NONE, id));

        until(() -> members.values().stream()
                .noneMatch(member -> member.security().keyring().isRotating()));
        assertEachPortAnswersAStranger(true);
    }

    private void start(Secret secret, int... ids) {
        for (int id : ids) {
            members.put(
                    id,
                    EmbeddedZooKeeper.startMember(
                            root.resolve("m" + id),
                            ensemble.get(id),
                            ensemble,
                            ZooKeeperSecurity.NONE,
                            secret,
                            Optional.empty(),
                            () -> 0));
        }
    }

    private void restart(Secret secret, int id) {
        members.remove(id).close();
        awaitServing();
        start(secret, id);
        awaitServing();
    }

    private void restartEmpty(Secret secret, int id) {
        members.remove(id).close();
        LocalCluster.delete(root.resolve("m" + id));
        start(secret, id);
        awaitServing();
    }

    private void awaitServing() {
        until(() -> members.values().stream().allMatch(EmbeddedZooKeeper::isServing));
    }

    private void awaitOnly(Secret accepted, Secret dropped) {
        until(() -> members.values().stream().allMatch(member -> refuses(member, dropped)));
        awaitServing();
        try (var client = client(accepted)) {
            assertThat(client.children("/")).contains("zookeeper");
        }
    }

    private String warningOf(int id) {
        return members.get(id).warning().orElse("");
    }

    private void assertEachPortAnswersAStranger(boolean expected) throws IOException {
        List<Boolean> leaders = new ArrayList<>();
        for (EnsembleMember member : ensemble) {
            assertThat(UnauthenticatedZooKeeperPeer.getsSession(member.clientPort()))
                    .isEqualTo(expected);
            assertThat(UnauthenticatedZooKeeperPeer.getsStatistics(member.clientPort()))
                    .isEqualTo(expected);
            assertThat(UnauthenticatedZooKeeperPeer.mayVote(member.electionPort()))
                    .isEqualTo(expected);
            try {
                leaders.add(UnauthenticatedZooKeeperPeer.mayFollow(member.quorumPort()));
            } catch (ConnectException follower) {
                // Only the leader listens there.
            }
        }
        assertThat(leaders).containsExactly(expected);
    }

    private ZooKeeperProbe client(Secret secret) {
        return new ZooKeeperProbe(
                ensemble.stream().map(EnsembleMember::clientAddress).collect(Collectors.joining(",")),
                Keyring.ofClient(secret, Optional.empty()));
    }

    private static boolean refuses(EmbeddedZooKeeper server, Secret secret) {
        var security = ZooKeeperSecurity.NONE.with(Keyring.ofClient(secret, Optional.empty()));
        return ClientLogin.isRefused(server.connectString(), security);
    }

    private static SecretHandshake.Agreement shakeHands(int port, Port kind, OptionalInt id, Secret secret)
            throws IOException {
        try (Socket socket = connect(port)) {
            return SecretHandshake.call(socket, kind, id, List.of(secret)).orElseThrow();
        }
    }

    private static boolean readsWith(int port, Optional<byte[]> ticket) throws IOException {
        try (Socket socket = openSession(port)) {
            if (ticket.isPresent()) {
                var packet = new AuthPacket(0, HandshakeTickets.SCHEME, ticket.get());
                exchange(socket, UnauthenticatedZooKeeperPeer.framed(new RequestHeader(-4, OpCode.auth), packet));
            }
            exchange(
                    socket,
                    UnauthenticatedZooKeeperPeer.framed(
                            new RequestHeader(1, OpCode.getData), new GetDataRequest("/", true)));
            return true;
        } catch (EOFException refused) {
            return false;
        }
    }

    private static Socket openSession(int port) throws IOException {
        Socket socket = connect(port);
        exchange(
                socket, UnauthenticatedZooKeeperPeer.framed(new ConnectRequest(0, 0, 600_000, 0, new byte[16], false)));
        return socket;
    }

    private static void exchange(Socket socket, byte[] request) throws IOException {
        socket.getOutputStream().write(request);
        var input = new DataInputStream(socket.getInputStream());
        input.readFully(new byte[input.readInt()]);
    }

    private static Socket connect(int port) throws IOException {
        var socket = new Socket(InetAddress.getLoopbackAddress(), port);
        socket.setSoTimeout((int) Clients.TIMEOUT.toMillis());
        return socket;
    }

    private static String modeOf(Path path) throws IOException {
        return PosixFilePermissions.toString(Files.getPosixFilePermissions(path));
    }

    private static void until(Callable<Boolean> condition) {
        await().atMost(Clients.TIMEOUT)
                .pollInterval(Duration.ofMillis(10))
                .ignoreExceptionsMatching(e -> e instanceof ConnectException || ZooKeeperException.isTransient(e))
                .until(condition);
    }
}
