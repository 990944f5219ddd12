package dev.klamm.network;

import io.vertx.core.Context;
import java.net.InetSocketAddress;
import java.util.function.Supplier;

/** An accepted connection, as handlers see it. For use on its event loop. */
public interface ClientConnection {
    /** State that a handler keeps for each connection. */
    interface Attachment {
        void onConnectionClosed();
    }

    Context context();

    String listenerName();

    InetSocketAddress remoteAddress();

    /** This connection's attachment of the type, made on first use. */
    <T extends Attachment> T attachment(Class<T> type, Supplier<T> factory);

    /** Notes the name and version that the client gave in ApiVersions. */
    void identify(String software, String softwareVersion);

    void close(String reason);
}
