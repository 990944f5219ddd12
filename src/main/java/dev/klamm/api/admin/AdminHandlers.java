package dev.klamm.api.admin;

import dev.klamm.admin.BrokerUserGuard;
import dev.klamm.admin.ConfigAdmin;
import dev.klamm.admin.QuotaAdmin;
import dev.klamm.admin.TopicAdmin;
import dev.klamm.admin.UserAdmin;
import dev.klamm.api.access.HandlerRegistry;
import dev.klamm.config.BrokerConfig;
import dev.klamm.metadata.Features;
import dev.klamm.metadata.MetadataCache;
import dev.klamm.partition.Partitions;
import dev.klamm.partition.storage.LogDirAdmin;
import dev.klamm.protocol.Apis;
import dev.klamm.repair.LogScrubber;

/** Registers the requests about topics, settings, quotas, users and log directories. */
public final class AdminHandlers {
    private AdminHandlers() {}

    public static void registerTopics(
            HandlerRegistry registry, BrokerConfig config, Features features, TopicAdmin topics) {
        registry.add(Apis.CREATE_TOPICS, new CreateTopicsHandler(config, features, topics));
        registry.add(Apis.DELETE_TOPICS, new DeleteTopicsHandler(topics));
        registry.add(Apis.CREATE_PARTITIONS, new CreatePartitionsHandler(topics));
    }

    public static void registerConfigs(HandlerRegistry registry, ConfigAdmin configs, MetadataCache metadata) {
        registry.add(Apis.DESCRIBE_CONFIGS, new DescribeConfigsHandler(configs));
        registry.add(Apis.ALTER_CONFIGS, new AlterConfigsHandler(configs));
        registry.add(Apis.INCREMENTAL_ALTER_CONFIGS, new IncrementalAlterConfigsHandler(configs));
        registry.add(Apis.LIST_CONFIG_RESOURCES, new ListConfigResourcesHandler(configs, metadata));
    }

    public static void registerQuotas(HandlerRegistry registry, QuotaAdmin quotas) {
        registry.add(Apis.DESCRIBE_CLIENT_QUOTAS, new DescribeClientQuotasHandler(quotas));
        registry.add(Apis.ALTER_CLIENT_QUOTAS, new AlterClientQuotasHandler(quotas));
    }

    public static void registerUsers(HandlerRegistry registry, UserAdmin users, BrokerUserGuard guard) {
        registry.add(Apis.DESCRIBE_USER_SCRAM_CREDENTIALS, new DescribeUserScramCredentialsHandler(users));
        registry.add(Apis.ALTER_USER_SCRAM_CREDENTIALS, new AlterUserScramCredentialsHandler(users, guard));
    }

    public static void registerLogDirs(
            HandlerRegistry registry, Partitions partitions, LogDirAdmin logDirAdmin, LogScrubber scrubber) {
        registry.add(Apis.SCRUB_LOGS, new ScrubLogsHandler(scrubber));
        registry.add(Apis.DELETE_RECORDS, new DeleteRecordsHandler(partitions, logDirAdmin));
        registry.add(Apis.DESCRIBE_LOG_DIRS, new DescribeLogDirsHandler(logDirAdmin));
        registry.add(Apis.ALTER_REPLICA_LOG_DIRS, new AlterReplicaLogDirsHandler(logDirAdmin));
    }
}
