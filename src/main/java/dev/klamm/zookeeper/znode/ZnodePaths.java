package dev.klamm.zookeeper.znode;

import java.util.List;
import org.apache.kafka.common.Uuid;

/** The path of every znode. All but those under {@link #KLAMM} are Kafka's. */
public final class ZnodePaths {
    public static final String ADMIN = "/admin";
    public static final String DELETE_TOPICS = "/admin/delete_topics";
    public static final String REASSIGN_PARTITIONS = "/admin/reassign_partitions";
    public static final String PREFERRED_ELECTION = "/admin/preferred_replica_election";
    public static final String BROKERS = "/brokers";
    public static final String BROKER_IDS = "/brokers/ids";
    public static final String BROKER_SEQUENCE = "/brokers/seqid";
    public static final String TOPICS = "/brokers/topics";
    public static final String CLUSTER = "/cluster";
    public static final String CLUSTER_ID = "/cluster/id";
    public static final String CONFIG = "/config";
    public static final String CONFIG_CHANGES = "/config/changes";
    public static final String CONFIG_CHANGE_PREFIX = CONFIG_CHANGES + "/config_change_";
    public static final String CONSUMERS = "/consumers";
    public static final String CONTROLLER = "/controller";
    public static final String CONTROLLER_EPOCH = "/controller_epoch";
    public static final String DELEGATION_TOKENS = "/delegation_token/tokens";
    public static final String TOKEN_CHANGES = "/delegation_token/token_changes";
    public static final String TOKEN_CHANGE_PREFIX = TOKEN_CHANGES + "/token_change_";
    public static final String FEATURE = "/feature";
    public static final String ISR_CHANGES = "/isr_change_notification";
    public static final String ISR_CHANGE_PREFIX = ISR_CHANGES + "/isr_change_";
    public static final String KRAFT_MIGRATION = "/migration";
    public static final String LOG_DIR_EVENTS = "/log_dir_event_notification";
    public static final String LOG_DIR_EVENT_PREFIX = LOG_DIR_EVENTS + "/log_dir_event_";
    public static final String PRODUCER_ID_BLOCK = "/latest_producer_id_block";

    public static final String KLAMM = "/klamm";
    public static final String INCARNATIONS = "/klamm/lives";
    /** Has a child for each broker id, which holds as plain text that broker's inter-broker SCRAM user. */
    public static final String LOGINS = "/klamm/logins";
    /** As {@link #LOGINS}, for brokers that last started with a password that differs from their user's stored one. */
    public static final String LOGIN_MISMATCHES = "/klamm/login-mismatches";

    public static final String COUNTERS = "/klamm/counters";
    public static final String UNTRUSTED = "/klamm/untrusted";

    /** Holds a znode for each tiered topic's id, with the topic's name as its data, and below it one per partition. */
    public static final String TIER = KLAMM + "/tier";

    /** Holds a {@link RestoreZnode}. Its ephemeral children are the reports of the brokers that wait for a restore. */
    public static final String RESTORE = "/klamm/restore";

    /** Holds a {@link PlanZnode}. Its three children are empty unless that plan is running. */
    public static final String PLAN = "/klamm/plan";
    /** Has numbered children, each a {@link PlanPartZnode}. */
    public static final String PLAN_PARTS = PLAN + "/parts";

    /** Has a {@link MirrorZnode} for each mirror. It is absent until the first is created. */
    public static final String MIRRORS = "/klamm/mirrors";

    public static final String CLUSTER_BUS = "/klamm/vertx";
    /** Exists once features that block a rollback to Kafka may be used; from the start if Klamm created the cluster. */
    public static final String FINALIZED = "/klamm/finalized";

    /** The kinds of entity under {@link #CONFIG}. */
    public static final String TOPIC_ENTITIES = "topics";

    public static final String BROKER_ENTITIES = "brokers";

    /** These two hold {@link NamedConfigZnode}s, are Klamm's own, and are absent until their first entity is stored. */
    public static final String GROUP_ENTITIES = "groups";

    public static final String CLIENT_METRICS_ENTITIES = "client-metrics";

