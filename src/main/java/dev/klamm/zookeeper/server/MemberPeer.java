package dev.klamm.zookeeper.server;

import dev.klamm.config.EnsembleMember;
import dev.klamm.loop.Backoff;
import dev.klamm.loop.FaultLog;
import dev.klamm.zookeeper.auth.ZooKeeperSecurity;
import dev.klamm.zookeeper.server.MemberStatusResult.Activity;
import dev.klamm.zookeeper.server.MemberStatusResult.Status;
import dev.klamm.zookeeper.server.MemberStatusResult.Unreachable;
import java.io.IOException;
import java.lang.reflect.Method;
import java.net.InetSocketAddress;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.apache.zookeeper.common.X509Util;
import org.apache.zookeeper.server.ServerCnxnFactory;
import org.apache.zookeeper.server.ZooKeeperServer;
import org.apache.zookeeper.server.persistence.FileTxnSnapLog;
import org.apache.zookeeper.server.quorum.Election;
import org.apache.zookeeper.server.quorum.Leader;
import org.apache.zookeeper.server.quorum.LeaderZooKeeperServer;
import org.apache.zookeeper.server.quorum.QuorumCnxManager;
import org.apache.zookeeper.server.quorum.QuorumPeer;
import org.apache.zookeeper.server.quorum.Vote;
import org.apache.zookeeper.server.quorum.flexible.QuorumMaj;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.event.Level;

/**
 * ZooKeeper's peer, with the rules of {@link VotingEligibility} around each election. Its own thread owns its state,
 * and the threads of the {@link ElectionPort} read what is volatile.
 */
final class MemberPeer extends QuorumPeer {
    private static final Logger LOG = LoggerFactory.getLogger(MemberPeer.class);

    /**
     * ZooKeeper counts no vote of a member that claims this zxid. That member only joins a leader that has a majority.
     */
    private static final long NO_VOTE = -1;

    /** How long a refused leader gets no vote: enough to elect another, but it may return with the right data. */
    private static final long REFUSAL_NANOS = TimeUnit.SECONDS.toNanos(10);

    /** How long a member that has just started waits for others that are starting too. */
    private static final long START_GRACE_NANOS = TimeUnit.SECONDS.toNanos(5);
    /**
     * How long a member with older data gets no vote: enough for the member with the newest data to join the election.
     * It is limited because that newest data may turn out to be uncommitted.
     */
    private static final long LAGGING_MEMBER_REFUSAL_NANOS = TimeUnit.SECONDS.toNanos(2);

    static {
        // The admin server needs Jetty, and a port that nobody asked for.
        System.setProperty("zookeeper.admin.enableServer", "false");
    }

    private final Map<Integer, EnsembleMember> others = new TreeMap<>();
    private final ServerFailure failure;
    private final DataDirectory directory;
    private final MemberDatabase database;
    private final MemberLogin login;
    private final SecretRotation secretRotation;
    private final LongSupplier counterOfLogs;
    /** By member id: until when this member does not vote for that member. */
    private final Map<Long, Long> refusedUntilNanos = new HashMap<>();

    /** As of the beginning of the last election. */
    private volatile Status status = Status.UNDETERMINED;

    private volatile boolean takesPartInElections;
    private volatile boolean abstains;

    /** What a leader's status is checked against: this member's own, or that of the standalone server it joins. */
    private Status referenceStatus = Status.UNDETERMINED;

    /**
     * The metadata counter on the broker's disks. It is read before any leader is asked for its status, so a leader
     * that has all committed changes reports at least this value.
     */
    private long confirmedCounter;

    private final Backoff backoff = new Backoff(25, 500);
    private boolean hasServed;
    private boolean startGraceHasPassed;
    private boolean refusedSnapshot;

    /** Reset whenever this member serves. Separate, so that many wait messages cannot suppress a refusal's message. */
    private FaultLog waitLog = new FaultLog(LOG);

    private FaultLog refusalLog = new FaultLog(LOG);

