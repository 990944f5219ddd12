package dev.klamm.faults;

import java.io.IOException;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** {@link FaultScenarios} says what is done to the cluster, and {@link InvariantChecks} what must hold afterwards. */
@Tag("faults")
class FaultScenariosIT {
    private static final FaultRunner RUNNER = new FaultRunner(1);

    @AfterAll
    static void endTheCluster() throws IOException {
        RUNNER.close();
    }

    /** The faults that are left to {@code bench/soak} have tests of their own in this package. */
    @ParameterizedTest
    @EnumSource(
            mode = EnumSource.Mode.EXCLUDE,
            names = {
                "DISK_HUNG",
                "ZOOKEEPER_DISK_FULL",
                "CALLS_OF_ONE_BROKER_CUT",
                "OLDER_DISK",
                "EMPTY_AND_STALE_MEMBER",
                "QUORUM_LOST_IN_A_START",
                "ZOOKEEPER_LOST_IN_A_START",
                "OLDER_ZOOKEEPER",
                "LINKS_SLOW",
                "LAST_IN_SYNC_WIPED"
            })
    void nothingIsLostDoubledOrReordered(FaultKind fault) throws IOException {
        RUNNER.runFault(fault);
    }
}
