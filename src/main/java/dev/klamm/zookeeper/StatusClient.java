package dev.klamm.zookeeper;

import dev.klamm.config.EnsembleMember;
import dev.klamm.zookeeper.Handshake.Agreement;
import dev.klamm.zookeeper.Handshake.RefusedException;
import dev.klamm.zookeeper.MemberAnswer.Activity;
import dev.klamm.zookeeper.MemberAnswer.Declined;
import dev.klamm.zookeeper.MemberAnswer.Status;
import dev.klamm.zookeeper.MemberAnswer.Unreachable;
import java.io.DataInputStream;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.UnknownHostException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.ZooKeeper;
import org.apache.zookeeper.common.X509Exception;
import org.apache.zookeeper.common.X509Util;

/** Asks other members of the embedded ensemble for their status, each time on a new connection. It blocks. */
final class StatusClient {
    private static final int CONNECT_TIMEOUT_MS = 2000;
    /** The first TLS handshake of a process is slow. */
    private static final int ANSWER_TIMEOUT_MS = 5000;

    private final ZooKeeperSecurity security;
    private final X509Util quorumTls;

    StatusClient(ZooKeeperSecurity security, X509Util quorumTls) {
        this.security = security;
        this.quorumTls = quorumTls;
    }

    /** A member that proves none of the secrets counts as unreachable. */
    MemberAnswer ask(EnsembleMember member, List<Secret> secrets) throws InterruptedException {
        try {
            Optional<MemberReply> reply = greet(member, secrets);
            if (reply.isPresent()) {
                return reply.get().status();
            }
            return secrets.contains(Secret.NONE)
                    ? askAsClient(member)
                    : new Unreachable("it proves no secret, and may run Klamm 0.1");
        } catch (RefusedException e) {
            return new Unreachable("it has another secret", true);
        } catch (IOException | RuntimeException e) {
            return new Unreachable(member.host() + ":" + member.electionPort() + ": " + e.getMessage());
        }
    }

    /** Empty if the member closes the connection at once, as one of Klamm 0.1 does. */
    Optional<MemberReply> greet(EnsembleMember member, List<Secret> secrets) throws IOException {
        // Resolved anew each time, since a member's name may appear late, or come back with another address.
        var address = new InetSocketAddress(member.host(), member.electionPort());
        if (address.isUnresolved()) {
            throw new UnknownHostException("the name " + member.host() + " is unknown");
        }
        try (Socket socket = security.hasTls() ? quorumTls.createSSLSocket() : new Socket()) {
            socket.setTcpNoDelay(true);
            socket.setSoTimeout(ANSWER_TIMEOUT_MS);
            socket.connect(address, CONNECT_TIMEOUT_MS);
            Optional<Agreement> agreement =
                    Handshake.call(socket, Handshake.Port.ELECTION, OptionalInt.of(member.brokerId()), secrets);
            return agreement.isEmpty()
                    ? Optional.empty()
                    : Optional.of(MemberReply.decode(
                            agreement.get(), new DataInputStream(socket.getInputStream()).readUTF()));
        } catch (X509Exception | RuntimeException e) {
            throw new IOException(e.getMessage(), e);
        }
    }

    /** A member of Klamm 0.1 can be asked only this way, and only while it serves. */
    private MemberAnswer askAsClient(EnsembleMember member) throws IOException, InterruptedException {
        var client = new ZooKeeper(member.clientAddress(), ANSWER_TIMEOUT_MS, event -> {}, security.clientConfig());
        try {
            return serving(Optional.of(ClusterIdZnode.parse(client.getData(Znodes.CLUSTER_ID, false, null))
                    .id()));
        } catch (KeeperException e) {
            return e.code() == KeeperException.Code.NONODE ? serving(Optional.empty()) : new Declined();
        } finally {
            // Without a connection, closing takes up to two seconds, and an election may be waiting for this thread.
            var closing = new Thread(() -> close(client), "klamm-zookeeper-status");
            closing.setDaemon(true);
            closing.start();
        }
    }

    private static Status serving(Optional<String> clusterId) {
        return new Status(Activity.SERVING, 0, clusterId.isEmpty(), false, clusterId, clusterId, Map.of());
    }

    private static void close(ZooKeeper client) {
        try {
            client.close();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
