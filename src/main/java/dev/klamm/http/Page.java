package dev.klamm.http;

import java.util.Collection;
import java.util.List;

/** A part of a list, with the brokers whose share in it is only the last known. */
public record Page<T>(List<T> items, int total, int page, int pageSize, List<Integer> staleBrokers) {
    public Page<T> withStale(Collection<Integer> brokers) {
        return new Page<>(
                items, total, page, pageSize, brokers.stream().sorted().toList());
    }
}
