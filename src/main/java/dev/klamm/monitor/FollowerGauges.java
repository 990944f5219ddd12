package dev.klamm.monitor;

import dev.klamm.metrics.MetricTable;
import dev.klamm.metrics.Metrics;
import dev.klamm.partition.FollowerLag;
import dev.klamm.partition.ReplicaStatus;
import java.util.List;
import java.util.function.Supplier;
import java.util.function.ToDoubleFunction;

/** The metrics of follower lag. The leader exports them, since a follower that hangs or is down cannot. */
record FollowerGauges(Supplier<List<ReplicaStatus>> replicas) {
    private static final long MIN_REPLICA_LAG_MS = 1000;

    void exportTo(Metrics metrics) {
        metrics.table(
                "klamm_follower_lag_records",
                "Records of the led partitions that a follower lacks.",
                table -> byFollower(table, follower -> (double) follower.lagRecords()));
        metrics.table(
                "klamm_follower_lag_seconds",
                "Time since a follower last had all records, in its slowest partition.",
                table -> byFollower(table, follower -> (double) follower.lagMs() / 1000));
        metrics.table("klamm_replica_lag_records", "Records of one partition that a follower lacks.", this::byReplica);
    }

    private void byFollower(MetricTable table, ToDoubleFunction<FollowerReport.Follower> figure) {
        List<ReplicaStatus> statuses = replicas.get();
        for (boolean inSync : List.of(true, false)) {
            for (var follower :
                    FollowerReport.of(statuses, lag -> lag.inSync() == inSync).followers()) {
                table.add(
                        figure.applyAsDouble(follower),
                        "follower",
                        Integer.toString(follower.id()),
                        "in_sync",
                        Boolean.toString(inSync));
            }
        }
    }

    private void byReplica(MetricTable table) {
        for (ReplicaStatus replica : replicas.get()) {
            for (FollowerLag lag : replica.followers()) {
                // Under steady writes every follower lacks a few records, and series would come and go at each scrape.
                if (lag.records() > 0 && lag.lagMs() >= MIN_REPLICA_LAG_MS) {
                    table.addDistinct(
                            (double) lag.records(),
                            "follower",
                            Integer.toString(lag.id()),
                            "topic",
                            replica.partition().topic(),
                            "partition",
                            Integer.toString(replica.partition().partition()));
                }
            }
        }
    }
}
