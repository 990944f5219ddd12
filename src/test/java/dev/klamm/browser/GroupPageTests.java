package dev.klamm.browser;

import static dev.klamm.browser.SampleWorkload.done;
import static org.assertj.core.api.Assertions.assertThat;

import dev.klamm.testing.Clients;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Test;

abstract class GroupPageTests extends SharedFixtureTests {
    @Test
    void aGroupsPageNamesWhatItsLagDoesNotShow() {
        var first = new TopicPartition("claims", 0);
        fixture.clients.createTopic("claims", 2, 3);
        fixture.clients.write("claims", 0, List.of("a", "b", "c", "d", "e"));
        try (var producer = fixture.clients.producer(
                Map.of("transactional.id", "<b>adjuster", "transaction.timeout.ms", "600000"))) {
            producer.initTransactions();
            producer.beginTransaction();
            assertThat(producer.send(new ProducerRecord<>("claims", 1, null, "pending")))
                    .succeedsWithin(Clients.TIMEOUT);
            fixture.workload.commit("assessors", first, 1);
            done(fixture.workload
                    .admin()
                    .deleteRecords(Map.of(first, RecordsToDelete.beforeOffset(5)))
                    .all());

            fixture.visit("/groups/assessors");
            browser.awaitText(
                    "main",
                    "Deleted unread: 4 records",
                    "no offset in 1 partition",
                    "The transaction of <b>adjuster has been open",
                    "klamm transactions abort --topic claims --partition 1 --start-offset 0");
            browser.assertText("main").doesNotContain("Caught up");
            browser.look("group-in-trouble");
            producer.commitTransaction();
        }
        browser.click("Reset offsets");
        browser.choose("to", "end");
        browser.click("Preview");
        browser.awaitText(".plan", "1 partition in which the group has no offset yet");
        browser.fill("confirm", "assessors");
        browser.click("Reset");
        browser.eventually(
                () -> browser.assertText("main").doesNotContain("Deleted unread", "no offset in", "adjuster"));
    }

    @Test
    void aShareGroupsPageShowsItsQueueAndItsSettings() {
        var partition = new TopicPartition("chores", 0);
        fixture.clients.createTopic("chores", 1, 3);
        fixture.clients.write("chores", 0, List.of("a", "b", "c", "d", "e"));
        done(fixture.workload
                .admin()
                .alterShareGroupOffsets("helpers", Map.of(partition, 1L))
                .all());

        fixture.visit("/groups/helpers");
        browser.awaitText("main", "share protocol", "Dead-lettered", "chores");
        browser.eventually(() -> browser.assertText(".stats").containsPattern("Waiting\\s+4\\s"));
        browser.look("share-group");

        browser.click("Reset offsets");
        browser.choose("to", "start");
        browser.click("Preview");
        browser.awaitText(".plan", "1 record will be read again");
        browser.fill("confirm", "helpers");
        browser.click("Reset");
        browser.eventually(() -> browser.assertText(".stats").containsPattern("Waiting\\s+5\\s"));

        fixture.visit("/groups/helpers/settings");
        browser.awaitText("main", "share.delivery.count.limit", "errors.deadletterqueue.topic.name");
        browser.assertText("main").doesNotContain("streams.");
    }
}
