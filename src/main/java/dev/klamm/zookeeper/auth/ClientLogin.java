package dev.klamm.zookeeper.auth;

import dev.klamm.loop.FaultLog;
import dev.klamm.zookeeper.auth.SecretHandshake.Agreement;
import dev.klamm.zookeeper.auth.SecretHandshake.RefusedException;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.util.List;
import java.util.Optional;
import org.apache.zookeeper.ZooKeeper;
import org.apache.zookeeper.client.ConnectStringParser;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Obtains a {@linkplain HandshakeTickets ticket} before each connection of one client, on its send thread. */
public final class ClientLogin {
    /** What to do about a server with another secret. */
    public static final String FIX = "Give all brokers the same zookeeper.embedded.secret or, without that setting, the"
            + " same password between brokers. To change it, restart the members of the ensemble first, one at a time.";

    private static final Logger LOG = LoggerFactory.getLogger(ClientLogin.class);
    private static final int TIMEOUT_MS = 2000;

    private final ZooKeeperSecurity security;
    private final boolean runsServer;
    private final FaultLog faults;
    /** The client keeps a reference to this array, and sends its current content at the start of each connection. */
    private final byte[] ticket = new byte[Secret.BYTES];

    public ClientLogin(ZooKeeperSecurity security, boolean runsServer, FaultLog faults) {
        this.security = security;
        this.runsServer = runsServer;
        this.faults = faults;
    }

    /** Whether at least one server refuses the secrets and no server accepts them. Blocks. */
    public static boolean isRefused(String connectString, ZooKeeperSecurity security) {
        if (security.hasTls()) {
            return false;
        }
        boolean refused = false;
        for (InetSocketAddress server : new ConnectStringParser(connectString).getServerAddresses()) {
            try {
                var unused = handshake(new InetSocketAddress(server.getHostString(), server.getPort()), security);
                return false;
            } catch (RefusedException e) {
                refused = true;
            } catch (IOException e) {
                LOG.debug("ZooKeeper at {} does not answer: {}", server, e.toString());
            }
        }
        return refused;
    }

    /** Must be called before the client's first request. */
    public void attachTo(ZooKeeper client) {
        if (!security.keyring().hasNoSecret()) {
            client.addAuthInfo(HandshakeTickets.SCHEME, ticket);
        }
    }

    /** Makes the handshake, and stores its ticket. Returns whether the client may connect to the server. Blocks. */
    public boolean prepareFor(InetSocketAddress server) {
        if (security.keyring().hasNoSecret()) {
            return true;
        }
        try {
            handshake(server, security).ifPresent(this::onAgreement);
            faults.ended(server, "ZooKeeper at {} takes this broker's secret.", server);
            return true;
        } catch (RefusedException e) {
            faults.error(server, "ZooKeeper at {} cannot be used: {}. {}", server, e.getMessage(), FIX);
        } catch (IOException e) {
            LOG.debug("ZooKeeper at {} does not answer: {}", server, e.toString());
        }
        return false;
    }

    /** A broker without an embedded server learns the progress of a secret rotation only from these handshakes. */
    private void onAgreement(Agreement agreement) {
        System.arraycopy(HandshakeTickets.of(agreement), 0, ticket, 0, ticket.length);
        Keyring keyring = security.keyring();
        if (runsServer || !keyring.isRotating() || !agreement.secret().equals(keyring.configured())) {
            return;
        }
        try {
            keyring.storeConfigured();
        } catch (IOException e) {
            LOG.warn("Could not store the secret of the embedded ZooKeeper: {}", e.toString());
        }
        if (!agreement.isChanging()) {
            keyring.dropPrevious();
        }
    }

    /** Empty if the server has no handshake. That is an error unless the client's keyring has {@code NONE}. */
    private static Optional<Agreement> handshake(InetSocketAddress server, ZooKeeperSecurity security)
            throws IOException {
        List<Secret> secrets = security.keyring().all();
        try (var socket = new Socket()) {
            socket.setTcpNoDelay(true);
            socket.setSoTimeout(TIMEOUT_MS);
            socket.connect(server, TIMEOUT_MS);
            Optional<Agreement> agreement =
                    SecretHandshake.call(socket, SecretHandshake.Port.CLIENT, security.memberAt(server), secrets);
            if (agreement.isEmpty() && !secrets.contains(Secret.NONE)) {
                throw new IOException("it proves no secret");
            }
            return agreement;
        }
    }
}
