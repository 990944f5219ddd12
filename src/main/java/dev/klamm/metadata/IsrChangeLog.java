package dev.klamm.metadata;

import dev.klamm.loop.Loop;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import org.apache.kafka.common.TopicPartition;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Logs ISR changes with their reasons. A broker's failure changes thousands at once, so the changes of one second with
 * the same broker and reason share a line. At debug level each also has its own line. Confined to one event loop.
 */
public final class IsrChangeLog {
    private static final Logger LOG = LoggerFactory.getLogger(IsrChangeLog.class);
    private static final long BATCH_INTERVAL_MS = 1000;
    private static final int MAX_PARTITIONS_PER_LINE = 10;

    private record Change(int brokerId, String verb, String reason) {}

    private static final class Affected {
        final List<String> named = new ArrayList<>();
        int count;

        @Override
        public String toString() {
            String more = count > named.size() ? " and " + (count - named.size()) + " more partitions" : "";
            return String.join(", ", named) + more;
        }
    }

    private final Loop loop;
    private final Consumer<String> lines;
    private final Map<Change, Affected> gathered = new LinkedHashMap<>();

    public IsrChangeLog(Loop loop) {
        this(loop, line -> LOG.info("{}", line));
    }

    IsrChangeLog(Loop loop, Consumer<String> lines) {
        this.loop = loop;
        this.lines = lines;
    }

    /** {@code whyLeft} gives the reason for each broker that has left. */
    public void note(
            TopicPartition partition,
            List<Integer> before,
            List<Integer> after,
            IntFunction<String> whyLeft,
            String whyJoined) {
        for (int id : before) {
            if (!after.contains(id)) {
                gather(new Change(id, "left", whyLeft.apply(id)), partition);
            }
        }
        for (int id : after) {
            if (!before.contains(id)) {
                gather(new Change(id, "joined", whyJoined), partition);
            }
        }
    }

    private void gather(Change change, TopicPartition partition) {
        if (LOG.isDebugEnabled()) {
            LOG.debug("{}", line(change, partition));
        }
        if (gathered.isEmpty()) {
            loop.schedule(BATCH_INTERVAL_MS, this::write);
        }
        Affected affected = gathered.computeIfAbsent(change, first -> new Affected());
        if (++affected.count <= MAX_PARTITIONS_PER_LINE) {
            affected.named.add(partition.toString());
        }
    }

    private void write() {
        gathered.forEach((change, affected) -> lines.accept(line(change, affected)));
        gathered.clear();
    }

    private static String line(Change change, Object partitions) {
        return "Broker " + change.brokerId() + " " + change.verb() + " the ISR of " + partitions + ": "
                + change.reason() + ".";
    }
}
