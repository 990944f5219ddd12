package dev.klamm.metrics;

import java.util.concurrent.atomic.LongAdder;

/** A count that only rises. */
public final class Counter implements Meter {
    private final LongAdder count = new LongAdder();

    public void increment() {
        count.increment();
    }

    public void add(long amount) {
        count.add(amount);
    }

    public long value() {
        return count.sum();
    }
}
