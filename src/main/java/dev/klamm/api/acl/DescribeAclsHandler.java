package dev.klamm.api.acl;

import static org.apache.kafka.common.acl.AclOperation.DESCRIBE;

import dev.klamm.api.access.AccessContext;
import dev.klamm.api.access.ApiHandler;
import dev.klamm.network.RequestContext;
import dev.klamm.protocol.AclTag;
import dev.klamm.security.acl.AclDecision;
import dev.klamm.security.acl.AclLint;
import dev.klamm.security.acl.AclProblem;
import dev.klamm.security.acl.AclStore;
import dev.klamm.security.acl.Authorizer;
import io.vertx.core.Future;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.acl.AccessControlEntry;
import org.apache.kafka.common.acl.AccessControlEntryFilter;
import org.apache.kafka.common.acl.AclBinding;
import org.apache.kafka.common.acl.AclBindingFilter;
import org.apache.kafka.common.errors.InvalidRequestException;
import org.apache.kafka.common.message.DescribeAclsRequestData;
import org.apache.kafka.common.message.DescribeAclsResponseData;
import org.apache.kafka.common.message.DescribeAclsResponseData.AclDescription;
import org.apache.kafka.common.message.DescribeAclsResponseData.DescribeAclsResource;
import org.apache.kafka.common.resource.ResourcePattern;
import org.apache.kafka.common.resource.ResourcePatternFilter;
import org.jspecify.annotations.Nullable;

/** Lists the ACLs that a filter matches, from this broker's cache, and serves the {@link AclTag} extensions. */
record DescribeAclsHandler(@Nullable AclStore store)
        implements ApiHandler<DescribeAclsRequestData, DescribeAclsResponseData> {
    @Override
    public Future<DescribeAclsResponseData> authorize(
            DescribeAclsRequestData request, AccessContext<DescribeAclsRequestData, DescribeAclsResponseData> access) {
        return access.proceedUnless(
                access.checkCluster(DESCRIBE),
                request,
                error -> new DescribeAclsResponseData()
                        .setErrorCode(error.code())
                        .setErrorMessage(error.message()));
    }

    @Override
    public Future<DescribeAclsResponseData> handle(DescribeAclsRequestData request, RequestContext context) {
        return AclHandlers.required(store)
                .compose(acls -> context.connection()
                        .context()
                        .executeBlocking(() -> respond(request, acls.authorizer()), false))
                .otherwise(failure -> new DescribeAclsResponseData()
                        .setErrorCode(AclMessages.code(failure))
                        .setErrorMessage(failure.getMessage()));
    }

    private static DescribeAclsResponseData respond(DescribeAclsRequestData request, Authorizer authorizer) {
        AclBindingFilter filter = filterIn(request);
        if (AclTag.DECIDE.in(request).isPresent()) {
            AclDecision decision = authorizer.decide(questionIn(filter));
            DescribeAclsResponseData response = describe(decision.acls(), Map.of());
            AclTag.REVIEW.addTo(response);
            AclTag.REASON.addTo(response, decision.reason().name());
            return response;
        }
        return AclTag.REVIEW
                .in(request)
                .map(principal -> review(filter, principal, authorizer))
                .orElseGet(() -> describe(authorizer.find(filter), Map.of()));
    }

    private static DescribeAclsResponseData review(AclBindingFilter filter, String principal, Authorizer authorizer) {
        DescribeAclsResponseData response = describe(authorizer.find(filter), authorizer.findIneffective(filter));
        AclTag.REVIEW.addTo(response);
        if (authorizer.isSuperUser(principal)) {
            AclTag.SUPER_USER.addTo(response);
        }
        if (authorizer.isOpenWithoutAcls()) {
            AclTag.OPEN_WITHOUT_ACLS.addTo(response);
        }
        return response;
    }

    private static AclBinding questionIn(AclBindingFilter filter) {
        if (!filter.matchesAtMostOne()) {
            throw new InvalidRequestException("The question is not complete: " + filter.findIndefiniteField());
        }
        ResourcePatternFilter pattern = filter.patternFilter();
        AccessControlEntryFilter entry = filter.entryFilter();
        var question = new AclBinding(
                new ResourcePattern(pattern.resourceType(), pattern.name(), pattern.patternType()),
                new AccessControlEntry(entry.principal(), entry.host(), entry.operation(), entry.permissionType()));
        AclLint.ofQuestion(question).ifPresent(problem -> {
            throw new InvalidRequestException(problem.text());
        });
        return question;
    }

    private static AclBindingFilter filterIn(DescribeAclsRequestData request) {
        return AclMessages.filter(
                request.resourceTypeFilter(),
                request.resourceNameFilter(),
                request.patternTypeFilter(),
                request.principalFilter(),
                request.hostFilter(),
                request.operation(),
                request.permissionType());
    }

    private static DescribeAclsResponseData describe(List<AclBinding> acls, Map<AclBinding, AclProblem> flaws) {
        Map<ResourcePattern, DescribeAclsResource> resources = new LinkedHashMap<>();
        for (AclBinding acl : acls) {
            var entry = new AclDescription()
                    .setPrincipal(acl.entry().principal())
                    .setHost(acl.entry().host())
                    .setOperation(acl.entry().operation().code())
                    .setPermissionType(acl.entry().permissionType().code());
            AclProblem problem = flaws.get(acl);
            if (problem != null) {
                AclTag.FLAW.addTo(entry, problem.text());
            }
            resources
                    .computeIfAbsent(
                            acl.pattern(),
                            pattern -> new DescribeAclsResource()
                                    .setResourceType(pattern.resourceType().code())
                                    .setResourceName(pattern.name())
                                    .setPatternType(pattern.patternType().code()))
                    .acls()
                    .add(entry);
        }
        return new DescribeAclsResponseData().setErrorMessage(null).setResources(List.copyOf(resources.values()));
    }
}
