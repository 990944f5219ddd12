package dev.klamm.zookeeper.server;

import dev.klamm.config.EnsembleMember;
import dev.klamm.loop.Backoff;
import dev.klamm.loop.FaultLog;
import dev.klamm.zookeeper.server.MemberStatusResult.Activity;
import dev.klamm.zookeeper.server.MemberStatusResult.Status;
import dev.klamm.zookeeper.server.MemberStatusResult.Unreachable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;
import org.apache.zookeeper.server.quorum.Election;
import org.apache.zookeeper.server.quorum.QuorumPeer.ServerState;
import org.apache.zookeeper.server.quorum.Vote;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.event.Level;

/**
 * Repeats ZooKeeper's election until it has an outcome that this member accepts, by the rules of
 * {@link VotingEligibility} and {@link EnsembleMembership}. The peer's thread owns its state, and other threads read
 * what is volatile.
 */
final class MemberElection implements Election {
    private static final Logger LOG = LoggerFactory.getLogger(MemberElection.class);

    /** How long a refused leader gets no vote: enough to elect another, but it may return with the right data. */
    private static final long REFUSAL_NANOS = TimeUnit.SECONDS.toNanos(10);

    /** How long a member that has just started waits for others that are starting too. */
    private static final long START_GRACE_NANOS = TimeUnit.SECONDS.toNanos(5);
    /**
     * How long a member with older data gets no vote: enough for the member with the newest data to join the election.
     * It is limited because that newest data may turn out to be uncommitted.
     */
    private static final long LAGGING_MEMBER_REFUSAL_NANOS = TimeUnit.SECONDS.toNanos(2);

    private final MemberPeer peer;
    private final EnsembleView view;
    private final MemberLogin login;
    private final ServerFailure failure;
    private final Path directory;
    private final LongSupplier counterOfLogs;
    private final int ownId;
    private final Backoff backoff = new Backoff(25, 500);

    /** As of the beginning of the last election. */
    private volatile Status status = Status.UNDETERMINED;

    private volatile boolean takesPart;
    private volatile boolean abstains;
    private volatile boolean hasServed;

    /** What a leader's status is checked against: this member's own, or that of the standalone server it joins. */
    private Status referenceStatus = Status.UNDETERMINED;

    /**
     * The metadata counter on the broker's disks. It is read before any leader is asked for its status, so a leader
     * that has all committed changes reports at least this value.
     */
    private long confirmedCounter;

    private long beganNanos;
    private boolean startGraceHasPassed;
    private boolean refusedSnapshot;
    private boolean viewIsOutdated;

    /** Reset whenever this member serves. Separate, so that many wait messages cannot suppress a refusal's message. */
    private FaultLog waitLog = new FaultLog(LOG);

    private FaultLog refusalLog = new FaultLog(LOG);

    MemberElection(
            MemberPeer peer,
            EnsembleView view,
            MemberLogin login,
            ServerFailure failure,
            Path directory,
            LongSupplier counterOfLogs) {
        this.peer = peer;
        this.view = view;
        this.login = login;
        this.failure = failure;
        this.directory = directory;
        this.counterOfLogs = counterOfLogs;
        this.ownId = view.self().brokerId();
        this.takesPart = view.isSole();
    }

    @Override
    public Vote lookForLeader() throws InterruptedException {
        beganNanos = System.nanoTime();
        if (refusedSnapshot) {
            refusedSnapshot = false;
            pause();
        }
        while (true) {
            try {
                Optional<Vote> outcome = elect();
                if (outcome.isPresent()) {
                    return outcome.get();
                }
            } catch (DamagedDataException e) {
                takesPart = false;
                failure.report("its data is damaged: " + e.getMessage());
            } catch (IOException | RuntimeException e) {
                takesPart = false;
                log(Level.ERROR, "cannot take part in an election with the data in " + directory + ": " + e);
            }
            peer.setPeerState(ServerState.LOOKING);
            pause();
        }
    }

    @Override
    public void shutdown() {
        peer.getElectionAlg().shutdown();
    }

    Status status() {
        return status;
    }

    boolean takesPart() {
        return takesPart;
    }

    boolean abstains() {
        return abstains;
    }

    boolean hasServed() {
        return hasServed;
    }

    void onSynchronizing() {
        status = status.with(Activity.SYNCHRONIZING);
    }

    void onServing() {
        hasServed = true;
        backoff.reset();
        waitLog = new FaultLog(LOG);
        refusalLog = new FaultLog(LOG);
    }

