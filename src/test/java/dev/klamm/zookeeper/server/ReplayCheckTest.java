package dev.klamm.zookeeper.server;

import static org.apache.zookeeper.server.util.ZxidUtils.makeZxid;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.Optional;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class ReplayCheckTest {
    private static final long[] LOG = {makeZxid(1, 1), makeZxid(1, 2), makeZxid(1, 3), makeZxid(3, 1), makeZxid(3, 2)};
    private static final FlushedState FLUSHED = after(FlushedState.UNKNOWN, LOG);

    @Test
    void theLossOfAnyOneTransactionIsFound() {
        assertThat(damage(FLUSHED, 0, LOG)).isEmpty();
        for (long lost : LOG) {
            long[] rest = LongStream.of(LOG).filter(zxid -> zxid != lost).toArray();

            assertThat(damage(FLUSHED, 0, rest)).as("without %x", lost).isPresent();
            assertThat(damage(FLUSHED, lost, rest)).as("in a snapshot").isEmpty();
        }
    }

    @Test
    void aLogMayHoldMoreThanIsKnownToBeFlushed() {
        assertThat(damage(after(FlushedState.UNKNOWN, LOG[0]), 0, LOG)).isEmpty();
        assertThat(damage(FlushedState.UNKNOWN, 0, LOG)).isEmpty();
    }

    @Test
    void whatALeaderHasTruncatedIsNotMissed() {
        FlushedState truncated = FLUSHED.truncatedTo(LOG[1]);

        assertThat(damage(truncated, 0, LOG[0], LOG[1])).isEmpty();
        assertThat(damage(truncated, 0, LOG[0])).isPresent();
        assertThat(damage(FLUSHED.truncatedTo(makeZxid(3, 0)), 0, LOG[0], LOG[1], LOG[2]))
                .as("at the start of an epoch, which is no transaction")
                .isEmpty();
    }

    @Test
    void noOlderSnapshotStandsInForOneFromALeader() {
        FlushedState copied = after(FLUSHED.withCopied(makeZxid(5, 0)), makeZxid(5, 1));

        assertThat(damage(copied, makeZxid(5, 0), makeZxid(5, 1))).isEmpty();
        assertThat(damage(copied, LOG[4], makeZxid(5, 1)))
                .contains("the snapshot of 0x500000000 is missing or damaged");
    }

    @Test
    void theStateOfAnyNumberOfEpochsFitsItsFileWhichHasAChecksum() {
        long[] log = LongStream.range(1, 200).map(epoch -> makeZxid(epoch, 1)).toArray();
        FlushedState state = after(FlushedState.UNKNOWN.withEpochs(200, 199), log);
        byte[] bytes = state.toBytes();

        assertThat(FlushedState.parse(bytes)).contains(state);
        assertThat(state.lastZxids()).endsWith(makeZxid(199, 1));
        bytes[11] ^= 1;
        assertThat(FlushedState.parse(bytes)).isEmpty();
    }

    private static FlushedState after(FlushedState before, long... zxids) {
        FlushedState state = before;
        for (long zxid : zxids) {
            state = state.withLogged(zxid);
        }
        return state;
    }

    private static Optional<String> damage(FlushedState flushed, long snapshotZxid, long... replayed) {
        var check = new ReplayCheck(flushed, snapshotZxid);
        LongStream.of(replayed).forEach(check::onTransaction);
        return check.damage();
    }
}
