package dev.klamm.zookeeper;

import java.lang.reflect.Field;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import org.apache.zookeeper.server.quorum.FastLeaderElection;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The votes that reach a member of an ensemble of three.
 *
 * <p>Once a majority agrees, ZooKeeper waits a fixed 200 ms for a better vote, and there is no setting for it. When the
 * leader has died, nobody is left to send one, and every broker's failover waits too. So this queue gives up sooner. The
 * wait only saves a second round now and then: it is the majority that makes an election safe.
 */
final class Ballots extends LinkedBlockingQueue<Object> {
    private static final Logger LOG = LoggerFactory.getLogger(Ballots.class);
    private static final long USUAL_WAIT_MS = 200;
    private static final long WINNER_WAIT_MS = 5;
    /** Time for the winner to open its port. A follower that comes too early sleeps 100 ms before it tries again. */
    private static final long FOLLOWER_WAIT_MS = 40;

    private final transient FastLeaderElection election;
    private final long ownId;

    private Ballots(FastLeaderElection election, long ownId) {
        this.election = election;
        this.ownId = ownId;
    }

    /** A vote that arrived just before is lost, and its sender repeats it. */
    static void install(FastLeaderElection election, long ownId) {
        try {
            Field queue = FastLeaderElection.class.getDeclaredField("recvqueue");
            queue.setAccessible(true);
            queue.set(election, new Ballots(election, ownId));
        } catch (ReflectiveOperationException e) {
            LOG.warn("ZooKeeper's elections may take 200 ms longer: {}", e.toString());
        }
    }

    @Override
    public @Nullable Object poll(long timeout, TimeUnit unit) throws InterruptedException {
        // In the first round all three members are likely to be on their way.
        if (unit.toMillis(timeout) != USUAL_WAIT_MS || election.getLogicalClock() <= 1) {
            return super.poll(timeout, unit);
        }
        return super.poll(
                election.getVote().getId() == ownId ? WINNER_WAIT_MS : FOLLOWER_WAIT_MS, TimeUnit.MILLISECONDS);
    }
}
