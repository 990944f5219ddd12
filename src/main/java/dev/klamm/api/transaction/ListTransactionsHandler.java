package dev.klamm.api.transaction;

import static dev.klamm.api.access.ItemLists.filtered;
import static org.apache.kafka.common.resource.ResourceType.TRANSACTIONAL_ID;

import dev.klamm.api.access.AccessContext;
import dev.klamm.api.access.ApiHandler;
import dev.klamm.network.RequestContext;
import dev.klamm.protocol.ClientPattern;
import dev.klamm.transaction.TransactionCoordinator;
import dev.klamm.transaction.TransactionMetadata;
import dev.klamm.transaction.TransactionPhase;
import io.vertx.core.Future;
import java.util.Arrays;
import java.util.HashSet;
import java.util.Set;
import java.util.function.Predicate;
import org.apache.kafka.common.errors.InvalidRegularExpression;
import org.apache.kafka.common.message.ListTransactionsRequestData;
import org.apache.kafka.common.message.ListTransactionsResponseData;
import org.apache.kafka.common.protocol.Errors;

/** Lists the transactional ids that this broker coordinates and that pass all of the request's filters. */
record ListTransactionsHandler(TransactionCoordinator coordinator)
        implements ApiHandler<ListTransactionsRequestData, ListTransactionsResponseData> {
    /** Valid state filters that match nothing: Kafka has these states, but never stores them. */
    private static final Set<String> TRANSIENT_STATES = Set.of("Dead", "PrepareEpochFence");

    @Override
    public Future<ListTransactionsResponseData> authorize(
            ListTransactionsRequestData request,
            AccessContext<ListTransactionsRequestData, ListTransactionsResponseData> access) {
        return access.proceed(request)
                .map(response -> response.setTransactionStates(filtered(
                        response.transactionStates(),
                        state -> access.isVisible(TRANSACTIONAL_ID, state.transactionalId()))));
    }

    @Override
    public Future<ListTransactionsResponseData> handle(ListTransactionsRequestData request, RequestContext context) {
        String pattern = request.transactionalIdPattern();
        Predicate<String> idFilter;
        try {
            idFilter = pattern == null || pattern.isEmpty() ? id -> true : ClientPattern.compile(pattern)::matches;
        } catch (InvalidRegularExpression e) {
            return Future.succeededFuture(
                    new ListTransactionsResponseData().setErrorCode(Errors.INVALID_REGULAR_EXPRESSION.code()));
        }
        return coordinator
                .list(filterOf(request))
                .map(result -> new ListTransactionsResponseData()
                        .setErrorCode(result.error().code())
                        .setUnknownStateFilters(request.stateFilters().stream()
                                .filter(name -> !isState(name))
                                .distinct()
                                .toList())
                        .setTransactionStates(
                                filtered(result.value(), listed -> idFilter.test(listed.transactionalId()))));
    }

    private static Predicate<TransactionMetadata> filterOf(ListTransactionsRequestData request) {
        Set<String> states = new HashSet<>(request.stateFilters());
        Set<Long> producers = new HashSet<>(request.producerIdFilters());
        long nowMs = System.currentTimeMillis();
        return transaction ->
                (states.isEmpty() || states.contains(transaction.phase().wireName()))
                        && (producers.isEmpty()
                                || producers.contains(transaction.producer().id()))
                        && (request.durationFilter() < 0 || nowMs - transaction.startMs() > request.durationFilter());
    }

    private static boolean isState(String name) {
        return TRANSIENT_STATES.contains(name)
                || Arrays.stream(TransactionPhase.values())
                        .anyMatch(phase -> phase.wireName().equals(name));
    }
}
