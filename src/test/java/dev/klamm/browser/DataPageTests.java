package dev.klamm.browser;

import static dev.klamm.browser.SampleWorkload.MARKUP;
import static dev.klamm.browser.SampleWorkload.done;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.klamm.testing.Clients;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Test;
import org.openqa.selenium.Keys;

/** Topics, records and groups. */
abstract class DataPageTests extends SharedFixtureTests {
    @Test
    void aTopicIsCreatedWrittenToAndDeletedByItsName() {
        browser.expectFailedRequest("400");
        fixture.visit("/topics").click("Create topic");
        browser.fill("name", "returns");
        browser.fill("replicas", "4");
        browser.click("Create");
        browser.awaitText("dialog .notice", "4");
        browser.look("create-topic");
        browser.fill("replicas", "2");
        browser.fill("settings", "retention.ms=3600000");
        browser.click("Create");
        browser.click("Produce a record");
        browser.fill("key", "00 ff 41");
        browser.choose("keyFormat", "hex");
        browser.fill("value", "{\"id\":12345678901234567890}");
        browser.look("produce");
        browser.click("Produce");
        browser.awaitText(".toast", "partition 0 at offset 0");
        assertThat(fixture.clients.read("returns", 0)).containsExactly("{\"id\":12345678901234567890}");

        browser.click("Records");
        browser.clickOn(".opener");
        browser.click("Link to this record");
        browser.awaitText("pre", "000000  00 ff 41", "..A", "\"id\": 12345678901234567890");
        browser.look("record");
        browser.open("/topics/returns/settings?changed=true");
        browser.awaitText("main table", "retention.ms", "3600000 (1 h)");

        browser.click("More");
        browser.click("Delete topic");
        browser.fill("confirm", "return");
        assertThat(browser.texts("dialog button:disabled")).containsExactly("Delete");
        browser.look("delete-topic");
        browser.press("s", Keys.ENTER);
        browser.eventually(
                () -> assertThat(browser.column("Topic")).contains("orders").doesNotContain("returns"));
        browser.open("/topics/returns");
        browser.awaitText(".failed", "returns");
        browser.look("missing-topic");
    }

    @Test
    void recordsArePagedSearchedAndFollowed() {
        fixture.clients.createTopic("audit", 1, 3);
        fixture.clients.write("audit", 0, numbered(0, 120));
        fixture.visit("/topics/audit/records");
        browser.eventually(() -> assertThat(browser.column("Value")).hasSize(50).startsWith("entry 119"));
        browser.choose("from", "offset");
        browser.fill("offset", "60" + Keys.ENTER);
        browser.eventually(() -> assertThat(browser.column("Value")).isEqualTo(numbered(60, 110)));
        browser.click("Load more");
        browser.eventually(() -> assertThat(browser.column("Value")).isEqualTo(numbered(60, 120)));

        browser.fill("search", "RY 7" + Keys.ENTER);
        browser.awaitText(".pager", "10 records found in 60", "That is all.");
        browser.reload();
        browser.eventually(() -> assertThat(browser.column("Value")).isEqualTo(numbered(70, 80)));
        assertThat(browser.texts("mark")).hasSize(10).containsOnly("ry 7");
        browser.look("search");

        browser.open("/topics/audit/records?from=live");
        browser.awaitText(".following", "Live");
        browser.awaitText("td.value", "entry 119");
        browser.clickOn(".opener");
        browser.awaitText(".following", "Paused");
        fixture.clients.write("audit", 0, numbered(120, 122));
        browser.clickOn(".opener");
        browser.eventually(() -> assertThat(browser.column("Value")).startsWith("entry 121", "entry 120", "entry 119"));
    }

