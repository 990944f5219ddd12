package dev.klamm.api.acl;

import static dev.klamm.api.access.ItemLists.mapEach;
import static org.apache.kafka.common.acl.AclOperation.ALTER;

import dev.klamm.api.access.AccessContext;
import dev.klamm.api.access.AuditedHandler;
import dev.klamm.network.RequestContext;
import dev.klamm.security.acl.AclStore;
import io.vertx.core.Future;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.kafka.common.acl.AclBinding;
import org.apache.kafka.common.acl.AclBindingFilter;
import org.apache.kafka.common.message.DeleteAclsRequestData;
import org.apache.kafka.common.message.DeleteAclsRequestData.DeleteAclsFilter;
import org.apache.kafka.common.message.DeleteAclsResponseData;
import org.apache.kafka.common.message.DeleteAclsResponseData.DeleteAclsFilterResult;
import org.apache.kafka.common.message.DeleteAclsResponseData.DeleteAclsMatchingAcl;
import org.jspecify.annotations.Nullable;

/** Deletes the ACLs that filters match. As in Kafka, each ACL is reported under the first filter that matches it. */
record DeleteAclsHandler(@Nullable AclStore store)
        implements AuditedHandler<DeleteAclsRequestData, DeleteAclsResponseData> {
    @Override
    public Future<DeleteAclsResponseData> authorize(
            DeleteAclsRequestData request, AccessContext<DeleteAclsRequestData, DeleteAclsResponseData> access) {
        return access.proceedUnless(
                access.checkCluster(ALTER),
                request,
                error -> new DeleteAclsResponseData()
                        .setFilterResults(mapEach(
                                request.filters(),
                                filter -> new DeleteAclsFilterResult()
                                        .setErrorCode(error.code())
                                        .setErrorMessage(error.message()))));
    }

    @Override
    public void audit(DeleteAclsRequestData request, DeleteAclsResponseData response, AccessContext<?, ?> access) {
        for (var filter : response.filterResults()) {
            for (var acl : filter.matchingAcls()) {
                access.auditChange(
                        acl.errorCode(),
                        AclMessages.auditedEntry(acl.permissionType(), acl.principal(), acl.operation(), acl.host())
                                + AclMessages.auditedPattern(
                                        acl.patternType(), acl.resourceType(), acl.resourceName()));
            }
        }
    }

    @Override
    public Future<DeleteAclsResponseData> handle(DeleteAclsRequestData request, RequestContext context) {
        return AclHandlers.required(store)
                .compose(acls -> {
                    List<AclBindingFilter> filters = mapEach(request.filters(), DeleteAclsHandler::filterIn);
                    return acls.delete(filters)
                            .compose(outcomes -> context.connection()
                                    .context()
                                    .executeBlocking(() -> report(filters, outcomes), false));
                })
                .otherwise(failure -> Collections.nCopies(
                        request.filters().size(),
                        new DeleteAclsFilterResult()
                                .setErrorCode(AclMessages.code(failure))
                                .setErrorMessage(failure.getMessage())))
                .map(new DeleteAclsResponseData()::setFilterResults);
    }

    private static AclBindingFilter filterIn(DeleteAclsFilter filter) {
        return AclMessages.filter(
                filter.resourceTypeFilter(),
                filter.resourceNameFilter(),
                filter.patternTypeFilter(),
                filter.principalFilter(),
                filter.hostFilter(),
                filter.operation(),
                filter.permissionType());
    }

    private static List<DeleteAclsFilterResult> report(
            List<AclBindingFilter> filters, List<AclStore.Outcome> outcomes) {
        var results = mapEach(filters, filter -> new DeleteAclsFilterResult().setErrorMessage(null));
        for (AclStore.Outcome outcome : outcomes) {
            AclBinding acl = outcome.acl();
            int first = IntStream.range(0, filters.size())
                    .filter(i -> filters.get(i).matches(acl))
                    .findFirst()
                    .orElseThrow();
            results.get(first)
                    .matchingAcls()
                    .add(new DeleteAclsMatchingAcl()
                            .setErrorCode(AclMessages.code(outcome.refusal()))
                            .setErrorMessage(AclMessages.message(outcome.refusal()))
                            .setResourceType(acl.pattern().resourceType().code())
                            .setResourceName(acl.pattern().name())
                            .setPatternType(acl.pattern().patternType().code())
                            .setPrincipal(acl.entry().principal())
                            .setHost(acl.entry().host())
                            .setOperation(acl.entry().operation().code())
                            .setPermissionType(acl.entry().permissionType().code()));
        }
        return results;
    }
}
