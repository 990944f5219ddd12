package dev.klamm.zookeeper;

import dev.klamm.config.StartupException;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import org.apache.zookeeper.server.NIOServerCnxnFactory;
import org.apache.zookeeper.server.ServerCnxn;

/** The embedded server's port for clients, without the JAAS and JMX set-up that would only delay the start. */
final class ClientPort extends NIOServerCnxnFactory {
    private static final int MAX_CONNECTIONS_PER_HOST = 200;

    static ClientPort bind(InetSocketAddress address) {
        requireFree(address);
        var port = new ClientPort();
        try {
            port.configure(address, MAX_CONNECTIONS_PER_HOST);
        } catch (IOException e) {
            throw cannotListen(address, e);
        }
        return port;
    }

    /** ZooKeeper binds its other ports late and on its own threads, where a failure would go unnoticed. */
    static void requireFree(InetSocketAddress address) {
        try (var probe = new ServerSocket()) {
            probe.setReuseAddress(true);
            probe.bind(address);
        } catch (IOException e) {
            throw cannotListen(address, e);
        }
    }

    @Override
    protected void configureSaslLogin() {}

    @Override
    public void registerConnection(ServerCnxn connection) {}

    private static StartupException cannotListen(InetSocketAddress address, IOException cause) {
        return new StartupException(
                "The embedded ZooKeeper cannot listen on " + address.getHostString() + ":" + address.getPort() + " ("
                        + cause.getMessage() + ").",
                "Stop what uses the port, or change zookeeper.embedded.port or this broker's entry in"
                        + " zookeeper.embedded.servers.",
                cause);
    }
}
