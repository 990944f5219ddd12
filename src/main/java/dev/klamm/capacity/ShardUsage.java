package dev.klamm.capacity;

/**
 * One coordinator shard's part of a {@link Capacity}. It is included there only between {@link #open} and
 * {@link #close}, so an abandoned load, or a write that completes after the unload, leaves nothing behind. One thread
 * at a time may use it.
 */
public final class ShardUsage {
    private final Capacity capacity;
    private long amount;
    private boolean open;

    public ShardUsage(Capacity capacity) {
        this.capacity = capacity;
    }

    public void add(long change) {
        amount += change;
        if (open) {
            capacity.add(change);
        }
    }

    public void open() {
        if (!open) {
            open = true;
            capacity.add(amount);
        }
    }

    public void close() {
        if (open) {
            open = false;
            capacity.add(-amount);
        }
    }
}
