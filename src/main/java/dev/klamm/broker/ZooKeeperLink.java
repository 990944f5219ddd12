package dev.klamm.broker;

import dev.klamm.config.BrokerConfig;
import dev.klamm.config.EnsembleMember;
import dev.klamm.config.Settings;
import dev.klamm.config.StartupException;
import dev.klamm.log.CounterFiles;
import dev.klamm.log.LogStore;
import dev.klamm.metrics.Metrics;
import dev.klamm.zookeeper.EmbeddedZooKeeper;
import dev.klamm.zookeeper.ZooKeeperClient;
import dev.klamm.zookeeper.ZooKeeperException;
import dev.klamm.zookeeper.ZooKeeperSecurity;
import dev.klamm.zookeeper.ZooKeeperSession;
import io.vertx.core.Context;
import io.vertx.core.Future;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.zookeeper.client.ConnectStringParser;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The broker's session with ZooKeeper, and the server behind it if this broker embeds one. All of it blocks. */
final class ZooKeeperLink {
    private static final Logger LOG = LoggerFactory.getLogger(ZooKeeperLink.class);
    private static final long FIRST_NOTICE_MS = 3000;
    private static final long NOTICE_INTERVAL_MS = 30_000;
    /** Each has a connection of its own, so only a call that itself ends the connection uses them up. */
    private static final int MAX_ATTEMPTS = 20;

    private final BrokerConfig config;
    private final @Nullable EmbeddedZooKeeper server;
    private final ZooKeeperSecurity security;
    private final ZooKeeperSession session;
    /** The log directories' metadata counter. A member needs it in each election, when one of them may hang. */
    private final AtomicLong confirmedCounter;

    private ZooKeeperLink(
            BrokerConfig config,
            ZooKeeperSecurity security,
            @Nullable EmbeddedZooKeeper server,
            String connectString,
            AtomicLong confirmedCounter) {
        this.confirmedCounter = confirmedCounter;
        this.config = config;
        this.security = security;
        this.server = server;
        this.session = openSession(connectString);
    }

    /** Returns without waiting for a connection. The directory is that of this broker's server, if it runs one. */
    static ZooKeeperLink open(BrokerConfig config, Optional<Path> dataDir) {
        var security = ZooKeeperSecurity.of(config);
        var counter = new AtomicLong();
        if (!config.embedsZooKeeper()) {
            String connectString = config.find(Settings.ZOOKEEPER_CONNECT).orElseThrow();
            requireWellFormed(connectString);
            return new ZooKeeperLink(config, security, null, connectString, counter);
        }
        List<EnsembleMember> ensemble = config.embeddedEnsemble();
        if (ensemble.isEmpty()) {
            var server = EmbeddedZooKeeper.startAlone(
                    dataDir.orElseThrow(), config.get(Settings.ZOOKEEPER_EMBEDDED_PORT), security);
            return new ZooKeeperLink(config, security, server, server.connectString(), counter);
        }
        if (!security.hasTls() && config.listeners().stream().anyMatch(each -> each.hasTls() || each.hasSasl())) {
            LOG.warn("The listeners are protected, but whoever reaches the ports of the embedded ZooKeeper controls the"
                    + " cluster. Set zookeeper.ssl.client.enable, or keep those ports on a network of their own.");
        }
        counter.set(CounterFiles.read(config.logDirs()).confirmed());
        EmbeddedZooKeeper server = dataDir.map(directory -> EmbeddedZooKeeper.startMember(
                        directory,
                        config.ownMember().orElseThrow(),
                        ensemble,
                        security,
                        LogStore.inspect(config).clusterId(),
                        counter::get))
                .orElse(null);
        return new ZooKeeperLink(
                config,
                security,
                server,
                ensemble.stream().map(EnsembleMember::clientAddress).collect(Collectors.joining(",")),
                counter);
    }

    void onCounterConfirmed(long value) {
        confirmedCounter.accumulateAndGet(value, Math::max);
    }

    ZooKeeperSession session() {
        return session;
    }

    /** Whether this process is all of ZooKeeper, so that no earlier life of the broker can still be running. */
    boolean isAlone() {
        return server != null && config.embeddedEnsemble().size() <= 1;
    }

    /** Present while the embedded server is out after a fatal error. It does not block. */
    Optional<String> serverFault() {
        return server == null ? Optional.empty() : server.fault();
    }

