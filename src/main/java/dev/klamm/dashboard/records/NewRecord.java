package dev.klamm.dashboard.records;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.klamm.dashboard.client.ClusterClient;
import dev.klamm.dashboard.client.KafkaErrors;
import dev.klamm.http.HttpError;
import dev.klamm.protocol.Apis;
import io.vertx.core.Future;
import java.util.HexFormat;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import org.apache.kafka.common.compress.Compression;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.internals.RecordHeader;
import org.apache.kafka.common.message.ProduceRequestData;
import org.apache.kafka.common.message.ProduceRequestData.PartitionProduceData;
import org.apache.kafka.common.message.ProduceRequestData.TopicProduceData;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.apache.kafka.common.record.internal.SimpleRecord;
import org.apache.kafka.common.utils.Utils;
import org.jspecify.annotations.Nullable;

/** One record to be written with {@code acks=all}. With no value, it is a tombstone. */
record NewRecord(
        @Nullable Integer partition,
        @Nullable Bytes key,
        @Nullable Bytes value,
        @Nullable List<NewHeader> headers) {
    private static final int PRODUCE_VERSION = 9;
    private static final short ACKS_ALL = -1;

    enum Format {
        TEXT,
        HEX
    }

    record Bytes(@Nullable Format format, String data) {}

    record NewHeader(String key, @Nullable Bytes value) {}

    record Produced(int partition, String offset, long timestampMs) {}

    Future<Produced> writeTo(String topic, ClusterClient client) {
        byte[] keyBytes = decode(key);
        int index = partition != null
                ? partition
                : choose(keyBytes, client.topic(topic).partitions().size());
        int leader = client.leader(client.partitions(topic, List.of(index)).get(0));
        long nowMs = System.currentTimeMillis();
        Header[] decoded = headers == null
                ? new Header[0]
                : headers.stream()
                        .map(header -> new RecordHeader(header.key(), decode(header.value())))
                        .toArray(Header[]::new);
        MemoryRecords batch =
                MemoryRecords.withRecords(Compression.NONE, new SimpleRecord(nowMs, keyBytes, decode(value), decoded));
        var request = new ProduceRequestData().setAcks(ACKS_ALL).setTimeoutMs(ClusterClient.ACTION_TIMEOUT_MS);
        request.topicData()
                .add(new TopicProduceData()
                        .setName(topic)
                        .setPartitionData(List.of(
                                new PartitionProduceData().setIndex(index).setRecords(batch))));
        return client.sendChange(leader, Apis.PRODUCE, PRODUCE_VERSION, request).map(response -> {
            var result =
                    response.responses().iterator().next().partitionResponses().get(0);
            KafkaErrors.check(result.errorCode(), result.errorMessage());
            return new Produced(
                    index,
                    Long.toString(result.baseOffset()),
                    result.logAppendTimeMs() < 0 ? nowMs : result.logAppendTimeMs());
        });
    }

    /** Hashes the key as the Java client does, so that the record goes to the same partition as others with its key. */
    private static int choose(byte @Nullable [] key, int partitions) {
        return key == null
                ? ThreadLocalRandom.current().nextInt(partitions)
                : Utils.toPositive(Utils.murmur2(key)) % partitions;
    }

    private static byte @Nullable [] decode(@Nullable Bytes bytes) {
        if (bytes == null) {
            return null;
        }
        try {
            return bytes.format() == Format.HEX
                    ? HexFormat.of().parseHex(bytes.data().replaceAll("\\s", ""))
                    : bytes.data().getBytes(UTF_8);
        } catch (IllegalArgumentException e) {
            throw HttpError.badRequest("The data is not hexadecimal.", "Give two digits for each byte.");
        }
    }
}
