package dev.klamm.broker;

import dev.klamm.api.cluster.DescribeHealthHandler;
import dev.klamm.bus.ClusterBus;
import dev.klamm.config.BrokerConfig;
import dev.klamm.config.ListenerSettings;
import dev.klamm.config.Settings;
import dev.klamm.config.StartupException;
import dev.klamm.dashboard.DashboardVerticle;
import dev.klamm.http.HttpAccessControl;
import dev.klamm.http.HttpSecurity;
import dev.klamm.loop.LoopGroup;
import dev.klamm.monitor.LocalBroker;
import dev.klamm.network.Network;
import dev.klamm.protocol.Mirrors;
import dev.klamm.security.Authentication;
import dev.klamm.security.acl.AuditLog;
import io.vertx.core.Future;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.net.UnknownHostException;
import java.util.ArrayList;
import java.util.List;

/**
 * Starts the HTTP server in three steps. Its port is reserved first, so that a clash fails the start before anything is
 * stored. The server then answers health checks while the start continues, and serves the dashboard at its end.
 */
final class HttpServerStartup {
    private final LoopGroup loop;
    private final DashboardVerticle.Protection protection;
    private final List<ServerSocket> claims = new ArrayList<>();
    private final InetSocketAddress address;
    private final DashboardVerticle verticle;

    /** Reserves the port. It blocks, and throws {@link StartupException} for an address or key that cannot be used. */
    HttpServerStartup(
            BrokerConfig config,
            Authentication authentication,
            LoopGroup loop,
            LazyExport metrics,
            DashboardVerticle.Probes probes) {
        this.loop = loop;
        var wanted = new InetSocketAddress(config.get(Settings.DASHBOARD_HOST), config.get(Settings.DASHBOARD_PORT));
        if (wanted.isUnresolved()) {
            throw cannotListen(wanted, new UnknownHostException("unknown host"));
        }
        this.protection = new DashboardVerticle.Protection(
                config.get(Settings.DASHBOARD_TLS) ? authentication.tls(ListenerSettings.DASHBOARD) : null,
                HttpAccessControl.restrictsViews(config, wanted.getAddress().isLoopbackAddress()));
        this.address = claim(wanted);
        InetSocketAddress registry = config.find(Settings.SCHEMA_REGISTRY_PORT)
                .map(port -> claim(new InetSocketAddress(wanted.getAddress(), port)))
                .orElse(null);
        this.verticle =
                new DashboardVerticle(address, registry, scope -> metrics.get().scrape(scope), probes, protection);
    }

    URI uri() {
        String scheme = protection.tls() == null ? "http://" : "https://";
        InetAddress bound = address.getAddress();
        String host = bound.isAnyLocalAddress() ? "localhost" : bound.getHostAddress();
        return URI.create(scheme + (host.contains(":") ? "[" + host + "]" : host) + ":" + address.getPort());
    }

    /** Completes once the server listens. It stops with Vert.x. */
    Future<?> start() {
        release();
        return loop.deploy(List.of(verticle)).recover(failure -> Future.failedFuture(cannotListen(address, failure)));
    }

    /** The health check runs beside the dashboard, whose figures it needs. */
    DescribeHealthHandler healthHandler() {
        return new DescribeHealthHandler(verticle::describeHealth);
    }

    /** Connects the dashboard to the started broker. Its sampling begins after the delay. */
    void enableApi(BrokerServices base, BrokerComponents components, Network network, ClusterBus bus, long delayMs) {
        var broker = new LocalBroker(
                base.config(),
                base.identity(),
                base.metadata(),
                base.metrics(),
                components.data().traffic(),
                network.clientTraffic(),
                components.telemetry().store(),
                bus,
                components.timeline(),
                base.peers(),
                base::zooKeeper,
                base.brokerZooKeeper().ensemble(),
                base.brokerZooKeeper()::serverFault,
                base.brokerZooKeeper()::serverWarning,
                base.authentication()::firstCertificatesToExpire,
                base.logs(),
                components.data()::replicas,
                network::connections,
                components.groups(),
                components.shareGroups().progress(),
                () -> components.mirrors().handle(new Mirrors.Describe(Mirrors.ALL, false)));
        AclComponents acls = components.acls();
        var security = new HttpSecurity(
                base.authentication().passwords().orElse(null),
                acls == null ? null : acls.store().authorizer(),
                () -> acls == null ? new AuditLog(base.metrics()) : acls.audit());
        verticle.enableApi(broker, security, components.schemas(), delayMs);
    }

    void release() {
        try {
            for (ServerSocket claim : claims) {
                claim.close();
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private InetSocketAddress claim(InetSocketAddress wanted) {
        try {
            var claim = new ServerSocket(wanted.getPort(), 0, wanted.getAddress());
            claims.add(claim);
            return new InetSocketAddress(claim.getInetAddress(), claim.getLocalPort());
        } catch (IOException e) {
            release();
            throw claims.isEmpty()
                    ? cannotListen(wanted, e)
                    : new StartupException(
                            "The schema registry cannot listen on port " + wanted.getPort() + " (" + e.getMessage()
                                    + ").",
                            "Stop what uses the port, or change schema.registry.port.",
                            e);
        }
    }

    private static StartupException cannotListen(InetSocketAddress address, Throwable cause) {
        return new StartupException(
                "The dashboard cannot listen on " + address.getHostString() + ":" + address.getPort() + " ("
                        + cause.getMessage() + ").",
                "Stop what uses the port, or change dashboard.host or dashboard.port.",
                cause);
    }
}
