package dev.klamm.log.cleaner;

import dev.klamm.log.dir.LogFixture;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Runs the compaction that a log offers, on the test's thread. */
public class TestCleaner implements Compaction.Runner {
    private final LogFixture fixture;
    private final long keyBytes;

    public TestCleaner(LogFixture fixture) {
        this(fixture, 1 << 20);
    }

    TestCleaner(LogFixture fixture, long keyBytes) {
        this.fixture = fixture;
        this.keyBytes = keyBytes;
    }

    /** Returns whether one was due and ran to its end. */
    public boolean clean() throws IOException {
        fixture.maintain();
        return run(fixture.compaction());
    }

    /** Returns whether it was on offer and ran to its end. */
    public boolean run(@Nullable Compaction offer) throws IOException {
        return offer != null && offer.claim() && offer.run(this);
    }

    @Override
    public long wallClockMs() {
        return fixture.nowMs;
    }

    @Override
    public long keyBytes() {
        return keyBytes;
    }

    @Override
    public long pauseNanosAfter(int bytes) {
        return 0;
    }

    @Override
    public void onShrunk(long bytes) {}
}