    /** While this member is out, the restart of another could cost the ensemble its majority. It does not block. */
    Optional<String> whyNotReady() {
        return isAlone() ? Optional.empty() : serverFault().map(fault -> "the embedded ZooKeeper " + fault);
    }

    void registerMetrics(Metrics metrics) {
        metrics.gauge(
                "klamm_embedded_zookeeper_failed",
                "1 from a fatal error of this broker's ZooKeeper server until it serves again.",
                () -> serverFault().isPresent() ? 1 : 0);
    }

    String describe() {
        String kind = isAlone() ? "embedded" : "embedded ensemble";
        return session.connectString() + (server == null ? "" : " (" + kind + ", data in " + server.directory() + ")");
    }

    /** Waits without limit for an embedded ensemble, whose other members may be started much later. */
    void awaitConnection() {
        if (!config.embeddedEnsemble().isEmpty()) {
            for (long waitMs = FIRST_NOTICE_MS; !connectsWithin(waitMs); waitMs = NOTICE_INTERVAL_MS) {
                LOG.info(
                        "Waiting for {} of the {} brokers in zookeeper.embedded.servers to be up with their data, or"
                                + " at the first start for all of them ({}).",
                        config.embeddedEnsemble().size() / 2 + 1,
                        config.embeddedEnsemble().size(),
                        session.connectString());
            }
            return;
        }
        int timeoutMs = config.find(Settings.ZOOKEEPER_CONNECTION_TIMEOUT_MS)
                .orElse(config.get(Settings.ZOOKEEPER_SESSION_TIMEOUT_MS));
        if (!connectsWithin(timeoutMs)) {
            if (session.isLoginFailing()) {
                throw new StartupException(
                        "ZooKeeper at " + session.connectString() + " refuses this broker's login.",
                        "Correct the JAAS file's section Client, or give ZooKeeper that user.");
            }
            throw new StartupException(
                    "ZooKeeper at " + session.connectString() + " did not answer within " + timeoutMs + " ms.",
                    "Start it or correct zookeeper.connect. Without that setting, the broker runs its own ZooKeeper.");
        }
    }

    /**
     * Runs a step of the start on the context, and again after each loss of the connection, so it must be safe to repeat.
     * ZooKeeper has answered before, so the address is right, and it is waited for however long it is away.
     */
    <T> T untilAnswered(Context context, Supplier<Future<T>> step) {
        for (int attempt = 1; ; attempt++) {
            try {
                return Blocking.await(Blocking.on(context, step));
            } catch (ZooKeeperException | TimeoutException e) {
                if (attempt == MAX_ATTEMPTS || !(e instanceof TimeoutException || ZooKeeperException.isTransient(e))) {
                    throw e;
                }
                while (!connectsWithin(NOTICE_INTERVAL_MS)) {
                    LOG.info("The start goes on once ZooKeeper at {} is back.", session.connectString());
                }
            }
        }
    }

    Optional<String> chroot() {
        return Optional.ofNullable(new ConnectStringParser(session.connectString()).getChrootPath());
    }

    /** A session cannot create its own chroot, so that takes a second one. */
    void withoutChroot(Context context, Consumer<ZooKeeperClient> work) {
        String connectString = session.connectString();
        try (ZooKeeperSession unrooted = openSession(connectString.substring(0, connectString.indexOf('/')))) {
            work.accept(unrooted.client(context));
        }
    }

    void close() {
        session.close();
        if (server != null) {
            server.close();
        }
    }

    private ZooKeeperSession openSession(String connectString) {
        return ZooKeeperSession.open(
                connectString,
                server,
                security,
                config.get(Settings.ZOOKEEPER_SESSION_TIMEOUT_MS),
                config.get(Settings.ZOOKEEPER_MAX_IN_FLIGHT_REQUESTS));
    }

    boolean connectsWithin(long waitMs) {
        try {
            return session.awaitConnection(waitMs);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new StartupException("The start was interrupted.", "Start the broker again.", e);
        }
    }

    private static void requireWellFormed(String connectString) {
        try {
            if (new ConnectStringParser(connectString).getServerAddresses().isEmpty()) {
                throw new IllegalArgumentException("it names no server");
            }
        } catch (IllegalArgumentException e) {
            throw new StartupException(
                    "zookeeper.connect is not valid (" + e.getMessage() + ").",
                    "Write it as host:port,host:port, and end it with a chroot such as /kafka if you use one.",
                    e);
        }
    }
}
