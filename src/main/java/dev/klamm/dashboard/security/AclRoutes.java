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
import dev.klamm.protocol.AclTag;
import dev.klamm.protocol.Apis;
import dev.klamm.security.acl.AclDecision;
import dev.klamm.security.acl.AclLint;
import dev.klamm.security.acl.AclNames;
import dev.klamm.security.acl.DescribedAcls;
import io.vertx.core.Future;
import java.util.List;
import java.util.function.UnaryOperator;
import org.apache.kafka.common.acl.AccessControlEntry;
import org.apache.kafka.common.acl.AccessControlEntryFilter;
import org.apache.kafka.common.acl.AclBinding;
import org.apache.kafka.common.acl.AclBindingFilter;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.acl.AclPermissionType;
import org.apache.kafka.common.message.CreateAclsRequestData;
import org.apache.kafka.common.message.DeleteAclsRequestData;
import org.apache.kafka.common.message.DescribeAclsRequestData;
import org.apache.kafka.common.requests.CreateAclsRequest;
import org.apache.kafka.common.requests.DeleteAclsRequest;
import org.apache.kafka.common.resource.PatternType;
import org.apache.kafka.common.resource.ResourcePattern;
import org.apache.kafka.common.resource.ResourcePatternFilter;
import org.apache.kafka.common.resource.ResourceType;
import org.jspecify.annotations.Nullable;

/** Lists, adds and removes ACLs, and asks the broker what they allow. */
public record AclRoutes(ClusterClient client, WorkerPool workers) {
    private static final int VERSION = 3;

    private static final Listing<Acl> ACLS = new Listing<Acl>(
                    acl -> String.join("\n", acl.principal(), acl.name(), acl.operation(), acl.host()))
            .by(
                    "resource",
                    acl -> acl.resourceType() + "\n" + acl.name() + "\n" + acl.principal() + "\n" + acl.operation())
            .by("principal", Acl::principal)
            .by("operation", Acl::operation)
            .by("permission", Acl::permission);

    /**
     * {@code flaw} says what is wrong with an ACL. A request may hold it, so a listed ACL can be sent back as it is.
     */
    private record Acl(
            String resourceType,
            String name,
            String patternType,
            String principal,
            String host,
            String operation,
            String permission,
            @Nullable String flaw) {
        static Acl of(AclBinding acl, @Nullable String flaw) {
            return new Acl(
                    AclNames.of(acl.pattern().resourceType()),
                    acl.pattern().name(),
                    AclNames.of(acl.pattern().patternType()),
                    acl.entry().principal(),
                    acl.entry().host(),
                    AclNames.of(acl.entry().operation()),
                    AclNames.of(acl.entry().permissionType()),
                    flaw);
        }

        AclBinding toBinding() {
            try {
                return new AclBinding(
                        new ResourcePattern(
                                AclNames.parse(ResourceType.class, resourceType),
                                name,
                                AclNames.parse(PatternType.class, patternType)),
                        new AccessControlEntry(
                                principal,
                                host,
                                AclNames.parse(AclOperation.class, operation),
                                AclNames.parse(AclPermissionType.class, permission)));
            } catch (IllegalArgumentException e) {
                throw HttpError.badRequest(String.valueOf(e.getMessage()), "Nothing was changed.");
            }
        }

        String inWords() {
            return "%s %s %s from %s on %s %s:%s"
                    .formatted(permission, principal, operation, host, patternType, resourceType, name);
        }
    }

    private record Batch(List<Acl> acls) {}

    /** What allows a principal access without a matching ACL. */
    private record Exemptions(boolean superUser, boolean openWithoutAcls) {}

    private record Answer(boolean allowed, AclDecision.Reason reason, String explanation, List<Acl> acls) {}

    public List<Route> routes() {
        return List.of(
                Route.get("/acls", RouteAccess.DESCRIBE_CLUSTER, this::list),
                Route.get("/acls/exemptions", RouteAccess.DESCRIBE_CLUSTER, this::exemptions),
                Route.get("/acls/decision", RouteAccess.DESCRIBE_CLUSTER, this::decide),
                Route.action("/acls", RouteAccess.ALTER_CLUSTER, this::add),
                Route.action("/acls/delete", RouteAccess.ALTER_CLUSTER, this::remove));
    }

