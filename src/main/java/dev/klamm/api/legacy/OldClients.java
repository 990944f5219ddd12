package dev.klamm.api.legacy;

import dev.klamm.config.BrokerConfig;
import dev.klamm.metadata.MetadataCache;
import dev.klamm.network.RequestContext;
import dev.klamm.network.RequestHandler;
import dev.klamm.protocol.Api;
import dev.klamm.protocol.Apis;
import dev.klamm.zookeeper.ZooKeeperClient;
import io.vertx.core.Context;
import io.vertx.core.Future;
import java.util.List;
import java.util.function.Function;

/** Sends the oldest versions of a request on a detour, so that its handler need not know them. */
public final class OldClients {
    private static final int FIRST_PRODUCE_OF_BATCHES = 3;
    private static final int FIRST_FETCH_OF_BATCHES = 4;
    private static final int FIRST_OFFSETS_IN_A_TOPIC = 1;

    private interface Detour<Q, R> {
        Future<R> handle(Q request, RequestContext context, RequestHandler<Q, R> usual);
    }

    private OldClients() {}

    /** Replaces the four handlers in the list. */
    public static void admit(
            List<RequestHandler<?, ?>> handlers,
            BrokerConfig config,
            MetadataCache metadata,
            Context home,
            Function<Context, ZooKeeperClient> zooKeeper) {
        var offsets = new ZooKeeperOffsets(config, metadata, home, zooKeeper.apply(home));
        divert(
                handlers,
                Apis.PRODUCE,
                FIRST_PRODUCE_OF_BATCHES,
                (request, context, usual) -> new OldProduce(request, context).run(usual, config));
        divert(handlers, Apis.FETCH, FIRST_FETCH_OF_BATCHES, OldFetch::run);
        divert(
                handlers,
                Apis.OFFSET_COMMIT,
                FIRST_OFFSETS_IN_A_TOPIC,
                (request, context, usual) -> offsets.commit(request));
        divert(
                handlers,
                Apis.OFFSET_FETCH,
                FIRST_OFFSETS_IN_A_TOPIC,
                (request, context, usual) -> offsets.fetch(request));
    }

    @SuppressWarnings("unchecked") // A handler has the types of its API.
    private static <Q, R> void divert(
            List<RequestHandler<?, ?>> handlers, Api<Q, R> api, int firstUsualVersion, Detour<Q, R> detour) {
        handlers.replaceAll(handler -> handler.api().key() == api.key()
                ? new Diverting<>((RequestHandler<Q, R>) handler, firstUsualVersion, detour)
                : handler);
    }

    private record Diverting<Q, R>(RequestHandler<Q, R> usual, int firstUsualVersion, Detour<Q, R> detour)
            implements RequestHandler<Q, R> {
        @Override
        public Api<Q, R> api() {
            return usual.api();
        }

        @Override
        public Future<R> handle(Q request, RequestContext context) {
            return context.version() >= firstUsualVersion
                    ? usual.handle(request, context)
                    : detour.handle(request, context, usual);
        }

        /** A request that is being converted must not be overtaken. */
        @Override
        public boolean isPipelined(short version) {
            return version >= firstUsualVersion && usual.isPipelined(version);
        }
    }
}
