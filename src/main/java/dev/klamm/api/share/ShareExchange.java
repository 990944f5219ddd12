package dev.klamm.api.share;

import static org.apache.kafka.common.acl.AclOperation.READ;
import static org.apache.kafka.common.resource.ResourceType.TOPIC;

import dev.klamm.api.access.AccessContext;
import dev.klamm.api.access.HandlerRegistry;
import dev.klamm.api.data.LeaderHint;
import dev.klamm.config.BrokerConfig;
import dev.klamm.config.Settings;
import dev.klamm.metadata.Features;
import dev.klamm.metadata.MetadataCache;
import dev.klamm.metadata.TopicInfo;
import dev.klamm.metrics.TopicTraffic;
import dev.klamm.network.ClientConnection;
import dev.klamm.network.RequestContext;
import dev.klamm.protocol.Apis;
import dev.klamm.share.SharePartitions;
import dev.klamm.share.session.PartitionRef;
import dev.klamm.share.session.ReadRights;
import dev.klamm.share.session.ShareRequest;
import dev.klamm.share.session.ShareResult;
import dev.klamm.share.session.ShareSessions;
import io.vertx.core.Future;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.ApiException;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;

/** What ShareFetch and ShareAcknowledge have in common: their checks, and the way to the connection's sessions. */
public record ShareExchange(
        Supplier<SharePartitions> partitions, MetadataCache metadata, Features features, BrokerConfig config) {
    private static final int MAX_MEMBER_ID_LENGTH = 36;

    private record Attached(ShareSessions sessions) implements ClientConnection.Attachment {
        @Override
        public void onConnectionClosed() {
            sessions.closeAll();
        }
    }

    public void register(HandlerRegistry registry, TopicTraffic traffic) {
        registry.add(Apis.SHARE_FETCH, new ShareFetchHandler(this, traffic));
        registry.add(Apis.SHARE_ACKNOWLEDGE, new ShareAcknowledgeHandler(this));
    }

    /**
     * Requires Read on the group, and on each topic when it is fetched or acknowledged. A session keeps fetching topics
     * that its requests no longer name, so the session checks those.
     *
     * @param access null with ACLs off
     */
    Future<ShareResult> serve(
            @Nullable String groupId,
            @Nullable String memberId,
            RequestContext context,
            @Nullable AccessContext<?, ?> access,
            Function<ReadRights, ShareRequest> request) {
        if (!features.isFinalized()) {
            return Future.failedFuture(
                    Errors.UNSUPPORTED_VERSION.exception(
                            "This cluster can still go back to Kafka 3.9, which lacks share groups. Have an operator run klamm finalize."));
        }
        if (groupId == null) {
            return invalid("The group id is missing.");
        }
        if (access != null && access.checkGroup(READ, groupId) != Errors.NONE) {
            return Future.failedFuture(Errors.GROUP_AUTHORIZATION_FAILED.exception());
        }
        if (memberId == null || memberId.isEmpty() || memberId.length() > MAX_MEMBER_ID_LENGTH) {
            return invalid("A member id has 1 to " + MAX_MEMBER_ID_LENGTH + " characters.");
        }
        ReadRights rights = access == null
                ? ReadRights.ALL
                : new ReadRights(access.rights().version(), topic -> access.may(READ, TOPIC, topic));
        return context.connection()
                .attachment(
                        Attached.class,
                        () -> new Attached(new ShareSessions(
                                partitions.get(), metadata, config.get(Settings.MAX_REQUEST_PARTITIONS))))
                .sessions
                .handle(request.apply(rights));
    }

    static Future<ShareResult> invalid(String reason) {
        return Future.failedFuture(Errors.INVALID_REQUEST.exception(reason));
    }

    static short codeOf(@Nullable Throwable refusal) {
        return refusal == null ? 0 : Errors.forException(refusal).code();
    }

    static @Nullable String messageOf(@Nullable Throwable refusal) {
        return refusal == null ? null : refusal.getMessage();
    }

    Optional<LeaderHint> leaderOf(PartitionRef partition, RequestContext context) {
        TopicInfo topic = metadata.image().topic(partition.topicId());
        return topic == null
                ? Optional.empty()
                : LeaderHint.after(
                        Errors.NOT_LEADER_OR_FOLLOWER,
                        new TopicPartition(topic.name(), partition.index()),
                        metadata.image(),
                        context.connection().listenerName());
    }

    /** Whether clients read the current leader after this refusal. Its default would name broker 0. */
    static boolean pointsElsewhere(@Nullable ApiException refusal) {
        return codeOf(refusal) == Errors.NOT_LEADER_OR_FOLLOWER.code();
    }
}
