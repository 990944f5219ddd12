package dev.klamm.zookeeper.server;

import dev.klamm.config.DirectoryLock;
import dev.klamm.config.EnsembleMember;
import dev.klamm.config.HostAndPort;
import dev.klamm.config.StartupException;
import dev.klamm.zookeeper.auth.Keyring;
import dev.klamm.zookeeper.auth.Secret;
import dev.klamm.zookeeper.auth.ZooKeeperSecurity;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Timer;
import java.util.TimerTask;
import java.util.function.Function;
import java.util.function.LongSupplier;
import org.apache.kafka.common.protocol.Errors;
import org.apache.zookeeper.server.NIOServerCnxnFactory;

/** The real ZooKeeper server inside the broker's process: alone on loopback, or as one member of an ensemble. */
public final class EmbeddedZooKeeper implements AutoCloseable {
    /** ZooKeeper's tick: the granularity of session expiry, and of pings between members. */
    static final int TICK_MS = 200;

    static final int MIN_SESSION_TIMEOUT_MS = 2 * TICK_MS;
    static final int MAX_SESSION_TIMEOUT_MS = 600_000;

    /** The way on for a server with damaged data and no other member. */
    static final String RESTORE =
            "Nothing was erased. Check the disk, stop all brokers, and rebuild ZooKeeper from their"
                    + " copies of the metadata, with klamm restore and each broker's file.";

    /** ZooKeeper's own purge timer is not used, since it would first run during the start. */
    private static final long FIRST_PURGE_DELAY_MS = 10_000;

    private static final long PURGE_INTERVAL_MS = 3_600_000;

    /** What differs between a standalone server and an ensemble member. */
    interface Server {
        boolean isServing();

        default Optional<String> warning() {
            return Optional.empty();
        }

        default Optional<String> whyNotReady() {
            return Optional.empty();
        }

        /** Makes new connections use the current content of the zookeeper.ssl.* stores. */
        default void onStoresRenewed() {}

        void stop();
    }

    private interface KeyringLoader {
        Keyring in(DataDirectory directory) throws IOException;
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
        Thread.UncaughtExceptionHandler processHandler = Thread.getDefaultUncaughtExceptionHandler();
        var unused = new NIOServerCnxnFactory();
        Thread.setDefaultUncaughtExceptionHandler(processHandler);
    }

    private final DataDirectory directory;
    private final ServerSupervisor supervisor;
    private final ZooKeeperSecurity security;
    private final Timer purger = new Timer("klamm-zookeeper-purge", true);

    private EmbeddedZooKeeper(DataDirectory directory, ServerSupervisor supervisor, ZooKeeperSecurity security) {
        this.security = security;
        this.directory = directory;
        this.supervisor = supervisor;
        var purge = new TimerTask() {
            @Override
            public void run() {
                directory.purge();
            }
        };
        purger.schedule(purge, FIRST_PURGE_DELAY_MS, PURGE_INTERVAL_MS);
    }

    /** Starts a standalone server that requires no secret, like an open external ZooKeeper. */
    public static EmbeddedZooKeeper startStandalone(Path dataDir, int port) {
        return startStandalone(dataDir, port, ZooKeeperSecurity.NONE, directory -> Keyring.OPEN);
    }

    /**
     * Starts a standalone server on loopback; with port 0, on a free port. It is serving on return. It admits clients
     * that can read its directory, and clients with the shared secret unless that is {@link Secret#NONE}.
     */
    public static EmbeddedZooKeeper startStandalone(Path dataDir, int port, ZooKeeperSecurity security, Secret shared) {
        return startStandalone(
                dataDir, port, security, directory -> Keyring.ofLoneServer(directory.path(), shared, false));
    }

    /** Starts a member that asks for no secret. */
    public static EmbeddedZooKeeper startMember(Path dataDir, EnsembleMember self, List<EnsembleMember> ensemble) {
        return startMember(
                dataDir, self, ensemble, ZooKeeperSecurity.NONE, directory -> Keyring.OPEN, Optional.empty(), () -> 0);
    }

    /**
     * Starts a member, which serves once a majority of the ensemble is up. {@link VotingEligibility} says when it may
     * vote. The list gives addresses, and the members only until the ensemble has an {@link EnsembleMembership}.
     *
     * @param clusterOfLogs the cluster id in the broker's log directories. If present, the member neither copies
     *     another cluster's data nor bootstraps a new ensemble.
     * @param counterOfLogs the metadata counter in those directories, read before each election. The member does not
     *     replace its data with a leader's that is older than this.
     */
    public static EmbeddedZooKeeper startMember(
            Path dataDir,
            EnsembleMember self,
            List<EnsembleMember> ensemble,
            ZooKeeperSecurity security,
            Secret shared,
            Optional<String> clusterOfLogs,
            LongSupplier counterOfLogs) {
        KeyringLoader keyringLoader = directory -> ensemble.size() == 1
                ? Keyring.ofLoneServer(directory.path(), shared, true)
                : Keyring.ofMember(directory.path(), directory.wasEmpty(), shared);
        return startMember(dataDir, self, ensemble, security, keyringLoader, clusterOfLogs, counterOfLogs);
    }

