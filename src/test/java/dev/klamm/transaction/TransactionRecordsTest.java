package dev.klamm.transaction;

import static org.assertj.core.api.Assertions.assertThat;

import dev.klamm.coordinator.CoordinatorRecord;
import dev.klamm.transaction.TransactionMetadata.Lineage;
import java.nio.ByteBuffer;
import java.util.HexFormat;
import java.util.Set;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Test;

class TransactionRecordsTest {
    private static final ProducerEpoch PRODUCER = new ProducerEpoch(7, (short) 3);
    private static final TransactionMetadata ONGOING = TransactionMetadata.empty(
                    new Lineage(PRODUCER, ProducerEpoch.NONE), 1000, 1)
            .adding(Set.of(new TopicPartition("t", 2), new TopicPartition("t", 1)), 2);

    @Test
    void untilTheClusterIsFinalizedRecordsAreLaidOutAsKafka39HasThem() {
        CoordinatorRecord record = TransactionRecords.of("id", ONGOING, false);

        assertThat(HexFormat.of().formatHex(record.key())).isEqualTo("0000" + "00026964");
        assertThat(HexFormat.of().formatHex(record.value()))
                .isEqualTo("0000" + "0000000000000007" + "0003" + "000003e8" + "01"
                        + "00000001" + "000174" + "00000002" + "00000001" + "00000002"
                        + "0000000000000002" + "0000000000000002");
        assertThat(TransactionRecords.readId(ByteBuffer.wrap(record.key()))).isEqualTo("id");
        assertThat(TransactionRecords.readTransaction(ByteBuffer.wrap(record.value())))
                .isEqualTo(ONGOING);
    }

    @Test
    void afterwardsTheyKeepTheWholeLineage() {
        TransactionMetadata rotating = ONGOING.ending(true, new Lineage(PRODUCER.bumped(), PRODUCER, 99), 3);

        for (TransactionMetadata transaction : Set.of(ONGOING, rotating, rotating.completed(4))) {
            byte[] value = TransactionRecords.of("id", transaction, true).value();
            assertThat(TransactionRecords.readTransaction(ByteBuffer.wrap(value)))
                    .isEqualTo(transaction);
        }
    }

    @Test
    void aKeyOfAnotherTypeIsSkipped() {
        assertThat(TransactionRecords.readId(ByteBuffer.wrap(new byte[] {0, 9, 1})))
                .isNull();
    }
}
