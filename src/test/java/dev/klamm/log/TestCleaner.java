package dev.klamm.log;

import java.io.IOException;

/** Runs the compaction that a log offers, on the test's thread. */
class TestCleaner implements Compaction.Host {
    private final LogRig rig;
    private final long keyBytes;

    TestCleaner(LogRig rig) {
        this(rig, 1 << 20);
    }

    TestCleaner(LogRig rig, long keyBytes) {
        this.rig = rig;
        this.keyBytes = keyBytes;
    }

    /** Returns whether one was due and ran to its end. */
    boolean clean() throws IOException {
        rig.maintain();
        Compaction offer = rig.stored().compaction();
        return offer != null && offer.claim() && offer.run(this);
    }

    @Override
    public long wallClockMs() {
        return rig.nowMs;
    }

    @Override
    public long keyBytes() {
        return keyBytes;
    }

    @Override
    public long restNanosAfter(int bytes) {
        return 0;
    }

    @Override
    public void onShrunk(long bytes) {}
}