    MemberPeer(
            FileTxnSnapLog files,
            ServerCnxnFactory port,
            ServerFailure failure,
            DataDirectory directory,
            EnsembleMember self,
            List<EnsembleMember> ensemble,
            ZooKeeperSecurity security,
            Optional<String> clusterOfLogs,
            LongSupplier counterOfLogs)
            throws IOException {
        this.failure = failure;
        this.directory = directory;
        this.counterOfLogs = counterOfLogs;
        List<Integer> ids = ensemble.stream().map(EnsembleMember::brokerId).toList();
        this.database = new MemberDatabase(files, directory, ids, clusterOfLogs, this::checkSnapshot);
        var statusClient = new MemberStatusClient(security, quorumTls());
        this.login = new MemberLogin(self.brokerId(), security.keyring(), statusClient);
        this.secretRotation = new SecretRotation(
                self.brokerId(),
                security.keyring(),
                others.values(),
                statusClient,
                port,
                () -> whileServing(database::brokerSessions));
        Map<Long, QuorumServer> voters = new HashMap<>();
        for (EnsembleMember member : ensemble) {
            others.put(member.brokerId(), member);
            voters.put(
                    (long) member.brokerId(),
                    new QuorumServer(
                            member.brokerId(),
                            new InetSocketAddress(member.host(), member.quorumPort()),
                            new InetSocketAddress(member.host(), member.electionPort())));
        }
        others.remove(self.brokerId());
        if (others.isEmpty()) {
            directory.markSoleMember();
            takesPartInElections = true;
        }
        setMyid(self.brokerId());
        setTxnFactory(files);
        setZKDatabase(database);
        setMultiAddressEnabled(false);
        setQuorumVerifier(new Voters(voters), false);
    }

    SecretRotation secretRotation() {
        return secretRotation;
    }

    /** Closing only drops the cached stores. The next connection reads them again. */
    void forgetStores() {
        quorumTls().close();
    }

    @Override
    public QuorumCnxManager createCnxnManager() {
        return new ElectionPort(
                this,
                others,
                login,
                agreement -> secretRotation.reply(agreement, currentStatus()),
                () -> takesPartInElections);
    }

    @Override
    protected Leader makeLeader(FileTxnSnapLog files) throws IOException {
        return new MemberLeader(this, new LeaderZooKeeperServer(files, this, database), login);
    }

    @Override
    @SuppressWarnings("deprecation") // The peer still calls it before each election.
    protected Election makeLEStrategy() {
        // A sole member needs no checks. Its status stays UNDETERMINED, so that a member whose
        // zookeeper.embedded.servers already lists more members does not join it.
        Election election = super.makeLEStrategy();
        return others.isEmpty() ? election : new CheckedElection(election);
    }

    /**
     * Also logs a follower in to its leader: it calls this between connecting and sending its first byte. ZooKeeper's
     * own hook for that moment can be set only to SASL, by a JAAS file for the whole JVM.
     */
    @Override
    public long getLastLoggedZxid() {
        if (equals(Thread.currentThread()) && follower != null) {
            login.logInToLeader(follower.getSocket());
        }
        return abstains ? NO_VOTE : super.getLastLoggedZxid();
    }

    /** A failure here is fatal: a member that cannot store an epoch could win every election and then fail to lead. */
    @Override
    public void setAcceptedEpoch(long epoch) throws IOException {
        failure.guard(() -> {
            super.setAcceptedEpoch(epoch);
            return epoch;
        });
    }

    /**
     * A leader or follower calls this before it reports its data as synchronized, which a failed member must not do.
     */
    @Override
    public void setCurrentEpoch(long epoch) throws IOException {
        failure.guard(() -> {
            super.setCurrentEpoch(epoch);
            return epoch;
        });
    }

    /**
     * A leader or follower that gives up calls this with null, and then stops its server. So if the server has already
     * stopped, one of its critical threads has died. ZooKeeper reports that in no other way.
     */
    @Override
    public void setZooKeeperServer(@Nullable ZooKeeperServer server) {
        if (server == null && isRunning() && getZabState() == ZabState.BROADCAST) {
            ZooKeeperServer active = getActiveServer();
            if (active != null && !active.isRunning()) {
                failure.report("one of its critical threads has died");
            }
        }
        super.setZooKeeperServer(server);
    }

    @Override
    public void run() {
        try {
            super.run();
        } catch (RuntimeException | Error e) {
            failure.report(e.toString());
            throw e;
        }
    }

