package dev.klamm.api.acl;

import dev.klamm.network.RequestContext;
import dev.klamm.network.RequestHandler;
import dev.klamm.protocol.AclApis;
import dev.klamm.protocol.Api;
import dev.klamm.security.acl.AclStore;
import io.vertx.core.Future;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.acl.AclBinding;
import org.apache.kafka.common.acl.AclBindingFilter;
import org.apache.kafka.common.message.DescribeAclsRequestData;
import org.apache.kafka.common.message.DescribeAclsResponseData;
import org.apache.kafka.common.message.DescribeAclsResponseData.AclDescription;
import org.apache.kafka.common.message.DescribeAclsResponseData.DescribeAclsResource;
import org.apache.kafka.common.resource.ResourcePattern;
import org.jspecify.annotations.Nullable;

/** Lists the ACLs that a filter matches, from this broker's copy. */
record DescribeAclsHandler(@Nullable AclStore store)
        implements RequestHandler<DescribeAclsRequestData, DescribeAclsResponseData> {
    @Override
    public Api<DescribeAclsRequestData, DescribeAclsResponseData> api() {
        return AclApis.DESCRIBE_ACLS;
    }

    @Override
    public Future<DescribeAclsResponseData> handle(DescribeAclsRequestData request, RequestContext context) {
        return AclHandlers.required(store)
                .compose(acls -> context.connection()
                        .context()
                        .executeBlocking(() -> describe(acls.authorizer().find(filterIn(request))), false))
                .otherwise(failure -> new DescribeAclsResponseData()
                        .setErrorCode(AclHandlers.code(failure))
                        .setErrorMessage(failure.getMessage()));
    }

    private static AclBindingFilter filterIn(DescribeAclsRequestData request) {
        return AclHandlers.filter(
                request.resourceTypeFilter(),
                request.resourceNameFilter(),
                request.patternTypeFilter(),
                request.principalFilter(),
                request.hostFilter(),
                request.operation(),
                request.permissionType());
    }

    private static DescribeAclsResponseData describe(List<AclBinding> acls) {
        Map<ResourcePattern, DescribeAclsResource> resources = new LinkedHashMap<>();
        for (AclBinding acl : acls) {
            resources
                    .computeIfAbsent(
                            acl.pattern(),
                            pattern -> new DescribeAclsResource()
                                    .setResourceType(pattern.resourceType().code())
                                    .setResourceName(pattern.name())
                                    .setPatternType(pattern.patternType().code()))
                    .acls()
                    .add(new AclDescription()
                            .setPrincipal(acl.entry().principal())
                            .setHost(acl.entry().host())
                            .setOperation(acl.entry().operation().code())
                            .setPermissionType(acl.entry().permissionType().code()));
        }
        return new DescribeAclsResponseData().setErrorMessage(null).setResources(List.copyOf(resources.values()));
    }
}
