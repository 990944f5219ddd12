package dev.klamm.network;

import dev.klamm.metrics.ClientTraffic;
import dev.klamm.security.sasl.SaslServerSession;
import io.vertx.core.Context;
import java.net.InetSocketAddress;
import java.util.Optional;
import java.util.function.Supplier;
import org.apache.kafka.common.security.auth.KafkaPrincipal;
import org.jspecify.annotations.Nullable;

/** An accepted connection, as handlers see it. For use on its event loop. */
public interface ClientConnection {
    /** State that a handler keeps for each connection. */
    interface Attachment {
        void onConnectionClosed();
    }

    Context context();

    String listenerName();

    InetSocketAddress remoteAddress();

    /** The principal from SASL or the client's certificate. It does not change once the client is authenticated. */
    KafkaPrincipal principal();

    /** Whether the client has completed the listener's authentication. Always true on a plaintext listener. */
    boolean isAuthenticated();

    /** Whether it is authenticated on the inter-broker listener, and has a broker's rights. */
    boolean isBroker();

    /** Where to count a request with this client id. Null on a connection that has proved to be a broker's. */
    ClientTraffic.@Nullable Counts trafficOf(String clientId);

    /** Empty on a listener without SASL. */
    Optional<SaslServerSession> login();

    /** This connection's attachment of the type, made on first use. */
    <T extends Attachment> T attachment(Class<T> type, Supplier<T> factory);

    /**
     * Counts these bytes as not yet replicated, until the caller runs the returned action, once. While there are too
     * many, the connection starts no further produce request.
     */
    Runnable holdUnreplicated(int bytes);

    /** Notes the name and version that the client gave in ApiVersions. */
    void identify(String software, String softwareVersion);

    /** Empty until the client identifies itself. */
    default String software() {
        return "";
    }

    default String softwareVersion() {
        return "";
    }

    void close(String reason);
}
