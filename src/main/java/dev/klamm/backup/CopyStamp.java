package dev.klamm.backup;

import java.util.List;

/**
 * How far the cluster had come when a copy was taken. The copy holds every change from before its stamp was read.
 *
 * @param leaderEpoch the highest of any partition
 * @param counters the metadata counter of every broker that has ever registered
 */
public record CopyStamp(
        String clusterId,
        long timeMs,
        int controllerEpoch,
        int leaderEpoch,
        List<Integer> liveBrokers,
        List<BrokerCounter> counters) {

    public record BrokerCounter(int brokerId, long value) {}

    /**
     * Orders the copies of one history. A broker raises its counter before it reads a stamp, and a restore lowers none,
     * so the sum rises across brokers and across ensembles, which a zxid and a time of day do not.
     */
    public long position() {
        return counters.stream().mapToLong(BrokerCounter::value).sum();
    }

    /**
     * Whether this copy has every change that the other has. Of two copies neither does if a ZooKeeper was put back to
     * an older state and then used, whatever their positions.
     */
    public boolean includes(CopyStamp other) {
        return other.counters.stream().allMatch(counter -> counterOf(counter.brokerId()) >= counter.value());
    }

    public long counterOf(int brokerId) {
        return counters.stream()
                .filter(counter -> counter.brokerId() == brokerId)
                .mapToLong(BrokerCounter::value)
                .findAny()
                .orElse(0);
    }
}
