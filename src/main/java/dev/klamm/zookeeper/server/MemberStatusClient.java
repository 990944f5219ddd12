package dev.klamm.zookeeper.server;

import dev.klamm.config.EnsembleMember;
import dev.klamm.zookeeper.auth.Secret;
import dev.klamm.zookeeper.auth.SecretHandshake;
import dev.klamm.zookeeper.auth.SecretHandshake.Agreement;
import dev.klamm.zookeeper.auth.SecretHandshake.RefusedException;
import dev.klamm.zookeeper.auth.ZooKeeperSecurity;
import dev.klamm.zookeeper.server.MemberStatusResult.Activity;
import dev.klamm.zookeeper.server.MemberStatusResult.Declined;
import dev.klamm.zookeeper.server.MemberStatusResult.Status;
import dev.klamm.zookeeper.server.MemberStatusResult.Unreachable;
import dev.klamm.zookeeper.znode.ClusterIdZnode;
import dev.klamm.zookeeper.znode.ZnodePaths;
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
record MemberStatusClient(ZooKeeperSecurity security, X509Util quorumTls) {
    private static final int CONNECT_TIMEOUT_MS = 2000;
    /** The first TLS handshake of a process is slow. */
    private static final int RESPONSE_TIMEOUT_MS = 5000;

    /** A member that proves none of the secrets counts as unreachable. */
    MemberStatusResult ask(EnsembleMember member, List<Secret> secrets) throws InterruptedException {
        try {
            Optional<MemberStatusResponse> reply = requestStatus(member, secrets);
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
    Optional<MemberStatusResponse> requestStatus(EnsembleMember member, List<Secret> secrets) throws IOException {
        // Resolved anew each time, since a member's name may appear late, or come back with another address.
        var address = new InetSocketAddress(member.host(), member.electionPort());
        if (address.isUnresolved()) {
            throw new UnknownHostException("the name " + member.host() + " is unknown");
        }
        try (Socket socket = security.hasTls() ? quorumTls.createSSLSocket() : new Socket()) {
            socket.setTcpNoDelay(true);
            socket.setSoTimeout(RESPONSE_TIMEOUT_MS);
            socket.connect(address, CONNECT_TIMEOUT_MS);
            Optional<Agreement> agreement = SecretHandshake.call(
                    socket, SecretHandshake.Port.ELECTION, OptionalInt.of(member.brokerId()), secrets);
            return agreement.isEmpty()
                    ? Optional.empty()
                    : Optional.of(MemberStatusResponse.decode(
                            agreement.get(), new DataInputStream(socket.getInputStream()).readUTF()));
        } catch (X509Exception | RuntimeException e) {
            throw new IOException(e.getMessage(), e);
        }
    }

    /** Asks through the client port. A member of Klamm 0.1 can be asked only this way, and only while it serves. */
    private MemberStatusResult askAsClient(EnsembleMember member) throws IOException, InterruptedException {
        var client = new ZooKeeper(member.clientAddress(), RESPONSE_TIMEOUT_MS, event -> {}, security.clientConfig());
        try {
            return serving(Optional.of(ClusterIdZnode.parse(client.getData(ZnodePaths.CLUSTER_ID, false, null))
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
        return new Status(
                Activity.SERVING, 0, clusterId.isEmpty(), false, clusterId, clusterId, Map.of(), Optional.empty());
    }

    private static void close(ZooKeeper client) {
        try {
            client.close();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
