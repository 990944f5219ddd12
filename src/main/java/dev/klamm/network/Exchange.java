package dev.klamm.network;

import static java.util.Objects.requireNonNull;

import dev.klamm.protocol.Apis;
import io.vertx.core.Completable;
import java.io.IOException;
import org.apache.kafka.common.message.SaslAuthenticateResponseData;
import org.jspecify.annotations.Nullable;

/** One request, from its start until its answer has had its turn. */
final class Exchange<R> implements RequestContext, Completable<R> {
    private final Connection connection;
    private final Route<?, R> route;
    private final short version;
    private final int correlationId;
    private final String clientId;
    private final long startNanos;
    private final boolean bare;

    private boolean silent;
    private Pace.@Nullable Bill bill;
    private @Nullable R response;
    private @Nullable Throwable failure;

    Exchange(
            Connection connection,
            Route<?, R> route,
            short version,
            int correlationId,
            String clientId,
            long startNanos) {
        this.connection = connection;
        this.route = route;
        this.version = version;
        this.correlationId = correlationId;
        this.clientId = clientId;
        this.startNanos = startNanos;
        this.bare = connection.expectsBareToken();
    }

    @Override
    public short version() {
        return version;
    }

    @Override
    public String clientId() {
        return clientId;
    }

    @Override
    public ClientConnection connection() {
        return connection;
    }

    @Override
    public Runnable holdFrame() {
        return connection.holdFrame();
    }

    @Override
    public void omitResponse() {
        silent = true;
    }

    @Override
    public boolean isThrottled() {
        return bill != null && bill.isThrottled();
    }

    @Override
    public void complete(@Nullable R result, @Nullable Throwable cause) {
        if (!connection.socket().inEventLoop()) {
            connection.socket().later(() -> complete(result, cause));
            return;
        }
        response = result;
        failure = cause;
        if (result == null && cause == null) {
            failure = new IllegalStateException("The handler gave no response");
        }
        connection.scheduleTurn();
    }

    /** Only where there are quotas. */
    void setBill(Pace.Bill bill) {
        this.bill = bill;
    }

    void onHandled(long sinceNanos) {
        if (bill != null) {
            bill.addWorkSince(sinceNanos);
        }
    }

    boolean isDone() {
        return (response != null || failure != null) && (bill == null || !bill.holdsAnswerBack());
    }

    boolean isPipelined() {
        return route.isPipelined(version);
    }

    boolean isLongPoll() {
        return route.api().key() == Apis.FETCH.key();
    }

    /** Once it is done: writes the response, if there is to be one. A throw means that the connection cannot go on. */
    void answer(ResponseWriter out, long nowNanos) throws IOException {
        if (failure != null) {
            throw new IllegalStateException(route.api() + " v" + version + " failed", failure);
        }
        R answer = requireNonNull(response);
        if (silent) {
            discard();
        } else if (bare) {
            out.writeBare((SaslAuthenticateResponseData) answer);
        } else if (bill == null) {
            out.write(route.api(), version, correlationId, answer);
        } else {
            long sinceNanos = System.nanoTime();
            long before = out.sizeBytes();
            bill.noteIn(answer);
            out.write(route.api(), version, correlationId, answer);
            bill.addAnswer(answer, out.sizeBytes() - before, sinceNanos);
            bill.addWorkSince(sinceNanos);
        }
        route.countAnswer(answer, nowNanos - startNanos);
    }

    /** Once it is done: gives up a response that nobody is left to read. */
    void discard() {
        if (response != null) {
            SliceRecords.releaseAllIn(response, 0);
        }
    }
}