    @Test
    void anAbortedRecordIsMarked() {
        fixture.clients.createTopic("refunds", 1, 3);
        fixture.clients.write("refunds", 0, List.of("kept"));
        try (var producer = fixture.clients.producer(Map.of("transactional.id", "refunder"))) {
            producer.initTransactions();
            producer.beginTransaction();
            assertThat(producer.send(new ProducerRecord<>("refunds", "undone"))).succeedsWithin(Clients.TIMEOUT);
            producer.abortTransaction();
            // The next transaction cannot write before the marker of this one is committed.
            producer.beginTransaction();
            assertThat(producer.send(new ProducerRecord<>("refunds", "done"))).succeedsWithin(Clients.TIMEOUT);
            fixture.visit("/topics/refunds/records");
            browser.eventually(
                    () -> assertThat(browser.texts("td.value .badge")).containsExactly("Pending", "Aborted"));
            browser.look("outcomes");
            producer.commitTransaction();
        }
    }

    @Test
    void markupStaysText() {
        fixture.clients.createTopic("comments", 1, 3);
        try (var producer = fixture.clients.producer()) {
            var record = new ProducerRecord<>("comments", MARKUP, "مرحبا " + MARKUP);
            record.headers().add(MARKUP, MARKUP.getBytes(UTF_8));
            assertThat(producer.send(record)).succeedsWithin(Clients.TIMEOUT);
        }
        fixture.visit("/topics/comments/records").clickOn(".opener");
        browser.awaitText(".record pre", "مرحبا " + MARKUP);
        assertThat(browser.texts("td.key, .headers dt, .headers dd")).containsExactly(MARKUP, MARKUP, MARKUP);
        assertNothingInjected();

        browser.open("/groups");
        browser.click(MARKUP);
        browser.awaitText("h1", MARKUP);
        browser.click("Members");
        browser.awaitText("td .name", MARKUP);
        browser.click("Delete group");
        browser.awaitText("dialog code", MARKUP);
        assertNothingInjected();
        browser.press(Keys.ESCAPE);

        browser.clickOn(".stats a");
        browser.click("Clients");
        browser.eventually(() -> assertThat(browser.column("Client id")).contains(MARKUP));
        assertNothingInjected();
    }

    @Test
    void aGroupIsResetAsPreviewedAndDeleted() {
        var partition = new TopicPartition("invoices", 0);
        fixture.clients.createTopic("invoices", 1, 3);
        fixture.clients.write("invoices", 0, numbered(0, 30));
        fixture.workload.commit("ledger", partition, 25);
        fixture.visit("/groups/ledger");
        browser.eventually(() -> assertThat(browser.column("Lag")).containsExactly("5"));
        browser.click("Reset offsets");
        browser.click("Preview");
        browser.awaitText(".plan", "25 records will be read again");
        browser.choose("to", "shift");
        assertThat(browser.texts(".plan")).as("the preview of other choices").isEmpty();
        browser.fill("shift", "-10" + Keys.ENTER);
        browser.awaitText(".plan", "10 records will be read again");
        browser.fill("confirm", "ledger");
        browser.look("reset");
        browser.click("Reset");
        browser.eventually(() -> assertThat(browser.column("Lag")).containsExactly("15"));
        assertThat(done(fixture.workload
                                .admin()
                                .listConsumerGroupOffsets("ledger")
                                .partitionsToOffsetAndMetadata())
                        .get(partition)
                        .offset())
                .isEqualTo(15);

        browser.click("Delete group");
        browser.fill("confirm", "ledger" + Keys.ENTER);
        browser.eventually(
                () -> assertThat(browser.column("Group")).contains("billing").doesNotContain("ledger"));

        browser.open("/groups/billing");
        browser.awaitText(".title", "billing", "Stable");
        browser.click("Reset offsets");
        browser.click("Preview");
        browser.awaitText(".plan .notice", "member");
        assertThat(browser.texts("dialog button:disabled")).containsExactly("Reset");
    }

    private void assertNothingInjected() {
        assertThat(browser.texts("#injected, img[src=x]")).isEmpty();
    }
}
