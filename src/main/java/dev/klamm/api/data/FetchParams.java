package dev.klamm.api.data;

import dev.klamm.metadata.BrokerIdentity;
import dev.klamm.partition.ReadRequest;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.message.FetchRequestData;

/** The top-level parameters of a fetch, normalized across versions. */
record FetchParams(
        short version, String listener, ReadRequest.Reader reader, int minBytes, int maxBytes, int maxWaitMs) {
    private static final short FIRST_VERSION_WITH_RACK = 11;
    private static final short FIRST_VERSION_WITH_REPLICA_STATE = 15;

    static FetchParams of(FetchRequestData request, short version, String listener, int maxResponseBytes) {
        boolean hasState = version >= FIRST_VERSION_WITH_REPLICA_STATE;
        int replicaId = hasState ? request.replicaState().replicaId() : request.replicaId();
        long brokerEpoch = hasState ? request.replicaState().replicaEpoch() : BrokerIdentity.NO_EPOCH;
        boolean mayReadFollower =
                replicaId == ReadRequest.Reader.DEBUGGER || (replicaId < 0 && version >= FIRST_VERSION_WITH_RACK);
        int maxBytes = Math.max(0, Math.min(request.maxBytes(), maxResponseBytes));
        int minBytes = Math.min(request.minBytes(), Math.max(1, maxBytes));
        boolean readCommitted = replicaId < 0 && request.isolationLevel() == IsolationLevel.READ_COMMITTED.id();
        var reader = new ReadRequest.Reader(
                replicaId, brokerEpoch, request.rackId(), mayReadFollower, minBytes > 1, readCommitted);
        return new FetchParams(version, listener, reader, minBytes, maxBytes, request.maxWaitMs());
    }
}
