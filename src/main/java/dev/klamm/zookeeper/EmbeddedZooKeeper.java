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
import org.apache.zookeeper.server.ServerCnxnFactory;
import org.apache.zookeeper.server.persistence.FileTxnSnapLog;
import org.apache.zookeeper.util.ServiceUtils;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The real ZooKeeper server inside the broker's process: alone on loopback, or as one member of an ensemble. */
public final class EmbeddedZooKeeper implements AutoCloseable {
    /** ZooKeeper's unit of time. Sessions expire, and members are pinged, at this grain. */
    static final int TICK_MS = 200;

    static final int MIN_SESSION_TIMEOUT_MS = 2 * TICK_MS;
    static final int MAX_SESSION_TIMEOUT_MS = 600_000;

    private static final Logger LOG = LoggerFactory.getLogger(EmbeddedZooKeeper.class);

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
        // Reads and writes of records go on without ZooKeeper, so its failure must not end the process.
        ServiceUtils.setSystemExitProcedure(code -> LOG.error(
                "The embedded ZooKeeper has failed with code {}. Check its disk, then restart this broker.", code));
    }

    private final DataDirectory directory;
    private final Server server;
    private final InetSocketAddress address;
    private final Purger purger;

    private EmbeddedZooKeeper(DataDirectory directory, Server server, InetSocketAddress address) {
        this.directory = directory;
        this.server = server;
        this.address = address;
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
                (files, port) -> MemberServer.start(
                        new MemberPeer(files, directory, self, ensemble, security, clusterOfLogs, counterOfLogs),
                        port,
                        self));
    }

    /** Where clients connect. */
    public InetSocketAddress address() {
        return address;
    }

    public Path directory() {
        return directory.path();
    }

    public String connectString() {
        String host = address.getHostString();
        return (host.contains(":") ? "[" + host + "]" : host) + ":" + address.getPort();
    }

    public boolean isServing() {
        return server.isServing();
    }

    @Override
    public void close() {
        purger.stop();
        server.stop();
        directory.close();
    }

    private interface Starter {
        Server start(FileTxnSnapLog files, ServerCnxnFactory port) throws IOException, InterruptedException;
    }

    private static EmbeddedZooKeeper start(
            DataDirectory directory, InetSocketAddress address, ZooKeeperSecurity security, Starter starter) {
        ServerCnxnFactory port = null;
        try {
            port = ClientPort.bind(address, security);
            Server server = starter.start(new DurableTxnSnapLog(directory.path().toFile()), port);
            return new EmbeddedZooKeeper(
                    directory, server, new InetSocketAddress(address.getAddress(), port.getLocalPort()));
        } catch (IOException | InterruptedException | RuntimeException e) {
            if (port != null) {
                port.shutdown();
            }
            directory.close();
            if (e instanceof InterruptedException) {
                Thread.currentThread().interrupt();
            }
            throw e instanceof StartupException explained
                    ? explained
                    : new StartupException(
                            "The embedded ZooKeeper cannot load its data in " + directory.path() + ": "
                                    + e.getMessage(),
                            "Check the disk and the directory's permissions. Do not put an older copy in its place. A"
                                    + " member of an ensemble copies the data anew from the others if its directory is moved away.",
                            e);
        }
    }

    private static void setDefault(String property, String value) {
        System.getProperties().putIfAbsent(property, value);
    }
}
