package dev.klamm.api.admin;

import static org.apache.kafka.common.acl.AclOperation.DESCRIBE_CONFIGS;

import dev.klamm.admin.QuotaAdmin;
import dev.klamm.api.access.AccessContext;
import dev.klamm.api.access.ApiHandler;
import dev.klamm.network.RequestContext;
import dev.klamm.quota.QuotaEntity;
import dev.klamm.quota.QuotaEntity.Name;
import io.vertx.core.Future;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.common.errors.InvalidRequestException;
import org.apache.kafka.common.errors.UnsupportedVersionException;
import org.apache.kafka.common.message.DescribeClientQuotasRequestData;
import org.apache.kafka.common.message.DescribeClientQuotasRequestData.ComponentData;
import org.apache.kafka.common.message.DescribeClientQuotasResponseData;
import org.apache.kafka.common.message.DescribeClientQuotasResponseData.EntityData;
import org.apache.kafka.common.message.DescribeClientQuotasResponseData.EntryData;
import org.apache.kafka.common.message.DescribeClientQuotasResponseData.ValueData;
import org.apache.kafka.common.quota.ClientQuotaEntity;
import org.jspecify.annotations.Nullable;

/** Lists the quotas of entities that match every filter component. A strict filter allows them no other type. */
record DescribeClientQuotasHandler(QuotaAdmin admin)
        implements ApiHandler<DescribeClientQuotasRequestData, DescribeClientQuotasResponseData> {
    private static final byte MATCH_EXACT = 0;
    private static final byte MATCH_DEFAULT = 1;
    private static final byte MATCH_ANY = 2;

    @Override
    public Future<DescribeClientQuotasResponseData> authorize(
            DescribeClientQuotasRequestData request,
            AccessContext<DescribeClientQuotasRequestData, DescribeClientQuotasResponseData> access) {
        return access.proceedUnless(
                access.checkCluster(DESCRIBE_CONFIGS), request, error -> refusal(ItemError.of(error)));
    }

    @Override
    public Future<DescribeClientQuotasResponseData> handle(
            DescribeClientQuotasRequestData request, RequestContext context) {
        return Future.succeededFuture(request.components())
                .compose(filter -> {
                    check(filter);
                    return admin.list();
                })
                .map(all -> new DescribeClientQuotasResponseData()
                        .setErrorMessage(null)
                        .setEntries(all.entrySet().stream()
                                .filter(each -> matches(request, each.getKey().parts()))
                                .map(each -> entry(each.getKey(), each.getValue()))
                                .toList()))
                .otherwise(failure -> refusal(ItemError.of(failure)));
    }

    private static DescribeClientQuotasResponseData refusal(ItemError error) {
        return new DescribeClientQuotasResponseData()
                .setErrorCode(error.code())
                .setErrorMessage(error.message())
                .setEntries(null);
    }

    private static void check(List<ComponentData> filter) {
        Set<String> types = new HashSet<>();
        for (ComponentData part : filter) {
            if (part.entityType().isEmpty()) {
                throw new InvalidRequestException("A part of the filter has no type of entity.");
            }
            if (!ClientQuotaEntity.isValidEntityType(part.entityType())) {
                throw new UnsupportedVersionException(
                        "'" + part.entityType() + "' is not a type of entity. There are user, client-id and ip.");
            }
            if (!types.add(part.entityType())) {
                throw new InvalidRequestException("The filter has more than one " + part.entityType() + ".");
            }
            if (part.matchType() == MATCH_EXACT
                    ? part.match() == null
                    : part.matchType() != MATCH_DEFAULT && part.matchType() != MATCH_ANY) {
                throw new InvalidRequestException("A filter asks for a name, for the default, or for any.");
            }
        }
        if (types.contains(ClientQuotaEntity.IP) && types.size() > 1) {
            throw new InvalidRequestException("A filter for an ip cannot also name a user or a client-id.");
        }
    }

    private static boolean matches(DescribeClientQuotasRequestData request, Map<String, Name> parts) {
        return (!request.strict() || parts.size() == request.components().size())
                && request.components().stream().allMatch(wanted -> matches(wanted, parts.get(wanted.entityType())));
    }

    private static boolean matches(ComponentData wanted, @Nullable Name name) {
        return switch (wanted.matchType()) {
            case MATCH_EXACT -> new Name(wanted.match()).equals(name);
            case MATCH_DEFAULT -> Name.DEFAULT.equals(name);
            default -> name != null;
        };
    }

    private static EntryData entry(QuotaEntity entity, Map<String, Double> quotas) {
        var entry = new EntryData();
        entity.parts()
                .forEach((type, name) ->
                        entry.entity().add(new EntityData().setEntityType(type).setEntityName(name.text())));
        quotas.forEach(
                (key, value) -> entry.values().add(new ValueData().setKey(key).setValue(value)));
        return entry;
    }
}
