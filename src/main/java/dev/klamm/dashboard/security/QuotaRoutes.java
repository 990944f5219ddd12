package dev.klamm.dashboard.security;

import static java.util.Objects.requireNonNullElse;

import dev.klamm.dashboard.client.ClusterClient;
import dev.klamm.dashboard.client.KafkaErrors;
import dev.klamm.http.HttpCall;
import dev.klamm.http.HttpError;
import dev.klamm.http.Listing;
import dev.klamm.http.Page;
import dev.klamm.http.Route;
import dev.klamm.http.RouteAccess;
import dev.klamm.loop.WorkerPool;
import dev.klamm.protocol.Apis;
import dev.klamm.security.acl.AclLint;
import dev.klamm.security.acl.AclProblem;
import io.vertx.core.Future;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.apache.kafka.common.message.AlterClientQuotasRequestData;
import org.apache.kafka.common.message.AlterClientQuotasRequestData.EntityData;
import org.apache.kafka.common.message.AlterClientQuotasRequestData.OpData;
import org.apache.kafka.common.message.DescribeClientQuotasRequestData;
import org.apache.kafka.common.message.DescribeClientQuotasResponseData.ValueData;
import org.jspecify.annotations.Nullable;

/** The quotas of users, client ids and addresses. */
public record QuotaRoutes(ClusterClient client, WorkerPool workers) {
    private static final int VERSION = 1;
    private static final Listing<Quota> QUOTAS = new Listing<>(Quota::inWords).by("entity", Quota::inWords);

    /** One component of a quota entity. A null name means the default for its type. */
    private record Part(String type, @Nullable String name) {}

    private record Quota(
            List<Part> entity,
            Map<String, Double> values,
            @Nullable String flaw) {
        static Quota of(List<Part> entity, Map<String, Double> values) {
            return new Quota(
                    entity, values, flawOf(entity).map(AclProblem::text).orElse(null));
        }

        String inWords() {
            return entity.stream()
                    .map(part -> part.type() + "=" + requireNonNullElse(part.name(), "<default>"))
                    .collect(Collectors.joining(" "));
        }
    }

    private record Changes(
            List<Part> entity,
            @Nullable Map<String, Double> set,
            @Nullable List<String> reset) {}

    public List<Route> routes() {
        return List.of(
                Route.get("/quotas", RouteAccess.DESCRIBE_CLUSTER_SETTINGS, this::list),
                Route.patch("/quotas", RouteAccess.ALTER_CLUSTER_SETTINGS, this::change));
    }

    private Future<Page<Quota>> list(HttpCall call) {
        var pager = QUOTAS.pager(call);
        return client.sendRead(
                        client.self(), Apis.DESCRIBE_CLIENT_QUOTAS, VERSION, new DescribeClientQuotasRequestData())
                .compose(workers.then(response -> {
                    KafkaErrors.check(response.errorCode(), response.errorMessage());
                    return pager.apply(response.entries().stream()
                            .map(entry -> Quota.of(
                                    entry.entity().stream()
                                            .map(part -> new Part(part.entityType(), part.entityName()))
                                            .sorted(Comparator.comparing(Part::type)
                                                    .reversed())
                                            .toList(),
                                    entry.values().stream()
                                            .collect(Collectors.toMap(ValueData::key, ValueData::value)))));
                }));
    }

    private static Optional<AclProblem> flawOf(List<Part> entity) {
        return entity.stream()
                .flatMap(part -> AclLint.ofQuotaName(part.type(), part.name()).stream())
                .findFirst();
    }

    private Future<?> change(HttpCall call) {
        Changes changes = call.body(Changes.class);
        if (changes.set() != null && !changes.set().isEmpty()) {
            flawOf(changes.entity()).ifPresent(HttpError::refuse);
        }
        var entry = new AlterClientQuotasRequestData.EntryData();
        for (Part part : changes.entity()) {
            entry.entity().add(new EntityData().setEntityType(part.type()).setEntityName(part.name()));
        }
        if (changes.set() != null) {
            changes.set()
                    .forEach((key, value) ->
                            entry.ops().add(new OpData().setKey(key).setValue(value)));
        }
        if (changes.reset() != null) {
            changes.reset()
                    .forEach(key -> entry.ops().add(new OpData().setKey(key).setRemove(true)));
        }
        call.addAuditSubject("Quota:" + Quota.of(changes.entity(), Map.of()).inWords());
        var request = new AlterClientQuotasRequestData().setEntries(List.of(entry));
        return client.sendChange(client.self(), Apis.ALTER_CLIENT_QUOTAS, VERSION, request)
                .map(response -> {
                    response.entries().forEach(result -> KafkaErrors.check(result.errorCode(), result.errorMessage()));
                    return response;
                });
    }
}