    @Override
    public void setZabState(ZabState state) {
        if (state == ZabState.SYNCHRONIZATION) {
            status = status.with(Activity.SYNCHRONIZING);
        } else if (state == ZabState.BROADCAST && !others.isEmpty()) {
            hasServed = true;
            directory.clearSoleMember();
            backoff.reset();
            waitLog = new FaultLog(LOG);
            refusalLog = new FaultLog(LOG);
        }
        super.setZabState(state);
    }

    private Status currentStatus() {
        return whileServing(() -> database.status(Activity.SERVING)).orElse(status);
    }

    /** Empty unless this member serves before and after the read, since a server that stops clears its database. */
    private <T> Optional<T> whileServing(Supplier<T> read) {
        return Optional.ofNullable(getActiveServer())
                .filter(ZooKeeperServer::isRunning)
                .flatMap(server -> Optional.of(read.get()).filter(result -> server.isRunning()));
    }

    /** Empty if the election must be repeated. */
    private Optional<Vote> elect(Election election) throws InterruptedException, IOException {
        if (refusedSnapshot) {
            refusedSnapshot = false;
            pause();
        }
        failure.requireNone();
        boolean empty = getLastLoggedZxid() == 0 && getCurrentEpoch() == 0;
        status = database.status(hasServed ? Activity.ELECTING : Activity.STARTING);
        referenceStatus = status;
        confirmedCounter = counterOfLogs.getAsLong();
        boolean mayLead = true;
        if (empty) {
            VotingEligibility eligibility = awaitEligibility();
            mayLead = eligibility instanceof VotingEligibility.Bootstrap;
            abstains = eligibility instanceof VotingEligibility.Copy;
            if (eligibility instanceof VotingEligibility.Extend extension) {
                referenceStatus = extension.lone();
            }
        } else if (!hasServed) {
            awaitOthersAfterStart();
        }
        takesPartInElections = true;
        Vote vote;
        try {
            vote = election.lookForLeader();
        } finally {
            abstains = false;
        }
        if (vote == null) {
            return Optional.empty();
        }
        setCurrentVote(vote); // Other members receive this vote from now on, also during the status request.
        boolean accepted = vote.getId() == getMyId() ? mayLead : mayFollow((int) vote.getId());
        return accepted ? Optional.of(vote) : Optional.empty();
    }

    private VotingEligibility awaitEligibility() throws InterruptedException, IOException {
        takesPartInElections = false;
        while (true) {
            secretRotation.joinWhileEmpty();
            VotingEligibility eligibility = VotingEligibility.ofEmptyMember(status, askOthers(result -> false));
            if (!(eligibility instanceof VotingEligibility.Wait wait)) {
                return eligibility;
            }
            logIfRunning(Level.INFO, "has no data, and waits. " + wait.reason());
            pause();
        }
    }

    private void awaitOthersAfterStart() throws InterruptedException {
        takesPartInElections = false;
        long startNanos = System.nanoTime();
        while (true) {
            startGraceHasPassed |= System.nanoTime() - startNanos > START_GRACE_NANOS;
            Map<Integer, MemberStatusResult> results =
                    askOthers(result -> result instanceof Status other && other.activity() == Activity.SERVING);
            Optional<String> reason = VotingEligibility.reasonToAwaitAll(
                    (int) getMyId(), status, confirmedCounter, results, startGraceHasPassed);
            if (reason.isEmpty()) {
                VotingEligibility.behind(status, results)
                        .forEach(id -> withholdVoteFrom(id, LAGGING_MEMBER_REFUSAL_NANOS));
                return;
            }
            logIfRunning(Level.INFO, reason.get());
            pause();
        }
    }

    /** Asks the other members in turn, and stops at the first result that the predicate accepts. */
    private Map<Integer, MemberStatusResult> askOthers(Predicate<MemberStatusResult> isEnough)
            throws InterruptedException {
        Map<Integer, MemberStatusResult> results = new TreeMap<>();
        for (EnsembleMember other : others.values()) {
            MemberStatusResult result = login.ask(other);
            results.put(other.brokerId(), result);
            if (isEnough.test(result)) {
                break;
            }
        }
        return results;
    }

