package dev.klamm.repair;

import org.apache.kafka.common.TopicPartition;

/** Is told, on any thread, when a replica here is found damaged, and when it is whole again. */
public interface RepairListener {
    void onDamaged(TopicPartition partition);

    void onRepaired(TopicPartition partition);
}
