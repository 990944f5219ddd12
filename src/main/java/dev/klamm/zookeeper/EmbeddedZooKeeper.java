package dev.klamm.zookeeper;

import dev.klamm.config.EnsembleMember;
import dev.klamm.config.StartupException;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.function.LongSupplier;
import org.apache.zookeeper.server.NIOServerCnxnFactory;

/** The real ZooKeeper server inside the broker's process: alone on loopback, or as one member of an ensemble. */
public final class EmbeddedZooKeeper implements AutoCloseable {
    /** ZooKeeper's unit of time. Sessions expire, and members are pinged, at this grain. */
    static final int TICK_MS = 200;

    static final int MIN_SESSION_TIMEOUT_MS = 2 * TICK_MS;
    static final int MAX_SESSION_TIMEOUT_MS = 600_000;

    /** What differs between a lone server and a member. */
    interface Server {
        boolean isServing();

        void stop();
    }

    static {
        // ZooKeeper reads these once for each process, and only from system properties.
        setDefault("zookeeper.preAllocSize", "256"); // KiB of transaction log, instead of 64 MiB.
        setDefault("zookeeper.nio.numSelectorThreads", "1");
        setDefault("zookeeper.nio.numWorkerThreads", "0"); // Its few clients are served on the selector's thread.
        setDefault("zookeeper.commitProcessor.numWorkerThreads", "0");
        setDefault("zookeeper.fastleader.minNotificationInterval", "20"); // A missed vote is repeated this soon.
        setDefault("zookeeper.fastleader.maxNotificationInterval", "1000");
        setDefault("zookeeper.electionPortBindRetry", "0"); // No limit.

        // Initializing this class replaces the process's handler of uncaught exceptions with one that only logs.
        Thread.UncaughtExceptionHandler ofTheProcess = Thread.getDefaultUncaughtExceptionHandler();
        var unused = new NIOServerCnxnFactory();
        Thread.setDefaultUncaughtExceptionHandler(ofTheProcess);
    }

    private final DataDirectory directory;
    private final ServerSupervisor supervisor;
    private final Purger purger;

    private EmbeddedZooKeeper(DataDirectory directory, ServerSupervisor supervisor) {
        this.directory = directory;
        this.supervisor = supervisor;
        this.purger = Purger.start(directory.path());
    }

    /** Starts a lone server on loopback; with port 0, on a free port. It is serving on return. */
    public static EmbeddedZooKeeper startAlone(Path dataDir, int port) {
        return startAlone(dataDir, port, ZooKeeperSecurity.NONE);
    }

    public static EmbeddedZooKeeper startAlone(Path dataDir, int port, ZooKeeperSecurity security) {
        return start(
                DataDirectory.claim(dataDir, OptionalInt.empty()),
                new InetSocketAddress(InetAddress.getLoopbackAddress(), port),
                security,
                LoneServer::start);
    }

    /** Starts a member, which serves once a majority of the ensemble is up. {@link MemberAdmission} says when it may vote. */
    public static EmbeddedZooKeeper startMember(Path dataDir, EnsembleMember self, List<EnsembleMember> ensemble) {
        return startMember(dataDir, self, ensemble, ZooKeeperSecurity.NONE, Optional.empty(), () -> 0);
    }

    /**
     * A member whose broker has logs of a cluster takes no other cluster's data, and founds no new one. Nor does it give up
     * its data for any that is older than the metadata counter on its broker's disks, which is read before each election.
     */
    public static EmbeddedZooKeeper startMember(
            Path dataDir,
            EnsembleMember self,
            List<EnsembleMember> ensemble,
            ZooKeeperSecurity security,
            Optional<String> clusterOfLogs,
            LongSupplier counterOfLogs) {
        var directory = DataDirectory.claim(dataDir, OptionalInt.of(self.brokerId()));
        return start(
                directory,
                new InetSocketAddress(self.host(), self.clientPort()),
                security,
                (files, port, failure) -> MemberServer.start(
                        new MemberPeer(
                                files, failure, directory, self, ensemble, security, clusterOfLogs, counterOfLogs),
                        port,
                        self));
    }

    /** For an exception that ends the calling thread. True if that is a server's, which then stops and is reopened. */
    public static boolean takeFailure(Throwable thrown) {
        return ServerFailure.reportFromThread(thrown);
    }

    /** Where clients connect. */
    public InetSocketAddress address() {
        return supervisor.address();
    }

    public Path directory() {
        return directory.path();
    }

    public String connectString() {
        String host = address().getHostString();
        return (host.contains(":") ? "[" + host + "]" : host) + ":" + address().getPort();
    }

    public boolean isServing() {
        return supervisor.isServing();
    }

    /** From a fatal error until the reopened server serves: the cause and the fix, as words that follow its name. */
    public Optional<String> fault() {
        return supervisor.fault();
    }

    @Override
    public void close() {
        purger.stop();
        supervisor.stop();
        directory.close();
    }

    private static EmbeddedZooKeeper start(
            DataDirectory directory,
            InetSocketAddress address,
            ZooKeeperSecurity security,
            ServerSupervisor.Starter starter) {
        try {
            return new EmbeddedZooKeeper(
                    directory, ServerSupervisor.start(directory.path(), address, security, starter));
        } catch (IOException | RuntimeException e) {
            directory.close();
            throw e instanceof StartupException explained
                    ? explained
                    : new StartupException(
                            "The embedded ZooKeeper cannot open its data in " + directory.path() + ": "
                                    + e.getMessage(),
                            "Check the disk, its free space and the directory's permissions. Do not put an older copy in"
                                    + " its place. A member of an ensemble copies the data anew from the others if its directory is moved away.",
                            e);
        }
    }

    private static void setDefault(String property, String value) {
        System.getProperties().putIfAbsent(property, value);
    }
}