    private void withholdVoteFrom(long memberId, long durationNanos) {
        refusedUntilNanos.merge(
                memberId, System.nanoTime() + durationNanos, (earlier, later) -> earlier - later > 0 ? earlier : later);
    }

    /** Checking snapshots is not enough, since a leader may also truncate this member's log or append to it. */
    private boolean mayFollow(int leaderId) throws InterruptedException {
        MemberStatusResult result = login.askLeader(Objects.requireNonNull(others.get(leaderId)));
        if (result instanceof Unreachable unreachable) {
            logIfRunning(
                    Level.INFO,
                    "cannot ask member " + leaderId + ", which won the election (" + unreachable.reason() + ").");
            return false;
        }
        // A leader that gives no status may need this member for its majority. Its snapshot is still checked.
        return !(result instanceof Status leader) || accepts(leaderId, leader);
    }

    private void checkSnapshot(Status snapshot) throws IOException {
        if (!accepts(getCurrentVote().getId(), snapshot)) {
            refusedSnapshot = true;
            throw new IOException("The leader's snapshot is not of this member's cluster.");
        }
    }

    private boolean accepts(long leaderId, Status leader) {
        Optional<String> objection = VotingEligibility.objection(referenceStatus, leader);
        objection.ifPresent(reason -> {
            withholdVoteFrom(leaderId, REFUSAL_NANOS);
            logIfRunning(
                    Level.WARN,
                    "does not follow member " + leaderId + ": " + reason + ". Nothing in " + directory.path()
                            + " was erased. Check zookeeper.embedded.servers, and the directories of both.");
        });
        return objection.isEmpty() && !lacksCommittedChanges(leaderId, leader);
    }

    /** Such a leader is not denied votes: it already has a majority, and the status that it sent may be stale. */
    private boolean lacksCommittedChanges(long leaderId, Status leader) {
        boolean older = VotingEligibility.lacksCommittedChanges(leader, (int) getMyId(), status, confirmedCounter);
        if (older) {
            logIfRunning(
                    Level.WARN,
                    "does not follow member " + leaderId + ", which lacks committed changes. " + directory.path()
                            + " has them, and nothing in it was erased. To go on with it, see docs/cluster.md.");
        }
        return older;
    }

    private void pause() throws InterruptedException {
        if (!isRunning()) {
            throw new InterruptedException("The member has stopped.");
        }
        Thread.sleep(backoff.nextMs());
    }

    private void logIfRunning(Level level, String text) {
        if (isRunning() && failure.cause().isEmpty()) {
            FaultLog log = level == Level.INFO ? waitLog : refusalLog;
            log.failed(level, text, "Member {} of the embedded ZooKeeper {}", getMyId(), text);
        }
    }

    /** Uses reflection, since ZooKeeper exposes this only to a server that is started from a config file. */
    private X509Util quorumTls() {
        try {
            Method stores = QuorumPeer.class.getDeclaredMethod("getX509Util");
            stores.setAccessible(true);
            return (X509Util) stores.invoke(this);
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException("This version of ZooKeeper keeps its certificates in another way.", e);
        }
    }

    /** Repeats ZooKeeper's election until it has an outcome that this member accepts. */
    private final class CheckedElection implements Election {
        private final Election election;

        CheckedElection(Election election) {
            this.election = election;
        }

        @Override
        public Vote lookForLeader() throws InterruptedException {
            while (true) {
                try {
                    Optional<Vote> outcome = elect(election);
                    if (outcome.isPresent()) {
                        return outcome.get();
                    }
                } catch (IOException | RuntimeException e) {
                    takesPartInElections = false;
                    logIfRunning(
                            Level.ERROR,
                            "cannot take part in an election with the data in " + directory.path() + ": " + e);
                }
                setPeerState(ServerState.LOOKING);
                pause();
            }
        }

        @Override
        public void shutdown() {
            election.shutdown();
        }
    }

    /** Gives refused members weight 0, or a member of another cluster with a higher zxid would always win. */
    private final class Voters extends QuorumMaj {
        Voters(Map<Long, QuorumServer> voters) {
            super(voters);
        }

        @Override
        public long getWeight(long id) {
            Long untilNanos = refusedUntilNanos.get(id);
            return untilNanos != null && untilNanos - System.nanoTime() > 0 ? 0 : super.getWeight(id);
        }
    }
}
