package dev.klamm.monitor;

import static org.assertj.core.api.Assertions.assertThat;

import dev.klamm.monitor.BrokerVitals.PartitionRate;
import java.util.Map;
import org.junit.jupiter.api.Test;

class BusiestPartitionsTest {
    @Test
    void theMarkersOfTransactionsAreNotCountedAsRecords() {
        var busiest = new BusiestPartitions();

        for (long second = 0; second <= 15; second += 5) {
            // Each record has a transaction of its own, and so takes two offsets.
            Map<Integer, Long> highWatermarks = Map.of(0, 2 * 30 * second, 1, 2 * 10 * second);
            busiest.add(1000 * second, Map.of("scans", new TrafficRates(40, 4e6, 0)), topic -> highWatermarks);
        }

        assertThat(busiest.latest()).containsExactly(new PartitionRate("scans", 0, 30));
    }
}
