package dev.klamm.api.cluster;

import static io.vertx.core.Future.succeededFuture;
import static org.apache.kafka.common.acl.AclOperation.ALTER;

import dev.klamm.api.access.AccessContext;
import dev.klamm.api.access.AuditedHandler;
import dev.klamm.config.EnsembleMember;
import dev.klamm.network.RequestContext;
import dev.klamm.protocol.AlterEnsemble.Request;
import dev.klamm.protocol.AlterEnsemble.Response;
import dev.klamm.zookeeper.EnsembleAdmin;
import dev.klamm.zookeeper.server.MembershipChange;
import dev.klamm.zookeeper.server.MembershipRefusal;
import io.vertx.core.Future;
import java.util.Optional;
import org.apache.kafka.common.protocol.Errors;

/** Adds or removes a member of the embedded ensemble. */
record AlterEnsembleHandler(EnsembleAdmin ensemble) implements AuditedHandler<Request, Response> {
    @Override
    public Future<Response> authorize(Request request, AccessContext<Request, Response> access) {
        return access.proceedUnless(
                access.checkCluster(ALTER),
                request,
                error -> refusal(
                        error, "Changing the ensemble needs Alter on the cluster.", "Use a login that has it."));
    }

    @Override
    public void audit(Request request, Response response, AccessContext<?, ?> access) {
        access.auditChange(
                response.errorCode(),
                "ZooKeeperMember:" + (request.entry() == null ? "-" + request.brokerId() : "+" + request.entry()));
    }

    @Override
    public Future<Response> handle(Request request, RequestContext context) {
        Optional<MembershipChange> change = request.entry() == null
                ? Optional.of(MembershipChange.removing(request.brokerId()))
                : EnsembleMember.parse(request.entry())
                        .filter(server -> server.brokerId() == request.brokerId())
                        .map(MembershipChange::adding);
        if (change.isEmpty()) {
            return succeededFuture(refusal(
                    Errors.INVALID_REQUEST,
                    "That is no entry for broker " + request.brokerId() + ".",
                    EnsembleMember.FORM));
        }
        return ensemble.change(change.get())
                .map(membership -> new Response(Errors.NONE.code(), "", "", membership.toSetting()))
                .recover(cause -> cause instanceof MembershipRefusal refused
                        ? succeededFuture(refusal(refused.error(), refused.problem(), refused.fix()))
                        : Future.failedFuture(cause));
    }

    private static Response refusal(Errors error, String cause, String fix) {
        return new Response(error.code(), cause, fix, "");
    }
}
