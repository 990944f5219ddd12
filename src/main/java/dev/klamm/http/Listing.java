package dev.klamm.http;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** How one kind of item is searched and sorted. Items come in their default order, which also breaks ties. */
public final class Listing<T> {
    private static final int DEFAULT_PAGE_SIZE = 50;
    private static final int MAX_PAGE_SIZE = 1000;

    private record Order<T>(Comparator<T> ascending, Comparator<T> descending) {}

    private final Function<T, String> searchText;
    private final Map<String, Order<T>> orders = new LinkedHashMap<>();

    /** {@code searchText} gives the text of an item that a search matches against. */
    public Listing(Function<T, String> searchText) {
        this.searchText = searchText;
    }

    /** Adds a sort key. The first one added is the default. Items with no value come last in both directions. */
    public <K extends Comparable<? super K>> Listing<T> by(String name, Function<T, @Nullable K> key) {
        Comparator<T> ascending = Comparator.comparing(key, Comparator.nullsLast(Comparator.<K>naturalOrder()));
        Comparator<T> descending = Comparator.comparing(key, Comparator.nullsLast(Comparator.<K>reverseOrder()));
        orders.put(name, new Order<>(ascending, descending));
        return this;
    }

    /** Adds a sort key that keeps the items in their given order. */
    public Listing<T> asGiven(String name) {
        return by(name, item -> 0);
    }

    /** Parses the paging, search and sort parameters now. The function applies them to the items, on any thread. */
    public Function<Stream<T>, Page<T>> pager(HttpCall call) {
        int page = HttpCall.positive("page", call.findInt("page"), Integer.MAX_VALUE, 1);
        int size = HttpCall.positive("pageSize", call.findInt("pageSize"), MAX_PAGE_SIZE, DEFAULT_PAGE_SIZE);
        String search = Objects.requireNonNullElse(call.find("search"), "").toLowerCase(Locale.ROOT);
        boolean descending = "desc".equals(call.choice("order", List.of("asc", "desc")));
        String sort = call.choice("sort", orders.keySet());
        Order<T> order = sort != null
                ? orders.get(sort)
                : orders.values().stream().findFirst().orElse(null);
        return items -> {
            List<T> found = items.collect(Collectors.toCollection(ArrayList::new));
            found.removeIf(item -> !search.isEmpty()
                    && !searchText.apply(item).toLowerCase(Locale.ROOT).contains(search));
            if (descending) {
                Collections.reverse(found);
            }
            if (order != null) {
                found.sort(descending ? order.descending() : order.ascending());
            }
            List<T> shown = found.stream().skip((page - 1L) * size).limit(size).toList();
            return new Page<>(shown, found.size(), page, size, List.of());
        };
    }
}
