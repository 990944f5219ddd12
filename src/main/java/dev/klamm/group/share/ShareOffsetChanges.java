package dev.klamm.group.share;

import dev.klamm.group.assignor.AssignableTopics.Topic;
import dev.klamm.group.common.GroupContext;
import dev.klamm.share.state.ShareState;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.message.AlterShareGroupOffsetsRequestData;
import org.apache.kafka.common.message.AlterShareGroupOffsetsRequestData.AlterShareGroupOffsetsRequestTopic;
import org.apache.kafka.common.message.AlterShareGroupOffsetsResponseData;
import org.apache.kafka.common.message.AlterShareGroupOffsetsResponseData.AlterShareGroupOffsetsResponsePartition;
import org.apache.kafka.common.message.AlterShareGroupOffsetsResponseData.AlterShareGroupOffsetsResponseTopic;
import org.apache.kafka.common.message.DeleteShareGroupOffsetsRequestData;
import org.apache.kafka.common.message.DeleteShareGroupOffsetsResponseData;
import org.apache.kafka.common.message.DeleteShareGroupOffsetsResponseData.DeleteShareGroupOffsetsResponseTopic;
import org.apache.kafka.common.protocol.Errors;

/**
 * An operator's changes to a share group's offsets. They run one at a time, only while the group is empty, and nobody
 * joins meanwhile. One that fails may still take effect later, and until then its partitions are assigned to nobody.
 */
public final class ShareOffsetChanges {
    private final GroupContext context;
    private final ShareMembers members;
    private final ShareTopics topics;
    private final ShareStateUpdater updater;
    private boolean running;

    ShareOffsetChanges(GroupContext context, ShareMembers members, ShareTopics topics, ShareStateUpdater updater) {
        this.context = context;
        this.members = members;
        this.topics = topics;
        this.updater = updater;
    }

    public static AlterShareGroupOffsetsResponseData refuseAlter(Errors error, String message) {
        return new AlterShareGroupOffsetsResponseData()
                .setErrorCode(error.code())
                .setErrorMessage(message);
    }

    public static DeleteShareGroupOffsetsResponseData refuseDelete(Errors error, String message) {
        return new DeleteShareGroupOffsetsResponseData()
                .setErrorCode(error.code())
                .setErrorMessage(message);
    }

    public void alter(AlterShareGroupOffsetsRequestData request, Consumer<AlterShareGroupOffsetsResponseData> reply) {
        BiConsumer<Errors, String> reject = (error, message) -> reply.accept(refuseAlter(error, message));
        if (!mayBegin(reject)) {
            return;
        }
        var response = new AlterShareGroupOffsetsResponseData();
        Map<Topic, Map<Integer, Long>> offsets = new LinkedHashMap<>();
        request.topics().forEach(topic -> response.responses().add(check(topic, offsets)));
        boolean grows = false;
        for (Map.Entry<Topic, Map<Integer, Long>> each : offsets.entrySet()) {
            ShareTopic known = topics.find(each.getKey().id());
            if (known != null && known.isDeleting()) {
                reject.accept(Errors.COORDINATOR_LOAD_IN_PROGRESS, "The group's offsets in a topic are being deleted.");
                return;
            }
            grows |= known == null || !each.getValue().keySet().stream().allMatch(known::has);
        }
        String limitMessage = grows ? context.limits().bytes().refusalOfGrowth() : null;
        if (limitMessage != null) {
            reject.accept(Errors.POLICY_VIOLATION, limitMessage);
            return;
        }
        offsets.forEach(topics::initialize);
        carryOut(offsets.keySet().stream().map(Topic::id).toList(), reject, () -> reply.accept(response));
    }

    public void delete(
            DeleteShareGroupOffsetsRequestData request, Consumer<DeleteShareGroupOffsetsResponseData> reply) {
        BiConsumer<Errors, String> reject = (error, message) -> reply.accept(refuseDelete(error, message));
        if (!mayBegin(reject)) {
            return;
        }
        var response = new DeleteShareGroupOffsetsResponseData();
        List<ShareTopic> doomed = new ArrayList<>();
        request.topics().stream().map(topic -> topic.topicName()).distinct().forEach(name -> {
            List<ShareTopic> known = topics.named(name);
            Uuid id = context.topics().get().idOf(name);
            var result = new DeleteShareGroupOffsetsResponseTopic().setTopicName(name);
            if (known.isEmpty()) {
                result.setErrorCode(Errors.UNKNOWN_TOPIC_OR_PARTITION.code())
                        .setErrorMessage("The group has no offsets in this topic.");
            } else if (id != null) {
                result.setTopicId(id);
            }
            response.responses().add(result);
            doomed.addAll(known);
        });
        delete(doomed, reject, () -> reply.accept(response));
    }

    /** The first step of deleting the group. */
    public void deleteAll(Consumer<Errors> reply) {
        BiConsumer<Errors, String> reject = (error, message) -> reply.accept(error);
        if (mayBegin(reject)) {
            delete(List.copyOf(topics.all()), reject, () -> reply.accept(Errors.NONE));
        }
    }

    boolean isRunning() {
        return running;
    }

    /** Adds the acceptable offsets to {@code accepted}. */
    private AlterShareGroupOffsetsResponseTopic check(
            AlterShareGroupOffsetsRequestTopic asked, Map<Topic, Map<Integer, Long>> accepted) {
        Topic topic = context.topics().get().named(asked.topicName());
        var results = new AlterShareGroupOffsetsResponseTopic()
                .setTopicName(asked.topicName())
                .setTopicId(topic == null ? Uuid.ZERO_UUID : topic.id());
        for (var partition : asked.partitions()) {
            int index = partition.partitionIndex();
            var result = new AlterShareGroupOffsetsResponsePartition().setPartitionIndex(index);
            if (topic == null || index < 0 || index >= topic.partitionCount()) {
                result.setErrorCode(Errors.UNKNOWN_TOPIC_OR_PARTITION.code())
                        .setErrorMessage("There is no such partition.");
            } else if (partition.startOffset() < ShareState.NO_OFFSET) {
                result.setErrorCode(Errors.INVALID_REQUEST.code())
                        .setErrorMessage("Give an offset, or -1 for share.auto.offset.reset to choose one.");
            } else {
                accepted.computeIfAbsent(topic, any -> new HashMap<>()).put(index, partition.startOffset());
            }
            results.partitions().add(result);
        }
        return results;
    }

    private boolean mayBegin(BiConsumer<Errors, String> reject) {
        if (members.size() > 0) {
            reject.accept(Errors.NON_EMPTY_GROUP, "The group has members. Stop them first.");
            return false;
        } else if (updater.isRunning()) {
            reject.accept(Errors.COORDINATOR_LOAD_IN_PROGRESS, "The group's offsets are being changed.");
            return false;
        }
        return true;
    }

    private void delete(List<ShareTopic> doomed, BiConsumer<Errors, String> reject, Runnable onDone) {
        doomed.forEach(topics::delete);
        carryOut(doomed.stream().map(ShareTopic::id).toList(), reject, onDone);
    }

    private void carryOut(List<Uuid> topicIds, BiConsumer<Errors, String> reject, Runnable onDone) {
        running = true;
        updater.run(outcome -> {
            running = false;
            if (outcome.error() != Errors.NONE) {
                reject.accept(outcome.error(), outcome.error().message());
            } else if (topicIds.stream().anyMatch(outcome.unfinished()::contains)) {
                reject.accept(
                        Errors.COORDINATOR_NOT_AVAILABLE,
                        "A share coordinator has not confirmed the change, which may still take effect. Try again.");
            } else {
                onDone.run();
            }
        });
    }
}