    void checkSnapshot(Status snapshot) throws IOException {
        if (!accepts(peer.getCurrentVote().getId(), snapshot)) {
            refusedSnapshot = true;
            throw new IOException("The leader's snapshot is not of this member's cluster.");
        }
    }

    /** Empty if the member must wait, or the election must be repeated. */
    private Optional<Vote> elect() throws InterruptedException, IOException {
        failure.requireNone();
        status = peer.loadStatus(hasServed ? Activity.ELECTING : Activity.STARTING);
        referenceStatus = status;
        confirmedCounter = counterOfLogs.getAsLong();
        if (hasServed && view.isMember() && !viewIsOutdated) {
            return vote(true); // A failover does not wait for the status of the member that has failed.
        }
        takesPart = false;
        if (status.isEmpty()) {
            peer.secretRotation().joinWhileEmpty();
        }
        Map<Integer, MemberStatusResult> results = askOthers();
        Optional<EnsembleMembership> later = MembershipRules.laterThan(status, results.values());
        if (view.adopt(later)) {
            results = askOthers();
        }
        Optional<EnsembleMember> twin = serverWithOwnId(later);
        if (twin.isPresent()) {
            log(
                    Level.WARN,
                    "takes no part, since the ensemble has " + twin.get() + " under that id. Stop this broker or, if it"
                            + " is to replace that one, run: klamm zookeeper remove " + ownId);
            return Optional.empty();
        }
        if (!view.isMember()) {
            return followWithoutVote(results);
        }
        results.keySet().retainAll(view.membership().ids());
        if (status.isEmpty()) {
            return voteAsEmptyMember(results);
        }
        return hasServed ? vote(true) : voteAfterStart(results);
    }

    private Optional<Vote> voteAsEmptyMember(Map<Integer, MemberStatusResult> others) throws InterruptedException {
        VotingEligibility eligibility = VotingEligibility.ofEmptyMember(status, others);
        if (eligibility instanceof VotingEligibility.Wait wait) {
            log(Level.INFO, "has no data, and waits. " + wait.reason());
            return Optional.empty();
        }
        if (eligibility instanceof VotingEligibility.Extend extension) {
            referenceStatus = extension.lone();
        }
        abstains = eligibility instanceof VotingEligibility.Copy;
        return vote(eligibility instanceof VotingEligibility.Bootstrap);
    }

    private Optional<Vote> voteAfterStart(Map<Integer, MemberStatusResult> others) throws InterruptedException {
        startGraceHasPassed |= System.nanoTime() - beganNanos > START_GRACE_NANOS;
        Optional<String> reason =
                VotingEligibility.reasonToAwaitAll(ownId, status, confirmedCounter, others, startGraceHasPassed);
        if (reason.isPresent()) {
            log(Level.INFO, reason.get());
            return Optional.empty();
        }
        VotingEligibility.behind(status, others).forEach(id -> view.withholdVoteFrom(id, LAGGING_MEMBER_REFUSAL_NANOS));
        return vote(true);
    }

    private Optional<Vote> vote(boolean isEligibleToLead) throws InterruptedException {
        takesPart = true;
        viewIsOutdated = false;
        Vote vote;
        var watch = ElectionWatch.start(() ->
                view.differsFrom(MembershipRules.laterThan(status, askOthers().values())));
        try (watch) {
            vote = peer.getElectionAlg().lookForLeader();
        } catch (InterruptedException e) {
            if (!watch.hasInterrupted()) {
                throw e;
            }
            viewIsOutdated = true;
            return Optional.empty();
        } finally {
            abstains = false;
        }
        if (vote == null) {
            return Optional.empty();
        }
        peer.setCurrentVote(vote); // Other members receive this vote from now on, also during the status request.
        boolean accepted = vote.getId() == ownId ? isEligibleToLead && view.mayLead() : mayFollow((int) vote.getId());
        return accepted ? Optional.of(vote) : Optional.empty();
    }

