package dev.klamm.http;

import static dev.klamm.http.RequiredRight.onCluster;
import static dev.klamm.http.RequiredRight.onEvery;
import static dev.klamm.http.RequiredRight.onGroup;
import static dev.klamm.http.RequiredRight.onTopic;
import static org.apache.kafka.common.acl.AclOperation.ALTER;
import static org.apache.kafka.common.acl.AclOperation.ALTER_CONFIGS;
import static org.apache.kafka.common.acl.AclOperation.DELETE;
import static org.apache.kafka.common.acl.AclOperation.DESCRIBE;
import static org.apache.kafka.common.acl.AclOperation.DESCRIBE_CONFIGS;
import static org.apache.kafka.common.acl.AclOperation.READ;
import static org.apache.kafka.common.acl.AclOperation.WRITE;
import static org.apache.kafka.common.resource.ResourceType.GROUP;
import static org.apache.kafka.common.resource.ResourceType.TOPIC;
import static org.apache.kafka.common.resource.ResourceType.TRANSACTIONAL_ID;

import java.util.List;

/** What a route reads or changes, in the terms of Kafka's ACLs. The {@link HttpAccessControl} decides by this alone. */
@SuppressWarnings("ImmutableEnumChecker") // The lists are unmodifiable.
public enum RouteAccess {
    /** Needs no login. */
    OPEN(false),
    /** Needs only a login. The route leaves out what its {@link HttpCaller} may not see. */
    FILTERED(false),
    DESCRIBE_CLUSTER(false, onCluster(DESCRIBE)),
    DESCRIBE_CLUSTER_SETTINGS(false, onCluster(DESCRIBE_CONFIGS)),
    ALTER_CLUSTER(true, onCluster(ALTER)),
    ALTER_CLUSTER_SETTINGS(true, onCluster(ALTER_CONFIGS)),
    /** By default, client ids contain the client's group id or transactional id. */
    DESCRIBE_CLIENTS(false, onCluster(DESCRIBE), onEvery(DESCRIBE, GROUP), onEvery(DESCRIBE, TRANSACTIONAL_ID)),
    /** A plan, or the error that rejects one, may name any topic. */
    DESCRIBE_PLACEMENT(false, onCluster(DESCRIBE), onEvery(DESCRIBE, TOPIC)),
    ALTER_PLACEMENT(true, onCluster(ALTER), onEvery(DESCRIBE, TOPIC)),
    /** Running a plan sets and removes replication throttles. */
    RUN_PLAN(true, onCluster(ALTER), onCluster(ALTER_CONFIGS), onEvery(ALTER_CONFIGS, TOPIC), onEvery(DESCRIBE, TOPIC)),
    /** The metrics' labels name every topic and group. */
    SCRAPE_METRICS(false, onCluster(DESCRIBE), onEvery(DESCRIBE, TOPIC), onEvery(DESCRIBE, GROUP)),
    /** Znodes name brokers, topics, settings and groups, in formats that cannot be filtered. */
    READ_ZOOKEEPER(
            false,
            onCluster(DESCRIBE),
            onCluster(DESCRIBE_CONFIGS),
            onEvery(DESCRIBE, TOPIC),
            onEvery(DESCRIBE_CONFIGS, TOPIC),
            onEvery(DESCRIBE, GROUP)),
    DESCRIBE_TOPIC(false, onTopic(DESCRIBE)),
    DESCRIBE_TOPIC_SETTINGS(false, onTopic(DESCRIBE_CONFIGS)),
    READ_TOPIC(false, onTopic(READ)),
    WRITE_TOPIC(true, onTopic(WRITE)),
    /** The topic's name is in the body, so the route checks it again. */
    CREATE_TOPIC(true, RequiredRight.toCreateSomeTopic()),
    ALTER_TOPIC(true, onTopic(ALTER)),
    ALTER_TOPIC_SETTINGS(true, onTopic(ALTER_CONFIGS)),
    DELETE_TOPIC(true, onTopic(DELETE)),
    DESCRIBE_GROUP(false, onGroup(DESCRIBE)),
    DESCRIBE_GROUP_SETTINGS(false, onGroup(DESCRIBE_CONFIGS)),
    ALTER_GROUP_SETTINGS(true, onGroup(ALTER_CONFIGS)),
    /** The route also checks Read on each topic. */
    COMMIT_OFFSETS(true, onGroup(READ)),
    DELETE_GROUP(true, onGroup(DELETE));

    private final boolean changes;
    private final List<RequiredRight> requiredRights;

    RouteAccess(boolean changes, RequiredRight... requiredRights) {
        this.changes = changes;
        this.requiredRights = List.of(requiredRights);
    }

    public boolean changes() {
        return changes;
    }

    List<RequiredRight> requiredRights() {
        return requiredRights;
    }
}
