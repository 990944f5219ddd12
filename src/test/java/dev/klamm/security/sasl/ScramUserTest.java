package dev.klamm.security.sasl;

import static org.assertj.core.api.Assertions.assertThat;

import dev.klamm.zookeeper.znode.ConfigZnode;
import dev.klamm.zookeeper.znode.UserZnode;
import dev.klamm.zookeeper.znode.Write;
import dev.klamm.zookeeper.znode.Znode;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** A broker reads the first version of a user's node, and then only the last. */
class ScramUserTest {
    private static final String MECHANISM = "SCRAM-SHA-256";

    private Znode node = new Znode(new ConfigZnode(Map.of(MECHANISM, "first")).toBytes(), 0, 1, 0);
    private final ScramUser seen = ScramUser.ABSENT.next(node);

    @Test
    void anyNumberOfNewPasswordsAndQuotasKeepsTheAccount() {
        write(Map.of(MECHANISM, "second"));
        write(Map.of(MECHANISM, "third"));
        write(Map.of(MECHANISM, "third", "producer_byte_rate", "1"));

        assertThat(isDeleted()).isFalse();
    }

    @Test
    void aDeletionInBetweenEndsTheAccount() {
        write(Map.of());
        write(Map.of(MECHANISM, "second"));
        write(Map.of(MECHANISM, "third"));

        assertThat(isDeleted()).isTrue();
    }

    @Test
    void oneNewPasswordFromKafkaKeepsTheAccount() {
        writeAsKafka(Map.of(MECHANISM, "second"));
        write(Map.of(MECHANISM, "third"));

        assertThat(isDeleted()).isFalse();
    }

    @Test
    void anUnreadVersionFromKafkaEndsTheAccountOnlyIfThePasswordDiffers() {
        writeAsKafka(Map.of(MECHANISM, "first", "producer_byte_rate", "1"));
        writeAsKafka(Map.of(MECHANISM, "first"));
        assertThat(isDeleted()).isFalse();

        writeAsKafka(Map.of(MECHANISM, "second"));
        assertThat(isDeleted()).isTrue();
    }

    @Test
    void aSinceFieldThatAnotherWriterCopiedIsIgnored() {
        write(Map.of(MECHANISM, "second"));
        node = new Znode(node.data(), 3, 1, 0);

        assertThat(isDeleted()).isTrue();
    }

    @Test
    void aRecreatedZnodeEndsTheAccount() {
        node = new Znode(node.data(), 0, 2, 0);

        assertThat(isDeleted()).isTrue();
    }

    private void write(Map<String, String> values) {
        var write = (Write.SetData)
                UserZnode.replace("/user", node, ConfigZnode.parse(node.data()).config(), values);
        node = new Znode(write.data(), node.version() + 1, 1, 0);
    }

    private void writeAsKafka(Map<String, String> values) {
        node = new Znode(new ConfigZnode(values).toBytes(), node.version() + 1, 1, 0);
    }

    private boolean isDeleted() {
        seen.markDeletedUnlessIn(seen.next(node));
        return seen.credentials().get(MECHANISM).account().isDeleted();
    }
}
