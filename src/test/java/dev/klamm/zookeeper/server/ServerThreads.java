package dev.klamm.zookeeper.server;

import java.io.IOException;
import java.io.UncheckedIOException;

/** Lets tests of other packages reach the threads of an embedded server. */
public final class ServerThreads {
    private ServerThreads() {}

    /** A plain thread, like those of an embedded server's executors. The listener is called if this server fails. */
    public static Thread newServerThread(Runnable task, Runnable onServerFailed) {
        try {
            return new ServerFailure(onServerFailed).owningThreadsOf(() -> new Thread(task));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
