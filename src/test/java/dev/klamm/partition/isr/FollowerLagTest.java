package dev.klamm.partition.isr;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class FollowerLagTest {
    private static final long EPOCH_START = 100;

    @Test
    void theLagOfAFollowerThatStopsCountsFromTheNextAppend() {
        var follower = new FollowerProgress(2, true, 0);
        follower.onFetch(1, 100, 100, 10);
        assertThat(follower.knownLagRecords(EPOCH_START, 100)).isEqualTo(0);
        assertThat(follower.knownLagMs(100, 60_000)).isEqualTo(0);

        follower.onAppend(100, 60_000);

        assertThat(follower.knownLagRecords(EPOCH_START, 600)).isEqualTo(500);
        assertThat(follower.knownLagMs(600, 63_000)).isEqualTo(3000);
    }

    @Test
    void aFollowerThatWasNeverHeardLacksAtLeastTheRecordsOfThisEpoch() {
        var follower = new FollowerProgress(2, false, 5000);
        assertThat(follower.knownLagRecords(EPOCH_START, 130)).isEqualTo(30);
        assertThat(follower.knownLagMs(130, 7000)).isEqualTo(2000);

        follower.onFetch(1, 40, 130, 8000);

        assertThat(follower.knownLagRecords(EPOCH_START, 130)).isEqualTo(90);
        assertThat(follower.knownLagMs(130, 9000)).isEqualTo(4000);
    }
}
