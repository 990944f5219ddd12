package dev.klamm.api.access;

import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.kafka.common.protocol.Errors;

/** Takes requests apart, and puts answers together. The lists of an answer may be immutable, so those are copied. */
public final class ItemLists {
    private ItemLists() {}

    /** Removes from a request the items that meet an objection, and gives their answers. It allocates only for those. */
    public static <T, A> List<A> removeRefused(
            Collection<T> items, Function<T, Errors> objection, BiFunction<T, Errors, A> answer) {
        List<A> answers = new ArrayList<>();
        // One pass that moves each item once, however many are removed.
        items.removeIf(item -> {
            Errors error = objection.apply(item);
            return error != Errors.NONE && answers.add(answer.apply(item, error));
        });
        return answers;
    }

    public static <T, A> List<A> mapEach(Collection<T> items, Function<T, A> answer) {
        return items.stream().map(answer).toList();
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
