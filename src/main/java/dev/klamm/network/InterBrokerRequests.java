package dev.klamm.network;

import dev.klamm.protocol.Apis;
import dev.klamm.protocol.Ping;
import org.apache.kafka.common.message.AddPartitionsToTxnRequestData;
import org.apache.kafka.common.message.ApiVersionsRequestData;
import org.apache.kafka.common.message.FetchRequestData;
import org.apache.kafka.common.message.ListOffsetsRequestData;
import org.apache.kafka.common.message.OffsetForLeaderEpochRequestData;

/**
 * Recognises inter-broker requests, which no quota or limit may delay. Any client can send these, so they count only
 * together with {@link ListenerContext#isBroker}.
 */
final class InterBrokerRequests {
    private static final int CONSUMER = -1;

    private InterBrokerRequests() {}

    /** The requests that any connection begins with. */
    static boolean isConnectionSetup(short key) {
        return key == Apis.API_VERSIONS.key()
                || key == Apis.SASL_HANDSHAKE.key()
                || key == Apis.SASL_AUTHENTICATE.key();
    }

    /** The requests that a client's library makes of its own accord, whatever the application does. */
    static boolean isTelemetry(short key) {
        return key == Apis.GET_TELEMETRY_SUBSCRIPTIONS.key() || key == Apis.PUSH_TELEMETRY.key();
    }

    /** The controller requests, whose size grows with the number of partitions in the cluster. */
    static boolean isControl(short key) {
        return key == Apis.LEADER_AND_ISR.key()
                || key == Apis.UPDATE_METADATA.key()
                || key == Apis.STOP_REPLICA.key()
                || key == Apis.ALTER_PARTITION.key();
    }

    static boolean isReplication(Object request) {
        return request instanceof FetchRequestData fetch
                && Math.max(fetch.replicaId(), fetch.replicaState().replicaId()) >= 0;
    }

    /** A read as a consumer makes it. On a broker's connection, only the dashboard makes one. */
    static boolean isConsumerRead(Object request) {
        return (request instanceof FetchRequestData && !isReplication(request))
                || (request instanceof ListOffsetsRequestData offsets && offsets.replicaId() == CONSUMER);
    }

    static boolean includes(short key, Object request) {
        return isControl(key)
                || isReplication(request)
                || (request instanceof ApiVersionsRequestData versions
                        && Ping.brokerEpochIn(versions).isPresent())
                || key == Apis.CONTROLLED_SHUTDOWN.key()
                || key == Apis.ALLOCATE_PRODUCER_IDS.key()
                || key == Apis.WRITE_TXN_MARKERS.key()
                || (request instanceof ListOffsetsRequestData offsets && offsets.replicaId() != CONSUMER)
                || (request instanceof OffsetForLeaderEpochRequestData epochs && epochs.replicaId() != CONSUMER)
                || (request instanceof AddPartitionsToTxnRequestData partitions
                        && !partitions.transactions().isEmpty());
    }
}
