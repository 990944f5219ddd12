package dev.klamm.controller;

import dev.klamm.ops.plan.ReassignmentPlan;
import dev.klamm.protocol.Plans;
import java.util.List;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;

/** What the commands and the dashboard share in asking the controller to run a plan. */
public final class PlanRequests {
    public static final String UNSUPPORTED_FIX =
            "Upgrade that broker, or stop it so that another becomes the controller. Until then, kafka-reassign-partitions.sh moves replicas.";

    private PlanRequests() {}

    public static Plans.Start start(ReassignmentPlan plan, long bytesPerSecond) {
        return request(false, plan, bytesPerSecond);
    }

    /** Makes a plan of moves that were started without one. The rate may be {@link Plans#NO_RATE}. */
    public static Plans.Start adopt(List<ReassignmentPlan.Move> moves, long bytesPerSecond) {
        List<TopicPartition> elections =
                moves.stream().map(ReassignmentPlan.Move::partition).toList();
        return request(true, new ReassignmentPlan(moves, elections, List.of(), List.of()), bytesPerSecond);
    }

    public static String unsupportedBy(int controllerId) {
        return "The controller, broker " + controllerId
                + ", runs Kafka or an earlier Klamm, which has no plans and no cordons. Nothing was changed.";
    }

    private static Plans.Start request(boolean adopt, ReassignmentPlan plan, long bytesPerSecond) {
        return new Plans.Start(
                Uuid.randomUuid(),
                adopt,
                bytesPerSecond,
                plan.moves().stream()
                        .map(move -> new Plans.Move(
                                move.partition().topic(),
                                move.partition().partition(),
                                move.from(),
                                move.to(),
                                move.partitionBytes()))
                        .toList(),
                plan.elections().stream().map(Plans.Partition::of).toList(),
                plan.cordon());
    }
}
