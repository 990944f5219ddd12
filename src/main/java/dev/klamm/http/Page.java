package dev.klamm.http;

import java.util.Collection;
import java.util.List;

/** One page of a list. {@code staleBrokers} did not respond, so their items are the last known. */
public record Page<T>(List<T> items, int total, int page, int pageSize, List<Integer> staleBrokers) {
    public Page<T> withStale(Collection<Integer> brokers) {
        return new Page<>(
                items, total, page, pageSize, brokers.stream().sorted().toList());
    }
}
