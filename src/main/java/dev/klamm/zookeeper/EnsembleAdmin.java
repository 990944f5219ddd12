package dev.klamm.zookeeper;

import static java.util.stream.Collectors.joining;

import dev.klamm.config.BrokerConfig;
import dev.klamm.config.EnsembleMember;
import dev.klamm.zookeeper.server.EmbeddedZooKeeper;
import dev.klamm.zookeeper.server.EnsembleMembership;
import dev.klamm.zookeeper.server.EnsembleStatus;
import dev.klamm.zookeeper.server.EnsembleStatus.Kind;
import dev.klamm.zookeeper.server.EnsembleStatus.Member;
import dev.klamm.zookeeper.server.EnsembleStatus.State;
import dev.klamm.zookeeper.server.EnsembleSurvey;
import dev.klamm.zookeeper.server.MembershipChange;
import dev.klamm.zookeeper.server.MembershipRefusal;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Shows and changes the members of a broker's ZooKeeper, and keeps the broker's session on the present ones. No method
 * blocks, and a future completes on the event loop of the caller.
 */
public final class EnsembleAdmin {
    private static final Logger LOG = LoggerFactory.getLogger(EnsembleAdmin.class);

    /** Short enough for a scrape of the metrics to wait for it. */
    private static final Duration STATUS_TIMEOUT = Duration.ofMillis(1500);

    private final BrokerConfig config;
    private final int brokerId;
    private final ZooKeeperSession session;
    private final @Nullable EmbeddedZooKeeper server;
    private volatile EnsembleMembership membership;

    /** The latest survey and the latest change. Only one of each runs at a time, on a thread of its own. */
    private CompletableFuture<List<Member>> survey = CompletableFuture.completedFuture(List.of());

    private CompletableFuture<EnsembleMembership> change;

    public EnsembleAdmin(
            BrokerConfig config, int brokerId, ZooKeeperSession session, @Nullable EmbeddedZooKeeper server) {
        this.config = config;
        this.brokerId = brokerId;
        this.session = session;
        this.server = server;
        this.membership = EnsembleMembership.foundedBy(config.embeddedEnsemble());
        this.change = CompletableFuture.completedFuture(membership);
    }

    /** Call it on the client's loop. */
    public void follow(ZooKeeperClient zooKeeper) {
        if (!config.embeddedEnsemble().isEmpty()) {
            zooKeeper.watch(EnsembleMembership.PATH, () -> read(zooKeeper));
            read(zooKeeper);
        }
    }

    public Future<EnsembleStatus> describe() {
        if (!config.embedsZooKeeper()) {
            return Future.succeededFuture(statusOf(Kind.EXTERNAL, List.of()));
        }
        if (server != null && config.embeddedEnsemble().size() <= 1) {
            String entry = brokerId + "@" + server.connectString();
            Member lone = server.isServing()
                    ? new Member(brokerId, entry, State.LEADER, null)
                    : new Member(
                            brokerId,
                            entry,
                            State.UNREACHABLE,
                            "it " + server.fault().orElse("does not serve"));
            return Future.succeededFuture(statusOf(Kind.LONE, List.of(lone)));
        }
        return onCallersLoop(surveyUnderWay())
                .map(members -> statusOf(members.size() == 1 ? Kind.LONE : Kind.ENSEMBLE, members));
    }

    /** Fails with a {@link MembershipRefusal}. */
    public synchronized Future<EnsembleMembership> change(MembershipChange wanted) {
        EmbeddedZooKeeper own = server;
        if (!config.embedsZooKeeper()) {
            return refuse(Errors.INVALID_REQUEST, "ZooKeeper is external.", "Change its members with its own tools.");
        }
        if (own == null) {
            return refuse(Errors.NOT_LEADER_OR_FOLLOWER, "Broker " + brokerId + " runs no member.", "Ask the leader.");
        }
        if (!change.isDone()) {
            return refuse(Errors.REASSIGNMENT_IN_PROGRESS, "Another change is under way.", "Try again after it.");
        }
        change = inBackground("klamm-zookeeper-change", () -> own.change(wanted));
        return onCallersLoop(change);
    }

    /** Present if this broker is a member that its own list lacks. The text continues "The embedded ZooKeeper ...". */
    public Optional<String> whyMemberDoesNotRun() {
        return membership
                .member(brokerId)
                .filter(entry -> config.ownMember().isEmpty())
                .map(entry -> "does not run, though the quorum counts on it. Put " + entry
                        + " into zookeeper.embedded.servers and restart that broker, or run: klamm zookeeper remove "
                        + brokerId);
    }

    private void read(ZooKeeperClient zooKeeper) {
        zooKeeper
                .get(EnsembleMembership.PATH)
                .onSuccess(stored -> stored.flatMap(znode -> EnsembleMembership.parse(znode.data()))
                        .map(recorded -> recorded.withAddressesOf(config.embeddedEnsemble()))
                        .ifPresent(this::onMembership));
    }

    private void onMembership(EnsembleMembership latest) {
        boolean changed = !latest.members().equals(membership.members());
        membership = latest;
        if (!changed) {
            return;
        }
        session.updateServers(
                latest.members().stream().map(EnsembleMember::clientAddress).collect(joining(",")));
        if (!latest.members()
                .equals(EnsembleMembership.foundedBy(config.embeddedEnsemble()).members())) {
            LOG.warn(
                    "The members of the embedded ZooKeeper are {}, and zookeeper.embedded.servers says otherwise. Only"
                            + " klamm zookeeper add and remove change them. Correct the setting before the next start.",
                    latest.toSetting());
        }
    }

    private synchronized CompletableFuture<List<Member>> surveyUnderWay() {
        if (survey.isDone()) {
            survey = inBackground(
                    "klamm-zookeeper-survey",
                    () -> new EnsembleSurvey(session.security())
                            .members(membership, config.embeddedEnsemble(), STATUS_TIMEOUT));
        }
        return survey;
    }

    private EnsembleStatus statusOf(Kind kind, List<Member> members) {
        return new EnsembleStatus(kind, session.connectString(), session.isConnected(), members);
    }

    private static <T> Future<T> refuse(Errors error, String cause, String fix) {
        return Future.failedFuture(new MembershipRefusal(error, cause, fix));
    }

    private static <T> Future<T> onCallersLoop(CompletableFuture<T> work) {
        return Future.fromCompletionStage(work, Vertx.currentContext());
    }

    private static <T> CompletableFuture<T> inBackground(String threadName, Callable<T> task) {
        var outcome = new CompletableFuture<T>();
        var thread = new Thread(
                () -> {
                    try {
                        outcome.complete(task.call());
                    } catch (Exception e) {
                        outcome.completeExceptionally(e);
                    }
                },
                threadName);
        thread.setDaemon(true);
        thread.start();
        return outcome;
    }
}
