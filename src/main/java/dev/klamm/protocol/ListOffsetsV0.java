package dev.klamm.protocol;

import java.util.List;
import org.apache.kafka.common.message.ListOffsetsRequestData;
import org.apache.kafka.common.message.ListOffsetsRequestData.ListOffsetsPartition;
import org.apache.kafka.common.message.ListOffsetsRequestData.ListOffsetsTopic;
import org.apache.kafka.common.message.ListOffsetsResponseData;
import org.apache.kafka.common.message.ListOffsetsResponseData.ListOffsetsPartitionResponse;
import org.apache.kafka.common.message.ListOffsetsResponseData.ListOffsetsTopicResponse;

/**
 * ListOffsets v0, which old clients send without asking. It lets a broker answer with several segments' base offsets. We
 * give the one offset that v1 would, or none.
 */
final class ListOffsetsV0 {
    private static final long NO_OFFSET = -1;

    record Request(int replicaId, List<Topic> topics) {}

    record Topic(String name, List<Partition> partitions) {}

    record Partition(int index, long timestamp, int maxOffsetCount) {}

    record Response(List<TopicResult> topics) {}

    record TopicResult(String name, List<PartitionResult> partitions) {}

    record PartitionResult(int index, short errorCode, List<Long> offsets) {}

    private ListOffsetsV0() {}

    static Api<ListOffsetsRequestData, ListOffsetsResponseData> addTo(
            Api<ListOffsetsRequestData, ListOffsetsResponseData> api) {
        return api.withOlderVersion(new RequestCodec(), new ResponseCodec());
    }

    private static final class RequestCodec extends ConvertingCodec<Request, ListOffsetsRequestData> {
        RequestCodec() {
            super(Request.class);
        }

        @Override
        ListOffsetsRequestData upgrade(Request old) {
            var request = new ListOffsetsRequestData().setReplicaId(old.replicaId);
            for (Topic topic : old.topics) {
                List<ListOffsetsPartition> partitions = topic.partitions.stream()
                        .map(p -> new ListOffsetsPartition()
                                .setPartitionIndex(p.index)
                                .setTimestamp(p.timestamp))
                        .toList();
                request.topics().add(new ListOffsetsTopic().setName(topic.name).setPartitions(partitions));
            }
            return request;
        }

        @Override
        Request downgrade(ListOffsetsRequestData request) {
            return new Request(
                    request.replicaId(),
                    request.topics().stream().map(this::downgrade).toList());
        }

        private Topic downgrade(ListOffsetsTopic topic) {
            return new Topic(
                    topic.name(),
                    topic.partitions().stream()
                            .map(p -> new Partition(p.partitionIndex(), p.timestamp(), 1))
                            .toList());
        }
    }

    private static final class ResponseCodec extends ConvertingCodec<Response, ListOffsetsResponseData> {
        ResponseCodec() {
            super(Response.class);
        }

        @Override
        ListOffsetsResponseData upgrade(Response old) {
            var response = new ListOffsetsResponseData();
            for (TopicResult topic : old.topics) {
                List<ListOffsetsPartitionResponse> partitions = topic.partitions.stream()
                        .map(p -> new ListOffsetsPartitionResponse()
                                .setPartitionIndex(p.index)
                                .setErrorCode(p.errorCode)
                                .setOffset(p.offsets.isEmpty() ? NO_OFFSET : p.offsets.get(0)))
                        .toList();
                response.topics()
                        .add(new ListOffsetsTopicResponse().setName(topic.name).setPartitions(partitions));
            }
            return response;
        }

        @Override
        Response downgrade(ListOffsetsResponseData response) {
            return new Response(response.topics().stream().map(this::downgrade).toList());
        }

        private TopicResult downgrade(ListOffsetsTopicResponse topic) {
            return new TopicResult(
                    topic.name(),
                    topic.partitions().stream()
                            .map(p -> new PartitionResult(
                                    p.partitionIndex(),
                                    p.errorCode(),
                                    p.offset() == NO_OFFSET ? List.of() : List.of(p.offset())))
                            .toList());
        }
    }
}
