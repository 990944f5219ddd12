package dev.klamm.zookeeper.server;

import java.time.Duration;
import java.util.Optional;
import org.apache.kafka.common.protocol.Errors;
import org.apache.zookeeper.server.ZooKeeperServer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Carries out a {@link MembershipChange} on the leader. It blocks, on any thread. */
record MembershipChanger(MemberPeer peer, EnsembleView view, EnsembleSurvey survey) {
    private static final Logger LOG = LoggerFactory.getLogger(MembershipChanger.class);
    private static final Duration STATUS_TIMEOUT = Duration.ofSeconds(3);
    private static final Duration COMMIT_TIMEOUT = Duration.ofSeconds(10);
    private static final long POLL_MS = 5;

    /** Returns the membership once the change is committed. */
    EnsembleMembership carryOut(MembershipChange change) throws MembershipRefusal, InterruptedException {
        ZooKeeperServer leader = peer.serverIfLeading().orElseThrow(this::notLeading);
        EnsembleMembership current = view.recorded().orElseThrow(this::notLeading);
        EnsembleMembership next = change.applyTo(
                current, view.self().brokerId(), survey.ask(change.serversToAsk(current), STATUS_TIMEOUT));
        if (next.equals(current)) {
            return current;
        }
        if (!leader.isRunning()) {
            throw notLeading();
        }
        new MembershipWriter(leader).replace(next);
        long deadlineNanos = System.nanoTime() + COMMIT_TIMEOUT.toNanos();
        while (peer.isRunning() && deadlineNanos - System.nanoTime() > 0) {
            Optional<EnsembleMembership> committed = peer.committedMembership();
            if (committed.filter(now -> now.version() > current.version()).isPresent()) {
                if (!committed.get().ids().equals(next.ids())) {
                    break;
                }
                LOG.info("The members of the embedded ZooKeeper are now {}.", next.toSetting());
                return next;
            }
            Thread.sleep(POLL_MS);
        }
        throw new MembershipRefusal(
                Errors.REQUEST_TIMED_OUT,
                "The ensemble has not confirmed the change, which may still take effect.",
                "Run the command again once klamm zookeeper status shows a leader.");
    }

    private MembershipRefusal notLeading() {
        return new MembershipRefusal(
                Errors.NOT_LEADER_OR_FOLLOWER,
                "Broker " + view.self().brokerId() + " does not lead the ensemble.",
                "Try again once klamm zookeeper status shows a leader.");
    }
}
