package dev.klamm.bus;

import dev.klamm.loop.FaultLog;
import dev.klamm.loop.UnexpectedErrors;
import dev.klamm.security.tls.ListenerTls;
import dev.klamm.zookeeper.ZooKeeperClient;
import dev.klamm.zookeeper.ZooKeeperSession;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.VertxBuilder;
import io.vertx.core.VertxOptions;
import io.vertx.core.eventbus.DeliveryOptions;
import io.vertx.core.eventbus.Message;
import io.vertx.core.json.JsonObject;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Carries metrics and events between brokers as JSON, never commands. Delivery is at most once: what is published while
 * a broker is off the bus is lost. Subscriptions outlive ZooKeeper sessions. Any thread may call it.
 */
public final class ClusterBus implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(ClusterBus.class);
    private static final long RETRY_MS = 5000;
    private static final long REQUEST_TIMEOUT_MS = 5000;
    private static final long CLOSE_TIMEOUT_MS = 5000;
    private static final int FAILURE_CODE = 500;

    /** Where the bus listens, the name by which other brokers reach it, and its TLS certificates, if any. */
    public record Address(String host, int port, String advertisedHost, Optional<ListenerTls> tls) {}

    private record Subscription(String address, Context context, Consumer<Message<JsonObject>> handler) {}

    private final FaultLog faults = new FaultLog(LOG);
    private final ZooKeeperSession session;
    private final int brokerId;
    private final Address address;
    private final Function<VertxOptions, VertxBuilder> builder;

    /** Inherited by Curator's and Vert.x's threads. Records do not depend on the bus, so only an Error is fatal. */
    private final ThreadGroup threads = new ThreadGroup("klamm-cluster-bus") {
        @Override
        public void uncaughtException(Thread thread, Throwable thrown) {
            if (thrown instanceof Error) {
                super.uncaughtException(thread, thrown);
            } else {
                LOG.warn("The cluster bus failed unexpectedly. Records are not affected.", thrown);
            }
        }
    };

    /** The one thread that joins and leaves the bus, and owns the subscriptions. */
    private final ScheduledThreadPoolExecutor membershipThread =
            new ScheduledThreadPoolExecutor(1, task -> new Thread(threads, task, "klamm-cluster-bus"));

    private final List<Subscription> subscriptions = new ArrayList<>();
    private volatile long wantedSessionId = ZooKeeperClient.NO_SESSION;
    private volatile @Nullable BusMembership membership;

    public ClusterBus(
            ZooKeeperSession session, int brokerId, Address address, Function<VertxOptions, VertxBuilder> builder) {
        this.builder = builder;
        this.session = session;
        this.brokerId = brokerId;
        this.address = address;
        membershipThread.setExecuteExistingDelayedTasksAfterShutdownPolicy(false);
        address.tls().ifPresent(tls -> tls.onChange(renewed -> onMembershipThread(0, this::rejoin)));
    }

    /** Joins in the background, and again in each new ZooKeeper session. Call it on the ZooKeeper client's context. */
    public void join(ZooKeeperClient zooKeeper) {
        zooKeeper.onSession(event -> switchToSession(zooKeeper.sessionId()));
        switchToSession(zooKeeper.sessionId());
    }

    /** The brokers on the bus, in order; none while this one is off it. */
    public List<Integer> members() {
        BusMembership current = membership;
        return current == null ? List.of() : current.brokerIds();
    }

    /** Sends to the subscribers on every broker, this one included. */
    public void publish(String subject, JsonObject message) {
        BusMembership current = membership;
        if (current != null) {
            current.eventBus().publish(subject, message);
        }
    }

    /** The subject must have no slash, since it names a znode. */
    public void subscribe(String subject, Context context, Consumer<JsonObject> listener) {
        add(new Subscription(subject, context, message -> listener.accept(message.body())));
    }

    /** Sends a request to one broker, and completes on the context. Fails on a timeout, or if either is off the bus. */
    public Future<JsonObject> request(int toBrokerId, String subject, JsonObject request, Context context) {
        BusMembership current = membership;
        if (current == null) {
            return Future.failedFuture("Broker " + brokerId + " is not on the cluster bus.");
        }
        Future<JsonObject> answer = current.eventBus()
                .<JsonObject>request(
                        subject + "." + toBrokerId, request, new DeliveryOptions().setSendTimeout(REQUEST_TIMEOUT_MS))
                .map(Message::body);
        return Future.fromCompletionStage(answer.toCompletionStage(), context);
    }

    /** Handles the requests that are sent to this broker on a subject. */
    public void answer(String subject, Context context, Function<JsonObject, Future<JsonObject>> responder) {
        add(new Subscription(
                subject + "." + brokerId,
                context,
                message -> responder
                        .apply(message.body())
                        .onComplete(message::reply, failure -> message.fail(FAILURE_CODE, failure.toString()))));
    }

    /** Blocks. */
    @Override
    public void close() {
        switchToSession(ZooKeeperClient.NO_SESSION);
        membershipThread.shutdown();
        try {
            if (!membershipThread.awaitTermination(CLOSE_TIMEOUT_MS, TimeUnit.MILLISECONDS)) {
                membershipThread.shutdownNow();
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private void add(Subscription subscription) {
        onMembershipThread(0, () -> {
            subscriptions.add(subscription);
            BusMembership current = membership;
            if (current != null) {
                listen(current, subscription);
            }
        });
    }

    private void switchToSession(long sessionId) {
        wantedSessionId = sessionId;
        onMembershipThread(0, this::reconcile);
    }

    private void rejoin() {
        leave();
        reconcile();
    }

    private void leave() {
        BusMembership current = membership;
        membership = null;
        if (current != null) {
            current.leave();
        }
    }

    /** Leaves the bus if it was joined in another ZooKeeper session than the wanted one, and joins in that one. */
    private void reconcile() {
        BusMembership current = membership;
        if (current != null) {
            if (current.sessionId() == wantedSessionId) {
                return;
            }
            leave();
        }
        if (wantedSessionId == ZooKeeperClient.NO_SESSION || membershipThread.isShutdown()) {
            return;
        }
        try {
            BusMembership joined =
                    BusMembership.join(session, brokerId, address, address.tls().map(ListenerTls::current), builder);
            subscriptions.forEach(subscription -> listen(joined, subscription));
            membership = joined;
            faults.ended(this, "This broker has joined the cluster bus.");
        } catch (Exception e) {
            faults.warn(
                    this,
                    "Could not join the cluster bus on {}:{} ({}). Records are not affected.",
                    address.host(),
                    address.port(),
                    e.toString());
            onMembershipThread(RETRY_MS, this::reconcile);
        }
    }

    private static void listen(BusMembership membership, Subscription subscription) {
        membership
                .eventBus()
                .<JsonObject>consumer(
                        subscription.address(),
                        message -> subscription
                                .context()
                                .runOnContext(ignored -> subscription.handler().accept(message)));
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The tasks report their own failures.
    private void onMembershipThread(long delayMs, Runnable task) {
        try {
            // The executor would swallow a throwable. It goes to the bus's thread group, which passes on only an Error.
            membershipThread.schedule(() -> UnexpectedErrors.runOrStopBroker(task), delayMs, TimeUnit.MILLISECONDS);
        } catch (RejectedExecutionException e) {
            LOG.debug("The cluster bus is closed.", e);
        }
    }
}
