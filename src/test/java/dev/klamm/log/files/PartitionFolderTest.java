package dev.klamm.log.files;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.nio.file.Path;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class PartitionFolderTest {
    private static final Path DIRECTORY = Path.of("logs");

    @ParameterizedTest
    @CsvSource({"t-0, t, 0", "a-1-2, a-1, 2", "t--5, t-, 5", "Az09._-999999999, Az09._, 999999999"})
    void aNameLeadsToItsPartitionAndBack(String name, String topic, int index) {
        TopicPartition partition = new TopicPartition(topic, index);

        assertThat(PartitionFolder.partitionOf(name)).isEqualTo(partition);
        assertThat(PartitionFolder.of(DIRECTORY, partition)).isEqualTo(DIRECTORY.resolve(name));
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "7", "-7", "t", "t-", "t-007", "t-+7", "t-\u0667", "t-1000000000", "t-1.bak", "a b-1"})
    void otherNamesAreNoPartition(String name) {
        assertThat(PartitionFolder.partitionOf(name)).isNull();
    }

    @ParameterizedTest
    @CsvSource({"../t, 0", "'', 0", "t\u00e9, 0", "t, -1", "t, 1000000000"})
    void refusesAPartitionThatNoNameWouldLeadBackTo(String topic, int index) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> PartitionFolder.of(DIRECTORY, new TopicPartition(topic, index)));
    }
}
