package dev.klamm.restore;

import dev.klamm.backup.CopyStamp;
import dev.klamm.backup.MetadataCopy;
import dev.klamm.config.StartupException;
import java.util.List;
import java.util.Optional;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;

/** The brokers that have reported so far, and what follows from their reports, which is the same for all. */
record Participants(SortedMap<Integer, DiskReport> reports) {
    /** The broker with the newest copy, which therefore never has to be sent. Of equals, the lowest id. */
    DiskReport rebuilder() {
        Optional<CopySource> newest = newestCopy();
        return reports.values().stream()
                .filter(report -> newest.map(report.copies()::contains).orElse(true))
                .findFirst()
                .orElseThrow();
    }

    Optional<CopySource> newestCopy() {
        List<CopySource> copies = copies();
        return copies.stream().min(CopySource.bestFirst(copies));
    }

    /** Empty once ZooKeeper may be rebuilt. Any broker that is missing may have the newest copy, or a later topic. */
    Optional<String> reasonToWait() {
        SortedSet<Integer> missing = new TreeSet<>();
        reports.values().forEach(report -> missing.addAll(report.namedBrokers()));
        if (missing.isEmpty()) {
            if (newestCopy().isEmpty()) {
                return Optional.of("a broker that has a copy of the metadata. If none has one, run klamm restore again,"
                        + " with --from or --brokers.");
            }
            reports.values().forEach(report -> missing.addAll(report.knownBrokers()));
        }
        missing.removeAll(reports.keySet());
        return missing.isEmpty()
                ? Optional.empty()
                : Optional.of(
                        "the brokers " + missing + ". Run klamm restore for each, and start it. If one is gone for"
                                + " good, name the others with --brokers.");
    }

    /** Throws unless the disks of all brokers that have any are of one cluster. */
    String clusterId() {
        SortedMap<String, Integer> brokerByCluster = new TreeMap<>();
        reports.values().stream()
                .filter(report -> report.clusterId() != null)
                .forEach(report -> brokerByCluster.put(report.clusterId(), report.brokerId()));
        if (brokerByCluster.size() != 1) {
            throw new StartupException(
                    brokerByCluster.isEmpty()
                            ? "No broker of this restore has the id of a cluster on its disks."
                            : "The brokers of this restore belong to different clusters: " + brokerByCluster + ".",
                    "Check each broker's log.dirs and ZooKeeper settings, and run klamm restore for each again.");
        }
        return brokerByCluster.firstKey();
    }

    /** Whether changes may have been made that the newest copy, which has this content, lacks. */
    boolean isOutdated(MetadataCopy copy) {
        CopySource source = newestCopy().orElseThrow();
        return !stamps().stream().allMatch(source.stamp()::includes)
                || !copy.brokers().stream().allMatch(this::showsWhatItSaw)
                || reports.values().stream()
                        .anyMatch(report -> source.isOutdated(copy, report.brokerId(), report.activity()));
    }

    boolean trustsRetention() {
        return reports.values().stream().anyMatch(DiskReport::trustsRetention);
    }

    /** The stamps of all brokers' copies. An older one may know of a broker or an epoch that the newest has dropped. */
    List<CopyStamp> stamps() {
        return copies().stream().map(CopySource::stamp).toList();
    }

    /** A broker that is missing or empty may have run on alone, and seen changes of which no other disk knows. */
    private boolean showsWhatItSaw(int brokerId) {
        DiskReport report = reports.get(brokerId);
        return report != null && report.hasHistory();
    }

    private List<CopySource> copies() {
        return reports.values().stream()
                .flatMap(report -> report.copies().stream())
                .toList();
    }
}
