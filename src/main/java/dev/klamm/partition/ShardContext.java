package dev.klamm.partition;

import dev.klamm.log.Disk;
import dev.klamm.loop.Loop;
import dev.klamm.metadata.BrokerIdentity;
import dev.klamm.metadata.MetadataCache;
import dev.klamm.zookeeper.ZooKeeperClient;
import org.jspecify.annotations.Nullable;

/** The world as the replicas of one shard see it. */
record ShardContext(
        Loop loop,
        BrokerIdentity self,
        ReplicaSettings settings,
        MetadataCache metadata,
        Logs logs,
        Disk workers,
        IsrChannel isrChannel,
        ZooKeeperClient zooKeeper,
        RoleListener roles,
        ReplicationThrottles throttles,
        Confirmer confirmer,
        AwaitedRetries retries,
        @Nullable RemoteLogs remoteLogs) {}