    /** The znodes that a starting broker creates if they are missing, each after its parent. */
    public static final List<String> PERSISTENT = List.of(
            ADMIN,
            DELETE_TOPICS,
            BROKERS,
            BROKER_IDS,
            BROKER_SEQUENCE,
            TOPICS,
            CLUSTER,
            CONFIG,
            CONFIG_CHANGES,
            CONFIG + "/" + BROKER_ENTITIES,
            CONFIG + "/clients",
            CONFIG + "/ips",
            CONFIG + "/" + TOPIC_ENTITIES,
            CONFIG + "/users",
            CONSUMERS,
            ISR_CHANGES,
            LOG_DIR_EVENTS,
            PRODUCER_ID_BLOCK,
            KLAMM,
            CLUSTER_BUS,
            INCARNATIONS,
            COUNTERS,
            UNTRUSTED);

    private ZnodePaths() {}

    public static String broker(int id) {
        return BROKER_IDS + "/" + id;
    }

    public static String topic(String name) {
        return TOPICS + "/" + name;
    }

    public static String partitions(String topic) {
        return topic(topic) + "/partitions";
    }

    public static String partition(String topic, int index) {
        return partitions(topic) + "/" + index;
    }

    public static String partitionState(String topic, int index) {
        return partition(topic, index) + "/state";
    }

    /** Holds, as plain text, an offset that was committed with OffsetCommit v0. */
    public static String consumerOffset(String group, String topic, int partition) {
        return CONSUMERS + "/" + group + "/offsets/" + topic + "/" + partition;
    }

    /** Holds a {@link DelegationTokenZnode}. A notification of its change holds the id as plain text. */
    public static String delegationToken(String id) {
        return DELEGATION_TOKENS + "/" + id;
    }

    public static String deleteTopic(String name) {
        return DELETE_TOPICS + "/" + name;
    }

    public static String config(String entityType, String entityName) {
        return CONFIG + "/" + entityType + "/" + entityName;
    }

    /** Has a {@link PlanThrottleZnode} for each topic, or each broker, whose settings the plan has changed. */
    public static String planThrottles(String entityType) {
        return PLAN + "/" + entityType;
    }

    public static String mirror(String name) {
        return MIRRORS + "/" + name;
    }

    /** Exists before its topic is mirrored, and until it is promoted or deleted. It holds a {@link MirroredTopicZnode}. */
    public static String mirroredTopic(String mirror, Uuid topicId) {
        return mirror(mirror) + "/" + topicId;
    }

    /** Has a {@link PromotionZnode} for each topic. No topic id can be mistaken for its name. */
    public static String mirrorPromotions(String mirror) {
        return mirror(mirror) + "/promotions";
    }

    public static String mirrorPromotion(String mirror, String topic) {
        return mirrorPromotions(mirror) + "/" + topic;
    }

    /** Holds a {@link CopiedEntriesZnode}. No topic's id is as short as its name. */
    public static String mirroredAcls(String mirror) {
        return mirror(mirror) + "/acls";
    }

    /** As {@link #mirroredAcls}. */
    public static String mirroredQuotas(String mirror) {
        return mirror(mirror) + "/quotas";
    }

    /** Holds a {@link MirroredPartitionZnode}. */
    public static String mirroredPartition(String mirror, Uuid topicId, int index) {
        return mirroredTopic(mirror, topicId) + "/" + index;
    }

    public static String topicConfig(String name) {
        return config(TOPIC_ENTITIES, name);
    }

    /** Holds, as plain text, the token of the broker's last registered incarnation. */
    public static String incarnation(int brokerId) {
        return INCARNATIONS + "/" + brokerId;
    }

    /** Holds a {@link CounterZnode}, which only that broker writes. */
    public static String counter(int brokerId) {
        return COUNTERS + "/" + brokerId;
    }

    /**
     * Holds an {@link UntrustedZnode}, written with a broker's registration and deleted once a controller has acted on
     * it. The broker may write it again meanwhile, so the controller deletes only the version that it read.
     */
    public static String untrusted(int brokerId) {
        return UNTRUSTED + "/" + brokerId;
    }
}
