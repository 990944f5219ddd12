package dev.klamm.api.data;

import dev.klamm.api.access.HandlerRegistry;
import dev.klamm.api.access.InterBrokerHandler;
import dev.klamm.api.legacy.OldClients;
import dev.klamm.config.BrokerConfig;
import dev.klamm.metadata.MetadataCache;
import dev.klamm.metrics.TopicTraffic;
import dev.klamm.partition.Partitions;
import dev.klamm.partition.ReplicaCopies;
import dev.klamm.partition.control.ControllerRequests;
import dev.klamm.protocol.Apis;
import dev.klamm.protocol.LeaderAndIsr;
import dev.klamm.protocol.ReadReplica;
import dev.klamm.protocol.StopReplica;
import java.util.List;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.protocol.Errors;

/** Registers this package's handlers. */
public final class DataHandlers {
    private DataHandlers() {}

    public static void register(
            HandlerRegistry registry,
            BrokerConfig config,
            MetadataCache metadata,
            Partitions partitions,
            ControllerRequests requests,
            TopicTraffic traffic) {
        registry.add(Apis.PRODUCE, OldClients.produce(new ProduceHandler(partitions, metadata, traffic), config));
        registry.add(Apis.FETCH, OldClients.fetch(new FetchHandler(config, partitions, metadata, traffic)));
        registry.add(Apis.LIST_OFFSETS, new ListOffsetsHandler(partitions));
        registry.add(Apis.OFFSET_FOR_LEADER_EPOCH, new OffsetForLeaderEpochHandler(partitions));
        registry.add(
                Apis.READ_REPLICA,
                new InterBrokerHandler<>(
                        request -> partitions
                                .withReplica(
                                        new TopicPartition(request.topic(), request.partition()),
                                        replica -> ReplicaCopies.read(replica, request))
                                .otherwise(cause -> ReadReplica.Response.refusal(Errors.forException(cause))),
                        (any, error) -> ReadReplica.Response.refusal(error)));
        registry.add(
                Apis.LEADER_AND_ISR,
                new InterBrokerHandler<>(
                        requests::leaderAndIsr, (any, error) -> new LeaderAndIsr.Response(error.code(), List.of())));
        registry.add(
                Apis.STOP_REPLICA,
                new InterBrokerHandler<>(
                        requests::stopReplica, (any, error) -> new StopReplica.Response(error.code(), List.of())));
    }
}
