package dev.klamm.api.admin;

import dev.klamm.admin.BrokerUserGuard;
import dev.klamm.admin.ConfigAdmin;
import dev.klamm.admin.QuotaAdmin;
import dev.klamm.admin.TopicAdmin;
import dev.klamm.admin.UserAdmin;
import dev.klamm.metadata.MetadataCache;
import dev.klamm.network.RequestHandler;
import dev.klamm.partition.LogDirs;
import dev.klamm.partition.Partitions;
import java.util.List;

/** The handlers for settings, for more partitions, and for what lies on a broker's disks. */
public final class AdminHandlers {
    private AdminHandlers() {}

    public static List<RequestHandler<?, ?>> ofCluster(TopicAdmin topics, ConfigAdmin configs, MetadataCache metadata) {
        return List.of(
                new CreatePartitionsHandler(topics),
                new DescribeConfigsHandler(configs),
                new AlterConfigsHandler(configs),
                new IncrementalAlterConfigsHandler(configs),
                new ListConfigResourcesHandler(metadata));
    }

    public static List<RequestHandler<?, ?>> ofQuotas(QuotaAdmin quotas) {
        return List.of(new DescribeClientQuotasHandler(quotas), new AlterClientQuotasHandler(quotas));
    }

    public static List<RequestHandler<?, ?>> ofUsers(UserAdmin users, BrokerUserGuard guard) {
        return List.of(
                new DescribeUserScramCredentialsHandler(users), new AlterUserScramCredentialsHandler(users, guard));
    }

    public static List<RequestHandler<?, ?>> ofDisks(Partitions partitions, LogDirs logDirs) {
        return List.of(
                new DeleteRecordsHandler(partitions, logDirs),
                new DescribeLogDirsHandler(logDirs),
                new AlterReplicaLogDirsHandler(logDirs));
    }
}
