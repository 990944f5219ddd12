package dev.klamm.api.access;

import static dev.klamm.api.access.Pieces.each;
import static java.util.Objects.requireNonNullElse;
import static org.apache.kafka.common.acl.AclOperation.CLUSTER_ACTION;

import dev.klamm.protocol.Apis;
import dev.klamm.security.acl.AclNames;
import dev.klamm.security.acl.AuditLog;
import java.util.List;
import java.util.Set;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.acl.AclPermissionType;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.message.CreateAclsRequestData.AclCreation;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.resource.PatternType;
import org.apache.kafka.common.resource.ResourceType;

/** What the audit log says about each administrative request. Settings are named without their values, which may be secret. */
final class Changes {
    interface Finder<Q, R> {
        void find(Q request, R response, Lines lines);
    }

    record Lines(AuditLog audit, AuditLog.Actor actor) {
        /** Any other outcome changed nothing. Leaving those out also keeps a caller with no rights from filling the log. */
        private static final Set<Errors> MAY_HAVE_CHANGED =
                Set.of(Errors.NONE, Errors.REQUEST_TIMED_OUT, Errors.UNKNOWN_SERVER_ERROR);

        void add(short errorCode, String subject) {
            if (MAY_HAVE_CHANGED.contains(Errors.forCode(errorCode))) {
                audit.changed(actor, subject, errorCode == 0 ? "done" : "unknown");
            }
        }

        void add(short errorCode, String topic, int partition) {
            add(errorCode, "Partition:" + topic + "-" + partition);
        }
    }

    private Changes() {}

    static void declare(Guards guards) {
        ofTopics(guards);
        ofReplicas(guards);
        ofSettings(guards);
        ofGroups(guards);
        ofSecurity(guards);
    }

    private static void ofTopics(Guards guards) {
        guards.audit(Apis.CREATE_TOPICS, (request, response, lines) -> {
            if (!request.validateOnly()) {
                response.topics().forEach(topic -> lines.add(topic.errorCode(), "Topic:" + topic.name()));
            }
        });
        guards.audit(
                Apis.DELETE_TOPICS,
                (request, response, lines) -> response.responses()
                        .forEach(topic -> lines.add(
                                topic.errorCode(),
                                "Topic:" + (topic.name() == null ? topic.topicId() : topic.name()))));
        guards.audit(Apis.CREATE_PARTITIONS, (request, response, lines) -> {
            if (!request.validateOnly()) {
                response.results().forEach(topic -> lines.add(topic.errorCode(), "Topic:" + topic.name()));
            }
        });
        guards.audit(Apis.DELETE_RECORDS, (request, response, lines) -> {
            for (var topic : response.topics()) {
                topic.partitions().forEach(each -> lines.add(each.errorCode(), topic.name(), each.partitionIndex()));
            }
        });
        // A coordinator sends these for every transaction. Only one who is no broker is an operator.
        guards.audit(
                Apis.WRITE_TXN_MARKERS,
                rights -> !rights.allowOnCluster(CLUSTER_ACTION),
                (request, response, lines) -> response.markers().stream()
                        .flatMap(marker -> marker.topics().stream())
                        .forEach(topic -> topic.partitions()
                                .forEach(partition ->
                                        lines.add(partition.errorCode(), topic.name(), partition.partitionIndex()))));
    }

    private static void ofReplicas(Guards guards) {
        guards.audit(Apis.ELECT_LEADERS, (request, response, lines) -> {
            for (var topic : response.replicaElectionResults()) {
                topic.partitionResult().forEach(each -> lines.add(each.errorCode(), topic.topic(), each.partitionId()));
            }
        });
        guards.audit(Apis.ALTER_PARTITION_REASSIGNMENTS, (request, response, lines) -> {
            for (var topic : response.responses()) {
                topic.partitions().forEach(each -> lines.add(each.errorCode(), topic.name(), each.partitionIndex()));
            }
        });
        guards.audit(Apis.ALTER_REPLICA_LOG_DIRS, (request, response, lines) -> {
            for (var topic : response.results()) {
                topic.partitions()
                        .forEach(each -> lines.add(each.errorCode(), topic.topicName(), each.partitionIndex()));
            }
        });
    }