    /** Where the server that is running in this directory listens, if one is. Blocks. */
    public static Optional<String> findRunning(Path dataDir) {
        try {
            return DirectoryLock.isHeld(dataDir) ? Optional.of(DataDirectory.addressIn(dataDir)) : Optional.empty();
        } catch (IOException e) {
            throw new StartupException(
                    "The embedded ZooKeeper in " + dataDir + " cannot be reached (" + e + ").",
                    "Run this as the broker's user, and with the broker's version of Klamm.",
                    e);
        }
    }

    /** Reports an uncaught exception. True if the thread belongs to a server, which then stops and is reopened. */
    public static boolean reportIfServerThread(Throwable thrown) {
        return ServerFailure.reportFromThread(thrown);
    }

    /** Where clients connect. */
    public InetSocketAddress address() {
        return supervisor.address();
    }

    /** The security settings, with the secrets that this server accepts. */
    public ZooKeeperSecurity security() {
        return security;
    }

    /**
     * Present while it accepts a previous secret, is no member, or has damaged data set aside. The text continues "The
     * embedded ZooKeeper ...".
     */
    public Optional<String> warning() {
        return supervisor.warning();
    }

    public Path directory() {
        return directory.path();
    }

    public String connectString() {
        return new HostAndPort(address().getHostString(), address().getPort()).toString();
    }

    public boolean isServing() {
        return supervisor.isServing();
    }

    /** Present from a fatal error until the server serves again. The text continues as in {@link #warning}. */
    public Optional<String> fault() {
        return supervisor.fault();
    }

    /** Present until a member has served, and so helps with the quorum. The text continues as in {@link #warning}. */
    public Optional<String> whyNotReady() {
        return fault().or(supervisor.server()::whyNotReady);
    }

    /** Returns the new membership once it is committed. Only the leader of an ensemble makes a change. Blocks. */
    public EnsembleMembership change(MembershipChange change) throws MembershipRefusal, InterruptedException {
        if (!(supervisor.server() instanceof MemberServer member)
                || member.peer().view().isSole()) {
            throw new MembershipRefusal(
                    Errors.INVALID_REQUEST,
                    "ZooKeeper runs in one broker alone, and becomes an ensemble only at a restart.",
                    "Give this broker and two new ones the same zookeeper.embedded.servers, start the new ones, and"
                            + " restart this one.");
        }
        return new MembershipChanger(member.peer(), member.peer().view(), new EnsembleSurvey(security))
                .carryOut(change);
    }

    @Override
    public void close() {
        purger.cancel();
        supervisor.stop();
        directory.close();
    }

    private static EmbeddedZooKeeper startStandalone(
            Path dataDir, int port, ZooKeeperSecurity security, KeyringLoader keyringLoader) {
        return start(
                DataDirectory.claim(dataDir, OptionalInt.empty()),
                new InetSocketAddress(InetAddress.getLoopbackAddress(), port),
                List.of(),
                security,
                keyringLoader,
                securityWithKeyring -> StandaloneServer::start);
    }

    private static EmbeddedZooKeeper startMember(
            Path dataDir,
            EnsembleMember self,
            List<EnsembleMember> ensemble,
            ZooKeeperSecurity security,
            KeyringLoader keyringLoader,
            Optional<String> clusterOfLogs,
            LongSupplier counterOfLogs) {
        var directory = DataDirectory.claim(dataDir, OptionalInt.of(self.brokerId()));
        return start(
                directory,
                new InetSocketAddress(self.host(), self.clientPort()),
                ensemble,
                security,
                keyringLoader,
                securityWithKeyring -> (files, port, failure) -> MemberServer.start(
                        new MemberPeer(
                                files,
                                port,
                                failure,
                                directory,
                                new EnsembleView(self, ensemble),
                                securityWithKeyring,
                                clusterOfLogs,
                                counterOfLogs),
                        port));
    }

    private static EmbeddedZooKeeper start(
            DataDirectory directory,
            InetSocketAddress address,
            List<EnsembleMember> ensemble,
            ZooKeeperSecurity security,
            KeyringLoader keyringLoader,
            Function<ZooKeeperSecurity, ServerSupervisor.Starter> starter) {
        EmbeddedZooKeeper server = null;
        try {
            ZooKeeperSecurity securityWithKeyring = security.with(keyringLoader.in(directory), ensemble);
            directory.createDatabaseFolder(); // Only now: data without a secret file would admit any client.
            server = new EmbeddedZooKeeper(
                    directory,
                    ServerSupervisor.start(
                            directory,
                            ensemble.size() > 1,
                            address,
                            securityWithKeyring,
                            starter.apply(securityWithKeyring)),
                    securityWithKeyring);
            directory.writeAddress(server.connectString());
            return server;
        } catch (IOException | RuntimeException e) {
            if (server != null) {
                server.close();
            }
            directory.close();
            throw explain(e, directory.path());
        }
    }

    private static StartupException explain(Exception failure, Path dataDir) {
        if (failure instanceof StartupException explained) {
            return explained;
        }
        if (failure instanceof DamagedDataException) {
            return new StartupException(
                    "The data of the embedded ZooKeeper in " + dataDir + " is damaged: " + failure.getMessage() + ".",
                    RESTORE,
                    failure);
        }
        return new StartupException(
                "The embedded ZooKeeper cannot open its data in " + dataDir + ": " + failure.getMessage(),
                "Check the disk, its free space and the directory's permissions. Do not put an older copy in its place."
                        + " A member of an ensemble copies the data anew if its directory is moved away.",
                failure);
    }

    private static void setDefault(String property, String value) {
        System.getProperties().putIfAbsent(property, value);
    }
}
