package dev.klamm.doctor;

import static dev.klamm.monitor.Severity.CRITICAL;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import dev.klamm.config.HostAndPort;
import dev.klamm.doctor.ClusterFacts.Unreachable;
import dev.klamm.metadata.BrokerInfo;
import dev.klamm.metadata.Endpoint;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Consumer;

/** Findings about the addresses that brokers advertise. */
final class AddressRules {
    private AddressRules() {}

    static void unreachable(ClusterFacts facts, Consumer<Finding> findings) {
        Map<String, List<Unreachable>> byAddress = facts.unreachable().stream()
                .collect(groupingBy(
                        failure -> failure.brokerId() + " advertises " + failure.address(), TreeMap::new, toList()));
        byAddress.forEach((advertised, failures) -> {
            int id = failures.get(0).brokerId();
            findings.accept(Finding.of(
                            CRITICAL,
                            "addressUnreachable",
                            "Broker " + advertised + ", which cannot be reached.",
                            "The broker runs, but that address does not lead to it. Clients and brokers use no other.")
                    .evidence(failures.stream().map(failure -> "From " + failure.from() + ": " + failure.reason()))
                    .broker(id)
                    .fix("Correct advertised.listeners in the file of broker " + id
                            + " and restart it, or open the way to that address."));
        });
    }

    static void shared(ClusterFacts facts, Consumer<Finding> findings) {
        SortedMap<String, Set<Integer>> advertisers = new TreeMap<>();
        for (BrokerInfo broker : facts.snapshot().image().brokers()) {
            for (Endpoint endpoint : broker.endpoints()) {
                // Each broker may well have a listener on loopback for the tools of its own machine.
                if (!HostAndPort.isLoopback(endpoint.host())) {
                    advertisers
                            .computeIfAbsent(endpoint.address(), address -> new TreeSet<>())
                            .add(broker.id());
                }
            }
        }
        advertisers.forEach((address, ids) -> {
            if (ids.size() > 1) {
                findings.accept(Finding.of(
                                CRITICAL,
                                "addressShared",
                                Words.capitalized(Words.brokers(ids)) + " advertise the same address, " + address + ".",
                                "A client must reach the very broker that leads a partition, and this address does not say which.")
                        .evidence("It is in each of their registrations.")
                        .broker(ids.iterator().next())
                        .fix("Give each broker its own advertised.listeners, and restart it."));
            }
        });
    }
}
