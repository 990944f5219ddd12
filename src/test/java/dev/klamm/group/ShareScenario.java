package dev.klamm.group;

import static dev.klamm.group.GroupScenario.GROUP;
import static org.assertj.core.api.Assertions.assertThat;

import dev.klamm.group.share.ShareHeartbeat;
import dev.klamm.share.state.ShareKey;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.common.message.AlterShareGroupOffsetsRequestData;
import org.apache.kafka.common.message.AlterShareGroupOffsetsRequestData.AlterShareGroupOffsetsRequestPartition;
import org.apache.kafka.common.message.AlterShareGroupOffsetsRequestData.AlterShareGroupOffsetsRequestTopic;
import org.apache.kafka.common.message.DeleteShareGroupOffsetsRequestData;
import org.apache.kafka.common.message.DeleteShareGroupOffsetsRequestData.DeleteShareGroupOffsetsRequestTopic;
import org.apache.kafka.common.message.ShareGroupDescribeResponseData.DescribedGroup;
import org.apache.kafka.common.message.ShareGroupHeartbeatRequestData;
import org.apache.kafka.common.message.ShareGroupHeartbeatResponseData;
import org.apache.kafka.common.protocol.Errors;

/** A share group in a {@link GroupScenario} that has the topic {@code jobs}, with two partitions. */
final class ShareScenario {
    static final String JOBS = "jobs";

    final GroupScenario group;
    final FakeShareStates store;

    ShareScenario() {
        this(Map.of());
    }

    ShareScenario(Map<String, String> settings) {
        Map<String, String> all = new HashMap<>(settings);
        all.putIfAbsent("group.share.assignment.interval.ms", "0");
        group = new GroupScenario(all);
        store = group.shareStates();
        group.setTopic(JOBS, 2);
    }

    /** Commits one write, answers one call or fires the timers that are due. Returns whether more may follow. */
    boolean step() {
        if (group.isWriting()) {
            group.commitWrite();
        } else if (store.isCalled()) {
            store.answerNext();
        } else {
            group.advanceMs(1);
            return group.isWriting() || store.isCalled();
        }
        return true;
    }

    void settle() {
        boolean busy = true;
        while (busy) {
            busy = step();
        }
    }

    /** Lets time pass while the members heartbeat. */
    void advanceMs(long ms, Member... alive) {
        for (long left = ms; left > 0; left -= 1000) {
            group.advanceMs(Math.min(left, 1000));
            group.registry().answer();
            settle();
            Arrays.stream(alive).forEach(Member::heartbeat);
        }
    }

    <T> T settled(CompletableFuture<T> reply) {
        settle();
        return reply.getNow(null);
    }

    /** Moves both partitions of {@code jobs}. */
    CompletableFuture<Errors> alter(long offset) {
        return alter(JOBS, offset, 0, 1);
    }

    CompletableFuture<Errors> alter(String topic, long offset, int... partitions) {
        var asked = new AlterShareGroupOffsetsRequestTopic().setTopicName(topic);
        for (int index : partitions) {
            asked.partitions()
                    .add(new AlterShareGroupOffsetsRequestPartition()
                            .setPartitionIndex(index)
                            .setStartOffset(offset));
        }
        var request = new AlterShareGroupOffsetsRequestData().setGroupId(GROUP);
        request.topics().add(asked);
        var reply = new CompletableFuture<Errors>();
        requests().alterOffsets(request, response -> reply.complete(Errors.forCode(response.errorCode())));
        return reply;
    }

    CompletableFuture<Errors> deleteOffsets() {
        var request = new DeleteShareGroupOffsetsRequestData()
                .setGroupId(GROUP)
                .setTopics(List.of(new DeleteShareGroupOffsetsRequestTopic().setTopicName(JOBS)));
        var reply = new CompletableFuture<Errors>();
        requests().deleteOffsets(request, response -> reply.complete(Errors.forCode(response.errorCode())));
        return reply;
    }

    CompletableFuture<Errors> deleteGroup() {
        var reply = new CompletableFuture<Errors>();
        group.shard().delete(GROUP, reply::complete);
        return reply;
    }

    DescribedGroup describe() {
        var reply = new CompletableFuture<DescribedGroup>();
        requests().describe(GROUP, reply::complete);
        return reply.getNow(null);
    }

    /** What the share coordinator has for the topic that has this name now, by partition. */
    Map<Integer, Long> startOffsets(String topic) {
        Map<Integer, Long> offsets = new TreeMap<>();
        store.states.forEach((key, state) -> {
            if (key.topicId().equals(group.topics().idOf(topic))) {
                offsets.put(key.partition(), state.startOffset());
            }
        });
        return offsets;
    }

    /** A member that has its partitions, unless the assignment interval delays them. */
    Member join(String id) {
        var member = new Member(id);
        member.heartbeat();
        member.heartbeat();
        return member;
    }

    Member member(String id) {
        return new Member(id);
    }

    private ShareGroupRequests requests() {
        return new ShareGroupRequests(group.shard(), group.now());
    }

    /** Acts as a share consumer. It checks that every partition that it is given has state. */
    final class Member {
        final String id;
        int epoch;
        List<String> topics = List.of(JOBS);
        List<Integer> partitions = List.of();
        ShareGroupHeartbeatResponseData response;
        private List<String> reported;

        private Member(String id) {
            this.id = id;
        }

        Errors heartbeat() {
            return settled(send());
        }

        Errors leave() {
            epoch = -1;
            return heartbeat();
        }

        CompletableFuture<Errors> send() {
            var request = new ShareGroupHeartbeatRequestData()
                    .setGroupId(GROUP)
                    .setMemberId(id)
                    .setMemberEpoch(epoch)
                    .setSubscribedTopicNames(topics.equals(reported) ? null : topics);
            reported = topics;
            var reply = new CompletableFuture<Errors>();
            requests()
                    .heartbeat(new ShareHeartbeat(request, "client", "/127.0.0.1"), next -> reply.complete(take(next)));
            return reply;
        }

        private Errors take(ShareGroupHeartbeatResponseData next) {
            response = next;
            if (next.errorCode() != 0) {
                reported = null;
                return Errors.forCode(next.errorCode());
            }
            epoch = next.memberEpoch();
            if (next.assignment() != null) {
                List<ShareKey> keys = next.assignment().topicPartitions().stream()
                        .flatMap(topic ->
                                topic.partitions().stream().map(index -> new ShareKey(GROUP, topic.topicId(), index)))
                        .toList();
                assertThat(keys).allMatch(store.states::containsKey);
                partitions = keys.stream().map(ShareKey::partition).toList();
            }
            return Errors.NONE;
        }
    }
}
