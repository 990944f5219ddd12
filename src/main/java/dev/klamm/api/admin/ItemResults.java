package dev.klamm.api.admin;

import io.vertx.core.Future;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.apache.kafka.common.errors.InvalidRequestException;

/** Processes the items of a request independently, and collects one result for each. */
final class ItemResults {
    private ItemResults() {}

    /** Items that share a key get one INVALID_REQUEST result, since it is unclear which of them is meant. */
    static <I, K, R> Future<List<R>> of(
            Collection<I> items,
            Function<I, K> keyOf,
            Function<I, Future<Void>> work,
            BiFunction<I, ItemError, R> resultOf) {
        List<Future<R>> results = items.stream()
                .collect(Collectors.groupingBy(keyOf, LinkedHashMap::new, Collectors.toList()))
                .values()
                .stream()
                .map(sameKey -> Future.succeededFuture(sameKey)
                        .compose(all -> work.apply(requireSingle(all)))
                        .map(ItemError.NONE)
                        .otherwise(ItemError::of)
                        .map(error -> resultOf.apply(sameKey.get(0), error)))
                .toList();
        return Future.all(results).map(all -> all.list());
    }

    private static <I> I requireSingle(List<I> sameKey) {
        if (sameKey.size() > 1) {
            throw new InvalidRequestException("The request names this more than once.");
        }
        return sameKey.get(0);
    }
}
