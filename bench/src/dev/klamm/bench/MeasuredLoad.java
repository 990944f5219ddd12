package dev.klamm.bench;

import java.time.Duration;
import java.util.Map;

/** Work for a running cluster that is measured in rounds. */
interface MeasuredLoad {
    Map<ReportRow, Double> round(Duration duration) throws Exception;

    /** Deletes what the rounds wrote, so that the kernel does not write it back during another load's round. */
    void cleanUp() throws Exception;
}
