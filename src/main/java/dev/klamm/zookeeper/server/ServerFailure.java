package dev.klamm.zookeeper.server;

import java.io.IOException;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.zookeeper.util.ServiceUtils;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The first fatal error of one run of the embedded server. From then on its memory may differ from its disk, so that
 * run writes and acknowledges nothing more. Any thread may use it.
 */
final class ServerFailure {
    private static final Logger LOG = LoggerFactory.getLogger(ServerFailure.class);

    /** ZooKeeper has one exit hook for the whole JVM, so the calling thread identifies the server. */
    private static final InheritableThreadLocal<@Nullable ServerFailure> OF_THREAD = new InheritableThreadLocal<>();

    static {
        ServiceUtils.setSystemExitProcedure(ServerFailure::onExitRequest);
    }

    interface Io<T> {
        T run() throws IOException;
    }

    private final AtomicReference<@Nullable String> cause = new AtomicReference<>();
    private final Runnable onFailure;

    /** The listener is called once, on the thread that failed, which may hold ZooKeeper's locks. */
    ServerFailure(Runnable onFailure) {
        this.onFailure = onFailure;
    }

    Optional<String> cause() {
        return Optional.ofNullable(cause.get());
    }

    void report(String what) {
        if (cause.compareAndSet(null, what)) {
            onFailure.run();
        }
    }

    void requireNone() throws IOException {
        String what = cause.get();
        if (what != null) {
            throw new IOException(what);
        }
    }

    /** Runs the write unless the server has failed. An exception from the write is fatal to the server. */
    <T> T guard(Io<T> write) throws IOException {
        requireNone();
        try {
            return write.run();
        } catch (IOException | RuntimeException e) {
            report(e.toString());
            throw e;
        }
    }

    /** Runs the start. Failures of this thread meanwhile, and of the threads it creates, count as this server's. */
    <T> T owningThreadsOf(Io<T> start) throws IOException {
        OF_THREAD.set(this);
        try {
            return start.run();
        } finally {
            OF_THREAD.remove();
        }
    }

    /** Fails the server that the calling thread belongs to. Returns false if it belongs to none. */
    static boolean reportFromThread(Throwable thrown) {
        ServerFailure failure = OF_THREAD.get();
        if (failure == null) {
            return false;
        }
        if (failure.cause().isEmpty()) {
            LOG.error("A thread of the embedded ZooKeeper has failed.", thrown);
            failure.report("its thread " + Thread.currentThread().getName() + " failed with " + thrown);
        }
        return true;
    }

    /** Throws, because ZooKeeper's code assumes that an exit request never returns. */
    private static void onExitRequest(int code) {
        ServerFailure failure = OF_THREAD.get();
        if (failure == null) {
            LOG.error("A ZooKeeper server that belongs to no broker asked to end the process with code {}.", code);
            return;
        }
        failure.report("its thread " + Thread.currentThread().getName() + " asked to exit with code " + code);
        throw new IllegalStateException(failure.cause().orElseThrow());
    }
}
