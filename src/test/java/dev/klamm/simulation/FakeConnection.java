package dev.klamm.simulation;

import dev.klamm.metrics.ClientTraffic;
import dev.klamm.network.ClientConnection;
import dev.klamm.network.RequestContext;
import dev.klamm.network.RequestHandler;
import dev.klamm.network.SliceRecords;
import dev.klamm.protocol.Api;
import dev.klamm.security.sasl.SaslServerSession;
import io.vertx.core.Context;
import io.vertx.core.Future;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.apache.kafka.common.message.FetchResponseData;
import org.apache.kafka.common.message.ShareFetchResponseData;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.apache.kafka.common.security.auth.KafkaPrincipal;
import org.jspecify.annotations.Nullable;

/** A broker's side of one connection. It hands requests to the real handlers, one after the other. */
final class FakeConnection implements ClientConnection {
    private final Map<Api<?, ?>, RequestHandler<?, ?>> handlers;
    private final Map<Class<?>, Attachment> attachments = new LinkedHashMap<>();
    private Future<?> previous = Future.succeededFuture();

    FakeConnection(Map<Api<?, ?>, RequestHandler<?, ?>> handlers) {
        this.handlers = handlers;
    }

    <Q, R> Future<R> serve(Api<Q, R> api, short version, Q request) {
        @SuppressWarnings("unchecked") // Each handler is stored under its own API.
        var handler = (RequestHandler<Q, R>) handlers.get(api);
        Future<R> response = previous.transform(done -> handler.handle(request, new Call(version, this)))
                .map(FakeConnection::asReceived);
        previous = response;
        return response;
    }

    @Override
    public Context context() {
        throw new UnsupportedOperationException("The simulation has no event loops");
    }

    @Override
    public KafkaPrincipal principal() {
        return KafkaPrincipal.ANONYMOUS;
    }

    @Override
    public boolean isAuthenticated() {
        return true;
    }

    @Override
    public boolean isBroker() {
        return false;
    }

    @Override
    public ClientTraffic.@Nullable Counts trafficOf(String clientId) {
        return null;
    }

    @Override
    public Optional<SaslServerSession> login() {
        return Optional.empty();
    }

    @Override
    public Runnable holdUnreplicated(int bytes) {
        return () -> {};
    }

    @Override
    public String listenerName() {
        return "PLAINTEXT";
    }

    @Override
    public InetSocketAddress remoteAddress() {
        return new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);
    }

    @Override
    public <T extends Attachment> T attachment(Class<T> type, Supplier<T> factory) {
        return type.cast(attachments.computeIfAbsent(type, absent -> factory.get()));
    }

    @Override
    public void identify(String software, String softwareVersion) {}

    @Override
    public void close(String reason) {
        attachments.values().forEach(Attachment::onConnectionClosed);
        attachments.clear();
    }

    /** Slices of logs become the bytes that the wire would carry. */
    private static <R> R asReceived(R response) {
        if (response instanceof FetchResponseData fetched) {
            for (var topic : fetched.responses()) {
                for (var partition : topic.partitions()) {
                    if (partition.records() instanceof SliceRecords records) {
                        ByteBuffer bytes = ((FakeLog.Slice) records.slice()).bytes();
                        partition.setRecords(MemoryRecords.readableRecords(bytes.slice(0, records.sizeInBytes())));
                        records.slice().release();
                    }
                }
            }
        } else if (response instanceof ShareFetchResponseData acquired) {
            // Simulated members go by the acquired ranges alone.
            acquired.responses()
                    .forEach(topic -> topic.partitions().forEach(partition -> {
                        if (partition.records() instanceof SliceRecords records) {
                            records.slice().release();
                        }
                    }));
        }
        return response;
    }

    private record Call(short version, ClientConnection connection) implements RequestContext {
        @Override
        public String clientId() {
            return "simulation";
        }

        @Override
        public Runnable holdFrame() {
            return () -> {};
        }

        @Override
        public void omitResponse() {}
    }
}
