package dev.klamm.partition;

import dev.klamm.config.BrokerConfig;
import dev.klamm.metadata.BrokerIdentity;
import dev.klamm.metadata.Features;
import dev.klamm.metadata.MetadataCache;
import dev.klamm.partition.throttle.ReplicationThrottles;
import dev.klamm.peer.ControllerClient;
import org.jspecify.annotations.Nullable;

/** What all of a broker's replica managers share. */
public record BrokerContext(
        BrokerConfig config,
        BrokerIdentity self,
        MetadataCache metadata,
        Features features,
        ControllerClient controller,
        RoleListeners roles,
        ReplicationThrottles throttles,
        @Nullable RemoteLogs remoteLogs) {}
