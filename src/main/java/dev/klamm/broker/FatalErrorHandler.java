package dev.klamm.broker;

import dev.klamm.config.StartupException;
import dev.klamm.loop.UnexpectedErrors;
import dev.klamm.zookeeper.server.EmbeddedZooKeeper;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ForkJoinWorkerThread;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Receives the errors that stop a broker. Any thread may report, during or after the start. The first cause counts. */
final class FatalErrorHandler {
    private static final Logger LOG = LoggerFactory.getLogger(FatalErrorHandler.class);

    private final CompletableFuture<StartupException> cause = new CompletableFuture<>();
    private final Broker.Host host;
    private volatile boolean aborted;
    private volatile boolean stopping;

    FatalErrorHandler(Broker.Host host) {
        this.host = host;
    }

    /** Stops a broker that works but must not continue. Its logs are flushed, and the shutdown is marked clean. */
    void giveUp(StartupException reason) {
        cause.complete(reason);
    }

    /** Stops a broker that no longer works. A standalone process halts at once, waiting for no loop or disk. */
    void abort(StartupException reason) {
        aborted = true;
        host.onAbort(reason);
        cause.complete(reason);
    }

    /** For a throwable that nothing has handled. */
    void onUncaught(Throwable thrown) {
        Error error = UnexpectedErrors.errorIn(thrown);
        if (error == null && EmbeddedZooKeeper.reportIfServerThread(thrown)) {
            return;
        }
        if (error == null && stopping) {
            // Components that have stopped reject the last tasks of those that have not.
            LOG.debug("A task failed while the broker was stopping.", thrown);
            return;
        }
        aborted = true;
        if (error instanceof OutOfMemoryError exhausted) {
            host.onOutOfMemory(exhausted);
        }
        abort(explain(Thread.currentThread(), error == null ? thrown : error));
    }

    void onStopping() {
        stopping = true;
    }

    CompletableFuture<StartupException> cause() {
        return cause;
    }

    boolean isAborted() {
        return aborted;
    }

    /** A thread inherits the group of its creator, so this group also holds the threads of the broker's libraries. */
    ThreadGroup newThreadGroup() {
        return new ThreadGroup("klamm-broker") {
            @Override
            public void uncaughtException(Thread thread, Throwable thrown) {
                try {
                    if (thread instanceof ForkJoinWorkerThread) {
                        // The JDK's common pool also runs the tasks of an application that embeds the broker.
                        super.uncaughtException(thread, thrown);
                    } else {
                        onUncaught(thrown);
                    }
                } catch (OutOfMemoryError again) {
                    host.onOutOfMemory(again);
                }
            }
        };
    }

    private static StartupException explain(Thread thread, Throwable thrown) {
        return new StartupException(
                "The thread " + thread.getName() + " failed with " + thrown + ".",
                thrown instanceof OutOfMemoryError
                        ? "Give Java more memory (-Xmx, -XX:MaxDirectMemorySize), then start the broker again."
                        : "Start the broker again, and report this with the stack trace: it is a fault in Klamm.",
                thrown);
    }
}