    private static void ofSettings(Guards guards) {
        guards.audit(Apis.ALTER_CONFIGS, (request, response, lines) -> {
            if (!request.validateOnly()) {
                for (var result : response.responses()) {
                    var asked = request.resources().find(result.resourceType(), result.resourceName());
                    List<String> keys = asked == null ? List.of() : each(asked.configs(), entry -> entry.name());
                    lines.add(result.errorCode(), settings(result.resourceType(), result.resourceName(), keys));
                }
            }
        });
        guards.audit(Apis.INCREMENTAL_ALTER_CONFIGS, (request, response, lines) -> {
            if (!request.validateOnly()) {
                for (var result : response.responses()) {
                    var asked = request.resources().find(result.resourceType(), result.resourceName());
                    List<String> keys = asked == null ? List.of() : each(asked.configs(), entry -> entry.name());
                    lines.add(result.errorCode(), settings(result.resourceType(), result.resourceName(), keys));
                }
            }
        });
    }

    private static void ofGroups(Guards guards) {
        guards.audit(
                Apis.DELETE_GROUPS,
                (request, response, lines) ->
                        response.results().forEach(group -> lines.add(group.errorCode(), "Group:" + group.groupId())));
        guards.audit(Apis.OFFSET_DELETE, (request, response, lines) -> {
            for (var topic : response.topics()) {
                String prefix = "Group:" + request.groupId() + " " + topic.name() + "-";
                topic.partitions().forEach(each -> lines.add(each.errorCode(), prefix + each.partitionIndex()));
            }
        });
    }

    private static void ofSecurity(Guards guards) {
        guards.audit(Apis.CREATE_ACLS, (request, response, lines) -> {
            for (int i = 0; i < request.creations().size(); i++) {
                AclCreation acl = request.creations().get(i);
                lines.add(
                        response.results().get(i).errorCode(),
                        entry(acl.permissionType(), acl.principal(), acl.operation(), acl.host())
                                + pattern(acl.resourcePatternType(), acl.resourceType(), acl.resourceName()));
            }
        });
        guards.audit(Apis.DELETE_ACLS, (request, response, lines) -> {
            for (var filter : response.filterResults()) {
                for (var acl : filter.matchingAcls()) {
                    lines.add(
                            acl.errorCode(),
                            entry(acl.permissionType(), acl.principal(), acl.operation(), acl.host())
                                    + pattern(acl.patternType(), acl.resourceType(), acl.resourceName()));
                }
            }
        });
        guards.audit(
                Apis.ALTER_USER_SCRAM_CREDENTIALS,
                (request, response, lines) ->
                        response.results().forEach(user -> lines.add(user.errorCode(), "User:" + user.user())));
        guards.audit(Apis.ALTER_CLIENT_QUOTAS, (request, response, lines) -> {
            if (!request.validateOnly()) {
                for (var entry : response.entries()) {
                    List<String> parts = each(
                            entry.entity(),
                            part -> part.entityType() + "=" + requireNonNullElse(part.entityName(), "<default>"));
                    lines.add(entry.errorCode(), "Quota:" + String.join(" ", parts));
                }
            }
        });
    }

    private static String settings(byte type, String name, List<String> keys) {
        return AclNames.of(ConfigResource.Type.forId(type)) + ":" + name + " " + String.join(",", keys);
    }

    private static String entry(byte permission, String principal, byte operation, String host) {
        return "%s %s %s from %s"
                .formatted(
                        AclNames.of(AclPermissionType.fromCode(permission)),
                        principal,
                        AclNames.of(AclOperation.fromCode(operation)),
                        host);
    }

    private static String pattern(byte kind, byte type, String name) {
        return " on %s %s:%s"
                .formatted(AclNames.of(PatternType.fromCode(kind)), AclNames.of(ResourceType.fromCode(type)), name);
    }
}
