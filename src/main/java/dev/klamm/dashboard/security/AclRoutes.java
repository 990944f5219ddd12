package dev.klamm.dashboard.security;

import dev.klamm.dashboard.Workers;
import dev.klamm.dashboard.http.Access;
import dev.klamm.dashboard.http.Call;
import dev.klamm.dashboard.http.Listing;
import dev.klamm.dashboard.http.Page;
import dev.klamm.dashboard.http.Refusal;
import dev.klamm.dashboard.http.Route;
import dev.klamm.dashboard.wire.Brokers;
import dev.klamm.dashboard.wire.KafkaErrors;
import dev.klamm.protocol.AclApis;
import dev.klamm.security.acl.AclNames;
import io.vertx.core.Future;
import java.util.List;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.acl.AclPermissionType;
import org.apache.kafka.common.message.CreateAclsRequestData;
import org.apache.kafka.common.message.CreateAclsRequestData.AclCreation;
import org.apache.kafka.common.message.DeleteAclsRequestData;
import org.apache.kafka.common.message.DeleteAclsRequestData.DeleteAclsFilter;
import org.apache.kafka.common.message.DescribeAclsRequestData;
import org.apache.kafka.common.resource.PatternType;
import org.apache.kafka.common.resource.ResourceType;

/** Lists, adds and removes ACLs. */
public record AclRoutes(Brokers brokers, Workers workers) {
    private static final int VERSION = 3;

    private static final Listing<Acl> ACLS = new Listing<Acl>(
                    acl -> String.join("\n", acl.principal(), acl.name(), acl.operation(), acl.host()))
            .by(
                    "resource",
                    acl -> acl.resourceType() + "\n" + acl.name() + "\n" + acl.principal() + "\n" + acl.operation())
            .by("principal", Acl::principal)
            .by("operation", Acl::operation)
            .by("permission", Acl::permission);

    private record Acl(
            String resourceType,
            String name,
            String patternType,
            String principal,
            String host,
            String operation,
            String permission) {
        AclCreation toCreation() {
            try {
                return new AclCreation()
                        .setResourceType(
                                AclNames.parse(ResourceType.class, resourceType).code())
                        .setResourceName(name)
                        .setResourcePatternType(
                                AclNames.parse(PatternType.class, patternType).code())
                        .setPrincipal(principal)
                        .setHost(host)
                        .setOperation(
                                AclNames.parse(AclOperation.class, operation).code())
                        .setPermissionType(AclNames.parse(AclPermissionType.class, permission)
                                .code());
            } catch (IllegalArgumentException e) {
                throw Refusal.badRequest(String.valueOf(e.getMessage()), "Nothing was changed.");
            }
        }

        String inWords() {
            return "%s %s %s from %s on %s %s:%s"
                    .formatted(permission, principal, operation, host, patternType, resourceType, name);
        }
    }

    private record Batch(List<Acl> acls) {}

    public List<Route> routes() {
        return List.of(
                Route.get("/acls", Access.DESCRIBE_CLUSTER, this::list),
                Route.post("/acls", Access.ALTER_CLUSTER, this::add).withoutAnswer(),
                Route.post("/acls/delete", Access.ALTER_CLUSTER, this::remove).withoutAnswer());
    }

    private Future<Page<Acl>> list(Call call) {
        var pager = ACLS.pager(call);
        var all = new DescribeAclsRequestData()
                .setResourceTypeFilter(ResourceType.ANY.code())
                .setResourceNameFilter(null)
                .setPatternTypeFilter(PatternType.ANY.code())
                .setPrincipalFilter(null)
                .setHostFilter(null)
                .setOperation(AclOperation.ANY.code())
                .setPermissionType(AclPermissionType.ANY.code());
        return brokers.ask(brokers.self(), AclApis.DESCRIBE_ACLS, VERSION, all).compose(workers.then(response -> {
            KafkaErrors.check(response.errorCode(), response.errorMessage());
            return pager.apply(response.resources().stream()
                    .flatMap(resource -> resource.acls().stream()
                            .map(entry -> new Acl(
                                    AclNames.of(ResourceType.fromCode(resource.resourceType())),
                                    resource.resourceName(),
                                    AclNames.of(PatternType.fromCode(resource.patternType())),
                                    entry.principal(),
                                    entry.host(),
                                    AclNames.of(AclOperation.fromCode(entry.operation())),
                                    AclNames.of(AclPermissionType.fromCode(entry.permissionType())))))
                    .toList());
        }));
    }

    private Future<?> add(Call call) {
        var request = new CreateAclsRequestData().setCreations(aclsIn(call));
        return brokers.act(brokers.self(), AclApis.CREATE_ACLS, VERSION, request)
                .map(response -> {
                    response.results().forEach(result -> KafkaErrors.check(result.errorCode(), result.errorMessage()));
                    return response;
                });
    }

    private Future<?> remove(Call call) {
        var request = new DeleteAclsRequestData()
                .setFilters(aclsIn(call).stream()
                        .map(acl -> new DeleteAclsFilter()
                                .setResourceTypeFilter(acl.resourceType())
                                .setResourceNameFilter(acl.resourceName())
                                .setPatternTypeFilter(acl.resourcePatternType())
                                .setPrincipalFilter(acl.principal())
                                .setHostFilter(acl.host())
                                .setOperation(acl.operation())
                                .setPermissionType(acl.permissionType()))
                        .toList());
        return brokers.act(brokers.self(), AclApis.DELETE_ACLS, VERSION, request)
                .map(response -> {
                    response.filterResults().forEach(result -> {
                        KafkaErrors.check(result.errorCode(), result.errorMessage());
                        result.matchingAcls().forEach(acl -> KafkaErrors.check(acl.errorCode(), acl.errorMessage()));
                    });
                    return response;
                });
    }

    private static List<AclCreation> aclsIn(Call call) {
        List<Acl> acls = call.body(Batch.class).acls();
        List<AclCreation> parsed = acls.stream().map(Acl::toCreation).toList();
        acls.forEach(acl -> call.concerns(acl.inWords()));
        return parsed;
    }
}
