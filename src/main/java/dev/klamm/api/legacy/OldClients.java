package dev.klamm.api.legacy;

import dev.klamm.api.access.AccessContext;
import dev.klamm.api.access.ApiHandler;
import dev.klamm.api.access.AuditedHandler;
import dev.klamm.config.BrokerConfig;
import dev.klamm.network.RequestContext;
import dev.klamm.network.RequestHandler;
import io.vertx.core.Future;
import org.apache.kafka.common.message.FetchRequestData;
import org.apache.kafka.common.message.FetchResponseData;
import org.apache.kafka.common.message.OffsetCommitRequestData;
import org.apache.kafka.common.message.OffsetCommitResponseData;
import org.apache.kafka.common.message.OffsetFetchRequestData;
import org.apache.kafka.common.message.OffsetFetchResponseData;
import org.apache.kafka.common.message.ProduceRequestData;
import org.apache.kafka.common.message.ProduceResponseData;

/** Routes the oldest versions of four requests through a converter, so that their handlers need not know them. */
public final class OldClients {
    private static final int FIRST_PRODUCE_VERSION_WITH_BATCHES = 3;
    private static final int FIRST_FETCH_VERSION_WITH_BATCHES = 4;
    private static final int FIRST_VERSION_WITH_OFFSETS_TOPIC = 1;

    private OldClients() {}

    public static ApiHandler<ProduceRequestData, ProduceResponseData> produce(
            ApiHandler<ProduceRequestData, ProduceResponseData> usual, BrokerConfig config) {
        return new ByVersion<>(
                usual,
                FIRST_PRODUCE_VERSION_WITH_BATCHES,
                (request, context) -> new OldProduce(request, context).run(usual, config));
    }

    public static ApiHandler<FetchRequestData, FetchResponseData> fetch(
            ApiHandler<FetchRequestData, FetchResponseData> usual) {
        return new ByVersion<>(
                usual, FIRST_FETCH_VERSION_WITH_BATCHES, (request, context) -> OldFetch.run(request, context, usual));
    }

    public static ApiHandler<OffsetCommitRequestData, OffsetCommitResponseData> commit(
            ApiHandler<OffsetCommitRequestData, OffsetCommitResponseData> usual, ZooKeeperOffsets offsets) {
        return new ByVersion<>(usual, FIRST_VERSION_WITH_OFFSETS_TOPIC, (request, context) -> offsets.commit(request));
    }

    public static ApiHandler<OffsetFetchRequestData, OffsetFetchResponseData> fetchOffsets(
            ApiHandler<OffsetFetchRequestData, OffsetFetchResponseData> usual, ZooKeeperOffsets offsets) {
        return new ByVersion<>(usual, FIRST_VERSION_WITH_OFFSETS_TOPIC, (request, context) -> offsets.fetch(request));
    }

    /** Every version is authorized by the usual handler's rule. None of the four is an {@link AuditedHandler}. */
    private record ByVersion<Q, R>(ApiHandler<Q, R> usual, int firstUsualVersion, RequestHandler<Q, R> legacy)
            implements ApiHandler<Q, R> {
        @Override
        public Future<R> authorize(Q request, AccessContext<Q, R> access) {
            return usual.authorize(request, access);
        }

        @Override
        public Future<R> handle(Q request, RequestContext context) {
            return context.version() >= firstUsualVersion
                    ? usual.handle(request, context)
                    : legacy.handle(request, context);
        }

        /** Old versions are not pipelined: a later request must not overtake one that is being converted. */
        @Override
        public boolean isPipelined(short version) {
            return version >= firstUsualVersion && usual.isPipelined(version);
        }
    }
}
