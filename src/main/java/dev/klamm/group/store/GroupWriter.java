package dev.klamm.group.store;

import dev.klamm.coordinator.CoordinatorRecord;
import dev.klamm.coordinator.CoordinatorWriter;
import java.util.List;

/** Where a group's membership is stored. It behaves as {@link CoordinatorWriter#write} does. */
public interface GroupWriter {
    void write(List<CoordinatorRecord> records, CoordinatorWriter.Completion completion);
}