    /**
     * A server that is no member keeps a copy, so that it can be added at any time. It follows only a leader that
     * serves already, since it might be empty, and a new leader might count it by a membership that it has not seen.
     */
    private Optional<Vote> followWithoutVote(Map<Integer, MemberStatusResult> others) throws InterruptedException {
        Optional<EnsembleMember> leader = MembershipRules.leaderAmong(others.values())
                .flatMap(id -> view.membership().member(id));
        if (leader.isEmpty()) {
            log(Level.INFO, "is not among the members " + view.membership().ids() + ", and waits for their leader.");
            return Optional.empty();
        }
        int leaderId = leader.get().brokerId();
        if (!(login.askLeader(leader.get()) instanceof Status leading && leading.servesUnder(leaderId))
                || !accepts(leaderId, leading)) {
            return Optional.empty();
        }
        var vote = new Vote(leaderId, leading.zxid());
        peer.setCurrentVote(vote);
        peer.setPeerState(ServerState.FOLLOWING);
        takesPart = true;
        return Optional.of(vote);
    }

    /**
     * Two servers with one id would give it two votes. A different address may be only another way to this server. If
     * nothing answers there, this server's data shows that it is the member, and an empty one has no such evidence.
     */
    private Optional<EnsembleMember> serverWithOwnId(Optional<EnsembleMembership> later) throws InterruptedException {
        if (view.membership().hasReplaced(view.self())) {
            return view.membership().member(ownId);
        }
        Optional<EnsembleMember> known =
                later.flatMap(membership -> membership.member(ownId)).filter(entry -> !entry.equals(view.self()));
        if (known.isEmpty()) {
            return known;
        }
        Optional<Participation> there =
                login.ask(known.get()) instanceof Status other ? other.participation() : Optional.empty();
        boolean isAnother = there.map(its -> !its.self().equals(view.self())).orElse(status.isEmpty());
        return isAnother ? known : Optional.empty();
    }

    /** Asks the other servers in turn. One that serves says all that a member with data needs to know. */
    private Map<Integer, MemberStatusResult> askOthers() throws InterruptedException {
        Map<Integer, MemberStatusResult> results = new TreeMap<>();
        for (EnsembleMember other : view.contacts()) {
            MemberStatusResult result = login.ask(other);
            results.put(other.brokerId(), result);
            if (!status.isEmpty() && result instanceof Status its && its.activity() == Activity.SERVING) {
                break;
            }
        }
        return results;
    }

    /** Checking snapshots is not enough, since a leader may also truncate this member's log or append to it. */
    private boolean mayFollow(int leaderId) throws InterruptedException {
        MemberStatusResult result =
                login.askLeader(view.membership().member(leaderId).orElseThrow());
        if (result instanceof Unreachable unreachable) {
            log(
                    Level.INFO,
                    "cannot ask member " + leaderId + ", which won the election (" + unreachable.reason() + ").");
            return false;
        }
        Optional<String> objection = MembershipRules.objection(view.self(), view.membership(), result);
        if (objection.isPresent()) {
            viewIsOutdated = true;
            view.withholdVoteFrom(leaderId, REFUSAL_NANOS);
            log(Level.WARN, "does not follow member " + leaderId + ": " + objection.get() + ".");
            return false;
        }
        // A leader that gives no status may need this member for its majority. Its snapshot is still checked.
        return !(result instanceof Status leader) || accepts(leaderId, leader);
    }

    private boolean accepts(long leaderId, Status leader) {
        Optional<String> objection = VotingEligibility.objection(referenceStatus, leader);
        objection.ifPresent(reason -> {
            view.withholdVoteFrom(leaderId, REFUSAL_NANOS);
            log(
                    Level.WARN,
                    "does not follow member " + leaderId + ": " + reason + ". Nothing in " + directory
                            + " was erased. Check zookeeper.embedded.servers, and the directories of both.");
        });
        return objection.isEmpty() && !lacksCommittedChanges(leaderId, leader);
    }

    /** Such a leader is not denied votes: it already has a majority, and the status that it sent may be stale. */
    private boolean lacksCommittedChanges(long leaderId, Status leader) {
        boolean older = VotingEligibility.lacksCommittedChanges(leader, ownId, status, confirmedCounter);
        if (older) {
            log(
                    Level.WARN,
                    "does not follow member " + leaderId + ", which lacks committed changes. " + directory
                            + " has them, and nothing in it was erased. To go on with it, see docs/cluster.md.");
        }
        return older;
    }

    private void pause() throws InterruptedException {
        if (!peer.isRunning()) {
            throw new InterruptedException("The member has stopped.");
        }
        Thread.sleep(backoff.nextMs());
    }

    private void log(Level level, String text) {
        if (peer.isRunning() && failure.cause().isEmpty()) {
            FaultLog log = level == Level.INFO ? waitLog : refusalLog;
            log.failed(level, text, "Member {} of the embedded ZooKeeper {}", ownId, text);
        }
    }
}
