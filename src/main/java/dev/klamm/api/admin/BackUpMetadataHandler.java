package dev.klamm.api.admin;

import static java.util.Objects.requireNonNull;

import dev.klamm.api.access.AccessContext;
import dev.klamm.api.access.AuditedHandler;
import dev.klamm.backup.MetadataCopier;
import dev.klamm.config.BrokerConfig;
import dev.klamm.config.Settings;
import dev.klamm.network.RequestContext;
import dev.klamm.protocol.Apis;
import dev.klamm.protocol.BackUpMetadata;
import dev.klamm.protocol.BackUpMetadata.Request;
import dev.klamm.protocol.BackUpMetadata.Response;
import dev.klamm.security.acl.AccessRights;
import dev.klamm.security.acl.AuditLog;
import io.vertx.core.Future;
import java.net.InetSocketAddress;
import java.util.stream.Stream;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.security.auth.KafkaPrincipal;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Serves {@code klamm backup}. The copy holds SCRAM credentials and the brokers' passwords and keys, which no ACL lets
 * anybody read. So it is for super users alone, even with no authorizer, unless no listener has logins or TLS.
 *
 * @param audit null with ACLs off
 */
public record BackUpMetadataHandler(
        MetadataCopier copier,
        BrokerConfig config,
        @Nullable AuditLog audit) implements AuditedHandler<Request, Response> {
    private static final Logger LOG = LoggerFactory.getLogger(BackUpMetadataHandler.class);
    private static final String SUPER_USERS_ONLY = "a backup holds credentials, and is only for super.users";

    @Override
    public Future<Response> authorize(Request request, AccessContext<Request, Response> access) {
        AccessRights rights = access.rights();
        if (rights.isSuperUser()) {
            return access.proceed(request);
        }
        requireNonNull(audit)
                .denied(
                        new AuditLog.Actor(rights.principal(), rights.host(), Apis.BACK_UP_METADATA.name()),
                        SUPER_USERS_ONLY);
        return refusal();
    }

    @Override
    public Future<Response> handle(Request request, RequestContext context) {
        if (audit == null && isSecured() && !isSuperUser(context.connection().principal())) {
            return refusal();
        }
        InetSocketAddress client = context.connection().remoteAddress();
        return copier.download(request).onSuccess(response -> {
            if (beginsDownload(request, response)) {
                LOG.info(
                        "A backup of the metadata goes to {}.",
                        client.getAddress().getHostAddress());
            }
        });
    }

    @Override
    public void audit(Request request, Response response, AccessContext<?, ?> access) {
        if (beginsDownload(request, response)) {
            access.auditChange(response.errorCode(), "Backup");
        }
    }

    private boolean isSecured() {
        return config.listeners().stream().anyMatch(listener -> listener.hasSasl() || listener.hasTls());
    }

    private boolean isSuperUser(KafkaPrincipal principal) {
        return Stream.of(config.find(Settings.SUPER_USERS).orElse("").split(";", -1))
                .map(String::strip)
                .anyMatch((principal.getPrincipalType() + ":" + principal.getName())::equals);
    }

    private static boolean beginsDownload(Request request, Response response) {
        return request.fileId() == BackUpMetadata.NEW_DOWNLOAD && response.errorCode() == Errors.NONE.code();
    }

    private static Future<Response> refusal() {
        return Future.succeededFuture(Response.refusal(Errors.CLUSTER_AUTHORIZATION_FAILED, SUPER_USERS_ONLY));
    }
}
