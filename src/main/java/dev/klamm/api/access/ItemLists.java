package dev.klamm.api.access;

import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.kafka.common.protocol.Errors;

/** Splits requests and merges responses. A response's lists may be immutable, so they are copied. */
public final class ItemLists {
    private ItemLists() {}

    /** Removes the items for which {@code check} gives an error, and builds a result only for each of those. */
    public static <T, A> List<A> removeRefused(
            Collection<T> items, Function<T, Errors> check, BiFunction<T, Errors, A> result) {
        List<A> results = new ArrayList<>();
        // removeIf takes linear time, where removing the items one by one would take quadratic time.
        items.removeIf(item -> {
            Errors error = check.apply(item);
            return error != Errors.NONE && results.add(result.apply(item, error));
        });
        return results;
    }

    public static <T, A> List<A> mapEach(Collection<T> items, Function<T, A> result) {
        return items.stream().map(result).toList();
    }

    public static <A> List<A> concat(List<A> first, List<A> second) {
        return second.isEmpty()
                ? first
                : Stream.concat(first.stream(), second.stream()).toList();
    }

    public static <A> List<A> filtered(List<A> items, Predicate<A> kept) {
        return items.stream().filter(kept).toList();
    }
}