    private Future<Page<Acl>> list(HttpCall call) {
        var pager = ACLS.pager(call);
        String principal = principalIn(call);
        return ask(AclBindingFilter.ANY, AclTag.REVIEW, "")
                .compose(workers.then(described -> pager.apply(rowsOf(described.itemsFor(principal)).stream())));
    }

    private Future<Exemptions> exemptions(HttpCall call) {
        // No ACL has an empty principal, so this filter keeps the response free of ACLs.
        var none = new AclBindingFilter(
                ResourcePatternFilter.ANY,
                new AccessControlEntryFilter("", null, AclOperation.ANY, AclPermissionType.ANY));
        return ask(none, AclTag.REVIEW, requireNonNullElse(principalIn(call), ""))
                .map(described -> new Exemptions(described.superUser(), described.openWithoutAcls()));
    }

    private Future<Answer> decide(HttpCall call) {
        AclBinding question = AclLint.corrected(new Acl(
                        call.text("resourceType"),
                        call.text("name"),
                        "Literal",
                        call.text("principal"),
                        requireNonNullElse(call.find("host"), "*"),
                        call.text("operation"),
                        "Allow",
                        null)
                .toBinding());
        AclLint.ofQuestion(question).ifPresent(HttpError::refuse);
        return ask(question.toFilter(), AclTag.DECIDE, "").map(described -> {
            AclDecision.Reason reason = described.reason().orElseThrow();
            return new Answer(reason.allows(), reason, reason.sentence(), rowsOf(described.items()));
        });
    }

    private Future<DescribedAcls> ask(AclBindingFilter filter, AclTag tag, String text) {
        var request = new DescribeAclsRequestData()
                .setResourceTypeFilter(filter.patternFilter().resourceType().code())
                .setResourceNameFilter(filter.patternFilter().name())
                .setPatternTypeFilter(filter.patternFilter().patternType().code())
                .setPrincipalFilter(filter.entryFilter().principal())
                .setHostFilter(filter.entryFilter().host())
                .setOperation(filter.entryFilter().operation().code())
                .setPermissionType(filter.entryFilter().permissionType().code());
        tag.addTo(request, text);
        return client.sendRead(client.self(), Apis.DESCRIBE_ACLS, VERSION, request)
                .compose(workers.then(response -> {
                    KafkaErrors.check(response.errorCode(), response.errorMessage());
                    return DescribedAcls.of(response);
                }));
    }

    private Future<?> add(HttpCall call) {
        List<AclBinding> acls = aclsIn(call, AclLint::corrected);
        acls.forEach(acl -> AclLint.ofAcl(acl).ifPresent(HttpError::refuse));
        var request = new CreateAclsRequestData()
                .setCreations(acls.stream().map(CreateAclsRequest::aclCreation).toList());
        return client.sendChange(client.self(), Apis.CREATE_ACLS, VERSION, request)
                .map(response -> {
                    response.results().forEach(result -> KafkaErrors.check(result.errorCode(), result.errorMessage()));
                    return response;
                });
    }

    private Future<?> remove(HttpCall call) {
        var request = new DeleteAclsRequestData()
                .setFilters(aclsIn(call, UnaryOperator.identity()).stream()
                        .map(acl -> DeleteAclsRequest.deleteAclsFilter(acl.toFilter()))
                        .toList());
        return client.sendChange(client.self(), Apis.DELETE_ACLS, VERSION, request)
                .map(response -> {
                    response.filterResults().forEach(result -> {
                        KafkaErrors.check(result.errorCode(), result.errorMessage());
                        result.matchingAcls().forEach(acl -> KafkaErrors.check(acl.errorCode(), acl.errorMessage()));
                    });
                    return response;
                });
    }

    private static List<AclBinding> aclsIn(HttpCall call, UnaryOperator<AclBinding> correction) {
        List<AclBinding> acls = call.body(Batch.class).acls().stream()
                .map(Acl::toBinding)
                .map(correction)
                .toList();
        acls.forEach(acl -> call.addAuditSubject(Acl.of(acl, null).inWords()));
        return acls;
    }

    private static @Nullable String principalIn(HttpCall call) {
        String principal = call.find("principal");
        return principal == null || principal.contains(":") ? principal : "User:" + principal;
    }

    private static List<Acl> rowsOf(List<DescribedAcls.Item> items) {
        return items.stream().map(item -> Acl.of(item.acl(), item.flaw())).toList();
    }
}
