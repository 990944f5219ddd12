package dev.klamm.doctor;

import static dev.klamm.monitor.Severity.WARNING;

import dev.klamm.config.Setting;
import dev.klamm.config.Settings;
import dev.klamm.monitor.BrokerReport;
import dev.klamm.monitor.BrokerVitals;
import dev.klamm.ops.Quantities;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Findings about brokers that differ where they should agree. */
final class DifferenceRules {
    private static final long MAX_CLOCK_SPREAD_MS = 5000;

    private DifferenceRules() {}

    static void versions(ClusterFacts facts, Consumer<Finding> findings) {
        SortedMap<String, List<Integer>> byVersion = brokersBy(facts.reports(), BrokerReport::version);
        if (byVersion.size() > 1) {
            findings.accept(Finding.of(
                            WARNING,
                            "versionsDiffer",
                            "The brokers run " + byVersion.size() + " different versions of Klamm.",
                            "An upgrade is under way, or was not finished.")
                    .evidence(describe(byVersion))
                    .fix("Restart the others with the newer jar, one at a time."));
        }
    }

    static void settings(ClusterFacts facts, Consumer<Finding> findings) {
        Set<String> keys = new TreeSet<>();
        facts.vitals().values().forEach(vitals -> keys.addAll(vitals.settings().keySet()));
        for (String key : keys) {
            SortedMap<String, List<Integer>> byValue =
                    brokersBy(facts.vitals(), vitals -> vitals.settings().get(key));
            if (byValue.size() > 1) {
                boolean live = Settings.named(key)
                        .filter(setting -> setting.scope() == Setting.Scope.CLUSTER_WIDE)
                        .isPresent();
                Finding.Builder finding = Finding.of(
                                WARNING,
                                "settingsDiffer",
                                "The brokers differ in " + key + ".",
                                "Their files or their own live settings differ, so what a client gets depends on which broker leads or answers.")
                        .evidence(facts.viewer().seesSettings() ? describe(byValue) : Stream.empty());
                findings.accept(
                        live
                                ? finding.fix(
                                        "Set one value for all, and unset it on any broker that has its own.",
                                        "klamm configs set --cluster " + key + "=VALUE")
                                : finding.fix("Put one value in all brokers' files, and restart those that change."));
            }
        }
    }

    static void clocks(ClusterFacts facts, Consumer<Finding> findings) {
        List<Map.Entry<Integer, BrokerVitals>> byClock = facts.vitals().entrySet().stream()
                .sorted(Comparator.comparingLong(entry -> entry.getValue().clockAheadMs()))
                .toList();
        if (byClock.size() < 2) {
            return;
        }
        var slowest = byClock.get(0);
        var fastest = byClock.get(byClock.size() - 1);
        long spreadMs = fastest.getValue().clockAheadMs() - slowest.getValue().clockAheadMs();
        if (spreadMs > MAX_CLOCK_SPREAD_MS) {
            long medianMs = byClock.get(byClock.size() / 2).getValue().clockAheadMs();
            var odd = fastest.getValue().clockAheadMs() - medianMs > spreadMs / 2 ? fastest : slowest;
            findings.accept(Finding.of(
                            WARNING,
                            "clocksDiffer",
                            "The clock of broker " + fastest.getKey() + " is " + Quantities.duration(spreadMs)
                                    + " ahead of that of broker " + slowest.getKey() + ".",
                            "A machine's clock is not synchronized. Retention, timestamps and the expiry of offsets, transactions and logins go by it.")
                    .evidence(Stream.of(fastest, slowest)
                            .map(entry -> "Broker " + entry.getKey() + " says that it is "
                                    + Instant.ofEpochMilli(entry.getValue().nowMs()) + "."))
                    .broker(odd.getKey())
                    .fix("Run NTP on every broker's machine."));
        }
    }

    /** Leaves out a broker that has no such value, as one of another release may not. */
    private static <T> SortedMap<String, List<Integer>> brokersBy(
            Map<Integer, T> brokers, Function<T, @Nullable String> valueOf) {
        SortedMap<String, List<Integer>> byValue = new TreeMap<>();
        brokers.forEach((id, broker) -> {
            String value = valueOf.apply(broker);
            if (value != null) {
                byValue.computeIfAbsent(value, key -> new ArrayList<>()).add(id);
            }
        });
        return byValue;
    }

    private static Stream<String> describe(Map<String, List<Integer>> byValue) {
        return byValue.entrySet().stream()
                .map(entry -> Words.capitalized(Words.brokers(entry.getValue())) + ": " + entry.getKey());
    }
}
