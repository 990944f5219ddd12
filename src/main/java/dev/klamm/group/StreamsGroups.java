package dev.klamm.group;

import static io.vertx.core.Future.succeededFuture;

import dev.klamm.coordinator.Now;
import dev.klamm.group.streams.StreamsHeartbeat;
import dev.klamm.group.streams.StreamsHeartbeat.Outcome;
import dev.klamm.group.streams.StreamsMembership;
import io.vertx.core.Future;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.apache.kafka.common.message.StreamsGroupDescribeResponseData.DescribedGroup;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;

/** The group coordinator's requests for Streams groups. Its rules for threads and errors apply here too. */
public record StreamsGroups(GroupCoordinator coordinator) {
    /** Call after {@link StreamsHeartbeat#check}. Completes once the state that the response reports is committed. */
    public Future<Outcome> heartbeat(StreamsHeartbeat heartbeat) {
        return coordinator.run(
                heartbeat.request().groupId(),
                error -> Outcome.refusal(error, null),
                (shard, now, reply) -> heartbeat(shard, heartbeat, now, reply));
    }

    /** See {@link StreamsMembership#onTopicsCreated}. A group that has moved or gone meanwhile needs no word. */
    public Future<Errors> onTopicsCreated(String groupId, @Nullable String failure) {
        return coordinator.run(
                groupId,
                error -> error,
                (shard, now, reply) ->
                        shard.find(groupId, StreamsMembership.class, (error, message) -> reply.accept(error), group -> {
                            group.onTopicsCreated(failure, now);
                            reply.accept(Errors.NONE);
                        }));
    }

    public Future<DescribedGroup> describe(String groupId) {
        if (groupId.isEmpty()) {
            return succeededFuture(refusal(groupId, Errors.INVALID_GROUP_ID));
        }
        return coordinator.run(
                groupId,
                error -> refusal(groupId, error),
                (shard, now, reply) -> shard.find(
                        groupId,
                        StreamsMembership.class,
                        (error, message) -> reply.accept(refusal(groupId, error).setErrorMessage(message)),
                        group -> reply.accept(group.describeWithTasks())));
    }

    public static DescribedGroup refusal(String groupId, Errors error) {
        return new DescribedGroup().setGroupId(groupId).setErrorCode(error.code());
    }

    static void heartbeat(GroupShard shard, StreamsHeartbeat heartbeat, Now now, Consumer<Outcome> reply) {
        String groupId = heartbeat.request().groupId();
        BiConsumer<Errors, String> reject = (error, message) -> reply.accept(Outcome.refusal(error, message));
        Consumer<StreamsMembership> action = group -> group.heartbeat(heartbeat, now, reply);
        if (heartbeat.joins()) {
            shard.findOrStart(
                    groupId, StreamsMembership.class, host -> StreamsMembership.start(host, now), reject, action);
        } else {
            shard.find(groupId, StreamsMembership.class, reject, action);
        }
    }
}
