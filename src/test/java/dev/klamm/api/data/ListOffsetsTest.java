package dev.klamm.api.data;

import static dev.klamm.api.data.DataRequests.append;
import static dev.klamm.api.data.DataRequests.listOffset;
import static org.assertj.core.api.Assertions.assertThat;

import dev.klamm.protocol.Apis;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.compress.Compression;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.apache.kafka.common.record.internal.SimpleRecord;
import org.junit.jupiter.api.Test;

class ListOffsetsTest extends SingleBrokerFixture {
    @Test
    void everyVersionFindsBothEndsAndTheFirstRecordAtATime() {
        useTopicWith(Map.of("retention.ms", "-1"));
        byte[] value = {1};
        append(
                client,
                topic,
                MemoryRecords.withRecords(
                        Compression.lz4().build(),
                        new SimpleRecord(10, value),
                        new SimpleRecord(30, value),
                        new SimpleRecord(20, value)));

        for (int version = 1; version <= Apis.LIST_OFFSETS.latestVersion(); version++) {
            assertThat(listOffset(client, version, topic, -2).offset()).isZero();
            assertThat(listOffset(client, version, topic, -1).offset()).isEqualTo(3);
            var found = listOffset(client, version, topic, 15);
            assertThat(List.of(found.offset(), found.timestamp())).containsExactly(1L, 30L);
            assertThat(found.leaderEpoch()).isEqualTo(version < 4 ? -1 : 0);
            var none = listOffset(client, version, topic, 31);
            assertThat(List.of(none.offset(), none.timestamp())).containsExactly(-1L, -1L);
        }
        assertThat(listOffset(client, 7, topic, -3).offset()).isEqualTo(1);
    }

    @Test
    void errorsCarryNoOffset() {
        var unknown = listOffset(client, 9, "absent", -1);
        assertThat(unknown.errorCode()).isEqualTo(Errors.UNKNOWN_TOPIC_OR_PARTITION.code());
        assertThat(unknown.offset()).isEqualTo(-1);
        assertThat(listOffset(client, 6, topic, -3).errorCode()).isEqualTo(Errors.UNSUPPORTED_VERSION.code());
    }
}
