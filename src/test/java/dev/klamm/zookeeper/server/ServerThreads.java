package dev.klamm.zookeeper.server;

import java.io.IOException;
import java.io.UncheckedIOException;

/** Lets tests of other packages reach the threads of an embedded server. */
public final class ServerThreads {
    private ServerThreads() {}

    /** A plain thread, as the executors of an embedded server have. The listener hears that this server has failed. */
    public static Thread newServerThread(Runnable task, Runnable onServerFailed) {
        try {
            return new ServerFailure(onServerFailed).owningThreadsOf(() -> new Thread(task));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
