package dev.klamm.api.acl;

import static dev.klamm.api.access.ItemLists.mapEach;
import static io.vertx.core.Future.succeededFuture;
import static org.apache.kafka.common.acl.AclOperation.ALTER;

import dev.klamm.api.access.AccessContext;
import dev.klamm.api.access.AuditedHandler;
import dev.klamm.network.RequestContext;
import dev.klamm.security.acl.AclStore;
import io.vertx.core.Future;
import java.util.ArrayList;
import java.util.List;
import org.apache.kafka.common.acl.AccessControlEntry;
import org.apache.kafka.common.acl.AclBinding;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.acl.AclPermissionType;
import org.apache.kafka.common.errors.InvalidRequestException;
import org.apache.kafka.common.message.CreateAclsRequestData;
import org.apache.kafka.common.message.CreateAclsRequestData.AclCreation;
import org.apache.kafka.common.message.CreateAclsResponseData;
import org.apache.kafka.common.message.CreateAclsResponseData.AclCreationResult;
import org.apache.kafka.common.resource.PatternType;
import org.apache.kafka.common.resource.ResourcePattern;
import org.apache.kafka.common.resource.ResourceType;
import org.jspecify.annotations.Nullable;

/** Stores ACLs. An invalid one is rejected without affecting the others. */
record CreateAclsHandler(@Nullable AclStore store)
        implements AuditedHandler<CreateAclsRequestData, CreateAclsResponseData> {
    @Override
    public Future<CreateAclsResponseData> authorize(
            CreateAclsRequestData request, AccessContext<CreateAclsRequestData, CreateAclsResponseData> access) {
        return access.proceedUnless(
                access.checkCluster(ALTER),
                request,
                error -> new CreateAclsResponseData()
                        .setResults(mapEach(
                                request.creations(),
                                acl -> new AclCreationResult()
                                        .setErrorCode(error.code())
                                        .setErrorMessage(error.message()))));
    }

    @Override
    public void audit(CreateAclsRequestData request, CreateAclsResponseData response, AccessContext<?, ?> access) {
        for (int i = 0; i < request.creations().size(); i++) {
            AclCreation acl = request.creations().get(i);
            access.auditChange(
                    response.results().get(i).errorCode(),
                    AclMessages.auditedEntry(acl.permissionType(), acl.principal(), acl.operation(), acl.host())
                            + AclMessages.auditedPattern(
                                    acl.resourcePatternType(), acl.resourceType(), acl.resourceName()));
        }
    }

    @Override
    public Future<CreateAclsResponseData> handle(CreateAclsRequestData request, RequestContext context) {
        var response = new CreateAclsResponseData();
        List<AclBinding> valid = new ArrayList<>();
        List<AclCreationResult> resultsOfValid = new ArrayList<>();
        for (AclCreation creation : request.creations()) {
            var result = new AclCreationResult();
            response.results().add(result);
            try {
                valid.add(aclIn(creation));
                resultsOfValid.add(result);
            } catch (InvalidRequestException refusal) {
                setOutcome(result, refusal);
            }
        }
        return AclHandlers.required(store).compose(acls -> acls.create(valid)).transform(stored -> {
            for (int i = 0; i < resultsOfValid.size(); i++) {
                Throwable failure = stored.failed()
                        ? stored.cause()
                        : stored.result().get(i).refusal();
                setOutcome(resultsOfValid.get(i), failure);
            }
            return succeededFuture(response);
        });
    }

    private static AclBinding aclIn(AclCreation creation) {
        try {
            var acl = new AclBinding(
                    new ResourcePattern(
                            ResourceType.fromCode(creation.resourceType()),
                            creation.resourceName(),
                            PatternType.fromCode(creation.resourcePatternType())),
                    new AccessControlEntry(
                            creation.principal(),
                            creation.host(),
                            AclOperation.fromCode(creation.operation()),
                            AclPermissionType.fromCode(creation.permissionType())));
            AclStore.check(acl);
            return acl;
        } catch (IllegalArgumentException e) {
            throw new InvalidRequestException(
                    "Any and Match belong in filters. An ACL names one value of each kind.", e);
        }
    }

    private static void setOutcome(AclCreationResult result, @Nullable Throwable failure) {
        result.setErrorCode(AclMessages.code(failure)).setErrorMessage(AclMessages.message(failure));
    }
}
