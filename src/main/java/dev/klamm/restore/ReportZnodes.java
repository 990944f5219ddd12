package dev.klamm.restore;

import dev.klamm.backup.ZnodeReader;
import dev.klamm.log.dir.LogInventory;
import dev.klamm.protocol.codec.HeapWriter;
import dev.klamm.protocol.codec.RecordCodec;
import dev.klamm.zookeeper.SingleConnection;
import dev.klamm.zookeeper.ZooKeeperException;
import dev.klamm.zookeeper.ZooKeeperException.Reason;
import dev.klamm.zookeeper.znode.Write;
import dev.klamm.zookeeper.znode.Znode;
import dev.klamm.zookeeper.znode.ZnodePaths;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;

/**
 * Exchanges the brokers' reports below {@link ZnodePaths#RESTORE}: the {@link DiskReport} in {@code ID}, and the list
 * of logs in {@code ID-PAGE}. The znodes are ephemeral, so a report never outlives the session that made it.
 */
record ReportZnodes(SingleConnection connection) {
    /** With the longest topic names, a page stays under ZooKeeper's limit of a megabyte. */
    private static final int LOGS_PER_PAGE = 2500;

    private static final short VERSION = 0;
    private static final RecordCodec<DiskReport> REPORT = new RecordCodec<>(DiskReport.class, 0);
    private static final RecordCodec<Page> PAGE = new RecordCodec<>(Page.class, 0);

    record Page(List<LogInventory.Entry> logs) {}

    static int pagesFor(List<LogInventory.Entry> logs) {
        return (logs.size() + LOGS_PER_PAGE - 1) / LOGS_PER_PAGE;
    }

    /** The report comes last, so that whoever sees it finds all its pages. */
    void post(DiskReport report, List<LogInventory.Entry> logs) {
        withdraw(report.brokerId());
        for (int page = 0; page < report.logPages(); page++) {
            var some = logs.subList(page * LOGS_PER_PAGE, Math.min(logs.size(), (page + 1) * LOGS_PER_PAGE));
            create(pathOf(report.brokerId(), page), PAGE, new Page(some));
        }
        create(pathOf(report.brokerId()), REPORT, report);
    }

    /** Also removes what an earlier process of the broker has left, whose session may not have expired yet. */
    void withdraw(int brokerId) {
        connection.call(zooKeeper -> zooKeeper
                .children(ZnodePaths.RESTORE)
                .compose(names -> zooKeeper.multi(names.stream()
                        .filter(name -> name.matches(brokerId + "(-\\d+)?"))
                        .map(name -> Write.delete(ZnodePaths.RESTORE + "/" + name, Write.ANY_VERSION))
                        .toList())));
    }

    SortedMap<Integer, DiskReport> reports() {
        List<String> paths = new ZnodeReader(connection)
                .brokersBelow(ZnodePaths.RESTORE).stream()
                        .map(ReportZnodes::pathOf)
                        .toList();
        SortedMap<Integer, DiskReport> reports = new TreeMap<>();
        connection.call(zooKeeper -> zooKeeper.getAll(paths)).stream()
                .flatMap(Optional::stream)
                .map(node -> REPORT.read(ByteBuffer.wrap(node.data()), VERSION))
                .forEach(report -> reports.put(report.brokerId(), report));
        return reports;
    }

    /** Fails with {@code NO_NODE} if a broker has withdrawn meanwhile. */
    List<TopicMerge.Held> logsOf(Participants participants) {
        List<TopicMerge.Held> logs = new ArrayList<>();
        for (DiskReport report : participants.reports().values()) {
            for (int page = 0; page < report.logPages(); page++) {
                String path = pathOf(report.brokerId(), page);
                Znode node = connection
                        .call(zooKeeper -> zooKeeper.get(path))
                        .orElseThrow(
                                () -> new ZooKeeperException(Reason.NO_NODE, ZooKeeperException.NO_OPERATION, path));
                PAGE.read(ByteBuffer.wrap(node.data()), VERSION)
                        .logs()
                        .forEach(log -> logs.add(new TopicMerge.Held(report.brokerId(), log)));
            }
        }
        return logs;
    }

    private <T extends Record> void create(String path, RecordCodec<T> codec, T content) {
        var out = new HeapWriter();
        codec.write(content, out, VERSION);
        Write creation = Write.createEphemeral(path, out.toBytes());
        connection.call(zooKeeper -> zooKeeper.multi(List.of(creation)));
    }

    private static String pathOf(int brokerId) {
        return ZnodePaths.RESTORE + "/" + brokerId;
    }

    private static String pathOf(int brokerId, int page) {
        return pathOf(brokerId) + "-" + page;
    }
}
