package dev.klamm.faults;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.apache.kafka.common.utils.Utils;

/**
 * Injects one fault after another, and checks the invariants after each. It starts a new cluster only for another
 * layout, or after a failure, whose files it keeps.
 */
final class FaultRunner implements AutoCloseable {
    private final long seed;
    private final Random random;
    private final List<String> history = new ArrayList<>();
    private FaultFixture fixture;
    private InvariantChecks invariantChecks;
    private FaultClusterLayout.Kind layout;

    FaultRunner(long seed) {
        this.seed = seed;
        this.random = new Random(seed);
    }

    /** @throws AssertionError with the servers' logs, if the cluster broke an invariant or did not recover */
    void runFault(FaultKind fault) throws IOException {
        if (fixture == null || layout != fault.layout) {
            close();
            layout = fault.layout;
            fixture = new FaultFixture(layout);
            invariantChecks = new InvariantChecks(fixture);
        }
        try {
            if (history.isEmpty()) {
                fixture.start();
            }
            invariantChecks.beforeFault();
            history.add(Instant.now() + " " + fault);
            fault.inject(new FaultScenarios(fixture, random));
            invariantChecks.afterFault();
        } catch (Exception | AssertionError failure) {
            String report = "%s, with seed %d: %s\nThe faults so far: %s\n%s"
                    .formatted(fault, seed, failure, history, fixture.describe());
            abandon();
            throw new AssertionError(report, failure);
        }
    }

    @Override
    public void close() throws IOException {
        if (fixture != null) {
            Utils.delete(abandon().toFile());
        }
    }

    /** Stops the cluster, and returns the directory of its files. */
    private Path abandon() {
        FaultFixture ending = fixture;
        fixture = null;
        history.clear();
        ending.stop();
        return ending.cluster().directory();
    }
}
