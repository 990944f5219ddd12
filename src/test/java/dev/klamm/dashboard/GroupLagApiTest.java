package dev.klamm.dashboard;

import static dev.klamm.dashboard.DashboardClient.eventually;
import static dev.klamm.dashboard.DashboardClient.objects;
import static dev.klamm.testing.AclCluster.done;
import static org.assertj.core.api.Assertions.assertThat;

import dev.klamm.cli.tool.CommandRunner;
import dev.klamm.testing.Clients;
import dev.klamm.testing.LocalCluster;
import io.vertx.core.json.JsonObject;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** The API, the commands and the metrics, on groups whose lag alone would mislead. */
class GroupLagApiTest {
    private static LocalCluster cluster;
    private static Admin admin;
    private static DashboardClient api;
    private static CommandRunner shell;

    @BeforeAll
    static void start() {
        cluster = LocalCluster.start(1, Map.of("transaction.state.log.num.partitions", "1"));
        admin = cluster.clients().admin();
        api = new DashboardClient(cluster.broker(1).dashboard());
        shell = new CommandRunner(cluster.bootstrapServers());
        fill("trimmed", 502);
        commit("passed", "trimmed", 100);
        commit("ahead", "trimmed", 600);
        done(admin.deleteRecords(Map.of(new TopicPartition("trimmed", 0), RecordsToDelete.beforeOffset(502)))
                .all());
        fill("wide", 10, 20, 30);
        commit("partial", "wide", 10);
        commit("jumper", "wide", 1);
    }

    @AfterAll
    static void stop() {
        admin.close();
        cluster.close();
    }

    @Test
    void recordsThatWereDeletedUnreadCountAsLagAndAreNamed() {
        JsonObject group = api.get("/group?id=passed");

        assertThat(group.getLong("lag")).isEqualTo(402);
        assertThat(group.getString("trend")).isNotEqualTo("caughtUp");
        assertThat(group.getJsonObject("problems")).isEqualTo(problems(402, 0, 0));
        assertThat(api.items("/group/partitions?id=passed").get(0).getJsonObject("problems"))
                .isEqualTo(problems(402, 0, 0));
        assertThat(shell.object("groups describe passed").getMap())
                .containsEntry("lag", 402)
                .containsEntry("deletedUnread", 402);
        assertThat(shell.run("groups describe passed").err()).contains("Deleted unread: 402 records");
    }

    @Test
    void anOffsetBeyondTheEndIsNotCaughtUp() {
        JsonObject group = api.get("/group?id=ahead");

        assertThat(group.getString("trend")).isEqualTo("unknown");
        assertThat(group.getJsonObject("problems")).isEqualTo(problems(0, 0, 1));
        assertThat(shell.run("groups describe ahead").err()).contains("beyond the end of 1 partition");
    }

    @Test
    void partitionsWithNoOffsetAreShownAndKeepAGroupFromBeingCaughtUp() {
        JsonObject group = api.items("/groups?topic=wide&search=partial").get(0);

        assertThat(group.getMap()).containsEntry("trend", "unknown").containsEntry("partitions", 3);
        assertThat(group.getJsonObject("problems")).isEqualTo(problems(0, 2, 0));
        assertThat(api.items("/group/partitions?id=partial"))
                .extracting(position -> position.getInteger("lag"))
                .containsExactly(0, null, null);
        assertThat(objects(shell.object("groups describe partial"), "offsets"))
                .extracting(row -> row.getInteger("endOffset"))
                .containsExactly(10, 20, 30);
        assertThat(shell.run("groups describe partial").err()).contains("no offset in 2 partitions");
    }

    @Test
    void emptyPartitionsNeedNoOffset() {
        fill("sparse", 5, 0);
        commit("done", "sparse", 5);

        assertThat(api.get("/group?id=done").getString("trend")).isEqualTo("caughtUp");
    }

    @Test
    void aResetOfAllThatAGroupReadsCoversPartitionsWithNoOffset() {
        assertThat(objects(api.post("/group/reset-preview?id=partial", "{'to':'end'}"), "changes"))
                .extracting(change -> change.getString("offset"))
                .containsExactly("10", "20", "30");

        commit("moved", "wide", 3);
        shell.ok("groups reset-offsets moved --to end --yes");
        assertThat(api.get("/group?id=moved").getMap()).containsEntry("trend", "caughtUp");
    }

    @Test
    void theMetricsSayTheSameAndAResetIsNotReading() {
        eventually(() -> assertThat(api.raw("GET", "/metrics", null).body())
                .contains(
                        "klamm_group_lag_records{group=\"passed\",topic=\"trimmed\"} 402.0",
                        "klamm_group_deleted_unread_records{group=\"passed\",topic=\"trimmed\"} 402.0",
                        "klamm_group_partitions_beyond_end{group=\"ahead\",topic=\"trimmed\"} 1.0",
                        "klamm_group_partitions_uncommitted{group=\"partial\",topic=\"wide\"} 2.0",
                        "klamm_group_partition_lag_records{group=\"jumper\",partition=\"0\",topic=\"wide\"} 9.0"));

        commit("jumper", "wide", 8);
        assertThat(api.get("/group?id=jumper").getMap())
                .containsEntry("trend", "stopped")
                .containsEntry("consumedPerSecond", 0.0);
    }

    @Test
    void aTransactionIsNamedForTheGroupsThatHaveNotPassedIt() {
        fill("ledger", 3);
        try (KafkaProducer<String, String> producer = cluster.clients().producer(Map.of("transactional.id", "payer"))) {
            producer.initTransactions();
            producer.beginTransaction();
            assertThat(producer.send(new ProducerRecord<>("ledger", "pending"))).succeedsWithin(Clients.TIMEOUT);
            commit("careful", "ledger", 3);
            commit("hasty", "ledger", 4);

            assertThat(api.items("/group/transactions?id=careful").get(0).getMap())
                    .containsEntry("transactionalId", "payer")
                    .containsEntry("state", "open")
                    .containsEntry("startOffset", "3");
            assertThat(api.items("/group/transactions?id=hasty")).isEmpty();
            CommandRunner.Result described = shell.run("groups describe careful");
            assertThat(described.out()).containsPattern("ledger +0 +3 +open +payer");
            assertThat(shell.ok("groups describe hasty")).doesNotContain("payer");

            shell.ok(described.err().strip().replaceFirst("(?s).*: klamm ", "") + " --yes");
            eventually(() ->
                    assertThat(api.items("/group/transactions?id=careful")).isEmpty());
        }
    }

    private static JsonObject problems(int deletedUnread, int uncommitted, int beyondEnd) {
        return JsonObject.of("deletedUnread", deletedUnread, "uncommitted", uncommitted, "beyondEnd", beyondEnd);
    }

    private static void fill(String topic, int... records) {
        cluster.clients().createTopic(topic, records.length, 1);
        for (int partition = 0; partition < records.length; partition++) {
            List<String> values = Collections.nCopies(records[partition], "x");
            cluster.clients().write(topic, partition, values);
        }
    }

    private static void commit(String group, String topic, long offset) {
        done(admin.alterConsumerGroupOffsets(group, Map.of(new TopicPartition(topic, 0), new OffsetAndMetadata(offset)))
                .all());
    }
}
