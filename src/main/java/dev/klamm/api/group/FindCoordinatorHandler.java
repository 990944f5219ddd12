package dev.klamm.api.group;

import static dev.klamm.api.access.ItemLists.concat;
import static dev.klamm.api.access.ItemLists.removeRefused;
import static io.vertx.core.Future.succeededFuture;
import static org.apache.kafka.common.acl.AclOperation.CLUSTER_ACTION;
import static org.apache.kafka.common.acl.AclOperation.DESCRIBE;

import dev.klamm.api.access.AccessContext;
import dev.klamm.api.access.ApiHandler;
import dev.klamm.coordinator.CoordinatorTopic;
import dev.klamm.metadata.ClusterImage;
import dev.klamm.metadata.Endpoint;
import dev.klamm.metadata.Features;
import dev.klamm.metadata.InternalTopic;
import dev.klamm.metadata.MetadataCache;
import dev.klamm.metadata.PartitionInfo;
import dev.klamm.network.RequestContext;
import dev.klamm.share.state.ShareKey;
import io.vertx.core.Future;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.apache.kafka.common.message.FindCoordinatorRequestData;
import org.apache.kafka.common.message.FindCoordinatorResponseData;
import org.apache.kafka.common.message.FindCoordinatorResponseData.Coordinator;
import org.apache.kafka.common.protocol.Errors;

/** Finds the coordinator of each group, transactional id or share partition. The first request creates the internal topic. */
record FindCoordinatorHandler(MetadataCache metadata, Features features, Function<String, Future<Void>> createTopic)
        implements ApiHandler<FindCoordinatorRequestData, FindCoordinatorResponseData> {
    private static final byte GROUP_KEY = 0;
    private static final byte TRANSACTION_KEY = 1;
    private static final byte SHARE_KEY = 2;
    private static final short FIRST_BATCHED_VERSION = 4;
    private static final short FIRST_VERSION_WITH_SHARE_KEYS = 6;
    private static final long CREATION_WAIT_MS = 3000;

    /** If every key is denied, the request is not passed on, as it would create the internal topic. */
    @Override
    public Future<FindCoordinatorResponseData> authorize(
            FindCoordinatorRequestData request,
            AccessContext<FindCoordinatorRequestData, FindCoordinatorResponseData> access) {
        Function<String, Errors> check = key -> switch (request.keyType()) {
            case GROUP_KEY -> access.checkGroup(DESCRIBE, key);
            case TRANSACTION_KEY -> access.checkTransactionalId(DESCRIBE, key);
            default -> access.checkCluster(CLUSTER_ACTION);
        };
        if (access.version() < FIRST_BATCHED_VERSION) {
            return access.proceedUnless(
                    check.apply(request.key()),
                    request,
                    error -> respond(List.of(request.key()), false, key -> refusal(key, error, error.message())));
        }
        var refused =
                removeRefused(request.coordinatorKeys(), check, (key, error) -> refusal(key, error, error.message()));
        return (request.coordinatorKeys().isEmpty()
                        ? succeededFuture(new FindCoordinatorResponseData())
                        : access.proceed(request))
                .map(response -> response.setCoordinators(concat(response.coordinators(), refused)));
    }

    @Override
    public Future<FindCoordinatorResponseData> handle(FindCoordinatorRequestData request, RequestContext context) {
        boolean batched = context.version() >= FIRST_BATCHED_VERSION;
        List<String> keys = batched ? request.coordinatorKeys() : List.of(request.key());
        InternalTopic stateTopic = InternalTopic.forCoordinatorKeyType(request.keyType());
        boolean isShare = request.keyType() == SHARE_KEY;
        if (stateTopic == null || (isShare && context.version() < FIRST_VERSION_WITH_SHARE_KEYS)) {
            String message = "This version of the request has no key type " + request.keyType() + ".";
            return succeededFuture(respond(keys, batched, key -> refusal(key, Errors.INVALID_REQUEST, message)));
        }
        if (isShare && !features.isFinalized()) {
            String message = "Share groups need a finalized cluster. Have an operator run klamm finalize.";
            return succeededFuture(respond(keys, batched, key -> refusal(key, Errors.UNSUPPORTED_VERSION, message)));
        }
        String listener = context.connection().listenerName();
        String topic = stateTopic.name();
        return createIfMissing(topic)
                .transform(attempt -> succeededFuture(respond(
                        keys,
                        batched,
                        key -> isShare && !ShareKey.isCoordinatorKey(key)
                                ? refusal(key, Errors.INVALID_REQUEST, "The key must be GROUP:TOPIC_ID:PARTITION.")
                                : find(topic, key, listener))));
    }

    /** The caller ignores the outcome and rereads the metadata: another broker may have created the topic first. */
    private Future<Void> createIfMissing(String topic) {
        return metadata.image().topic(topic) != null
                ? succeededFuture()
                : createTopic.apply(topic).timeout(CREATION_WAIT_MS, TimeUnit.MILLISECONDS);
    }

    private Coordinator find(String topic, String key, String listener) {
        ClusterImage image = metadata.image();
        PartitionInfo partition = CoordinatorTopic.partitionOf(image, topic, key);
        int leader = partition == null ? PartitionInfo.NO_LEADER : partition.leader();
        Endpoint endpoint = image.endpoint(leader, listener);
        if (endpoint == null) {
            return refusal(key, Errors.COORDINATOR_NOT_AVAILABLE, Errors.COORDINATOR_NOT_AVAILABLE.message());
        }
        return new Coordinator()
                .setKey(key)
                .setNodeId(leader)
                .setHost(endpoint.host())
                .setPort(endpoint.port());
    }

    private static Coordinator refusal(String key, Errors error, String message) {
        return new Coordinator()
                .setKey(key)
                .setNodeId(-1)
                .setPort(-1)
                .setErrorCode(error.code())
                .setErrorMessage(message);
    }

    private static FindCoordinatorResponseData respond(
            List<String> keys, boolean batched, Function<String, Coordinator> find) {
        List<Coordinator> found = keys.stream().map(find).toList();
        if (batched) {
            return new FindCoordinatorResponseData().setCoordinators(found);
        }
        Coordinator only = found.get(0);
        // Before v4, Kafka gives a success the message "NONE".
        String message = only.errorCode() == Errors.NONE.code() ? Errors.NONE.message() : only.errorMessage();
        return new FindCoordinatorResponseData()
                .setErrorCode(only.errorCode())
                .setErrorMessage(message)
                .setNodeId(only.nodeId())
                .setHost(only.host())
                .setPort(only.port());
    }
}
