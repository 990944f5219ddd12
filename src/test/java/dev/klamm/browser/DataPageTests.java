package dev.klamm.browser;

import static dev.klamm.browser.SampleWorkload.MARKUP;
import static dev.klamm.browser.SampleWorkload.done;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.klamm.testing.Clients;
import dev.klamm.testing.SampleSchemas;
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
    void aRecordIsEncodedAndDecodedByItsSchemaWithEveryDigit() {
        fixture.clients.createTopic("waybills", 1, 3);
        int id = SampleSchemas.register(fixture.broker(1).dashboard(), "waybills-value", SampleSchemas.ORDER);
        browser.expectFailedRequest("400");
        fixture.visit("/topics/waybills/records").click("Produce a record");
        browser.choose("valueFormat", "subject:");
        browser.fill("valueSubject", "waybills-value");
        browser.fill("valueVersion", "1");
        browser.fill("key", "00 00 01 8f 00 00 00 07");
        browser.choose("keyFormat", "hex");
        browser.fill("value", "{\"id\": true, \"note\": \"<b>rush</b>\"}");
        browser.click("Produce");
        browser.awaitText("dialog .notice", "The field id");
        browser.look("produce-by-subject");
        browser.fill("value", "{\"id\": 9007199254740993, \"note\": \"<b>rush</b>\"}");
        browser.click("Produce");
        browser.awaitText(".toast", "at offset 0");

        browser.eventually(() -> {
            browser.fill("search", "740993" + Keys.ENTER);
            assertThat(browser.texts("mark")).containsExactly("740993");
        });
        browser.clickOn(".opener");
        browser.awaitText("pre", "\"id\": 9007199254740993", "<b>rush</b>");
        browser.clickOn(".payload summary");
        browser.awaitText("details pre", "000000  00 00 00 00");
        assertThat(browser.texts(".payload a[href='#/schemas/ids/" + id + "']")).containsExactly("schema " + id);
        browser.look("decoded-record");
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
            awaitOutcomes("Pending", "Aborted");
            browser.look("outcomes");
            browser.open("/topics/refunds/records?from=live");
            browser.awaitText(".following", "Live");
            assertThat(producer.send(new ProducerRecord<>("refunds", "done too")))
                    .succeedsWithin(Clients.TIMEOUT);
            awaitOutcomes("Pending", "Pending", "Aborted");
            producer.commitTransaction();
            awaitOutcomes("Aborted");

            producer.beginTransaction();
            assertThat(producer.send(new ProducerRecord<>("refunds", "undone too")))
                    .succeedsWithin(Clients.TIMEOUT);
            awaitOutcomes("Pending", "Aborted");
            producer.abortTransaction();
            awaitOutcomes("Aborted", "Aborted");
        }
    }

    @Test
    void followingGoesOnInASmallWindowAndCountsWhatItSkips() {
        fixture.clients.createTopic("rush", 1, 3);
        fixture.clients.write("rush", 0, numbered(0, 50));
        browser.resize(420, 600);
        fixture.visit("/topics/rush/records?from=live").awaitText("td.value", "entry 49");
        browser.script("document.querySelector('.records tbody').scrollIntoView()");
        assertThat(browser.<Number>script("return scrollY").intValue()).isGreaterThan(300);
        for (int next : List.of(50, 55)) {
            fixture.clients.write("rush", 0, numbered(next, next + 5));
            browser.eventually(() -> assertThat(browser.column("Value")).startsWith("entry " + (next + 4)));
        }

        browser.script("scrollBy(0, 300)");
        browser.awaitText(".following", "Paused");
        fixture.clients.write("rush", 0, numbered(60, 2000));
        browser.script("document.querySelector('.following').scrollIntoView()");

        browser.awaitText(".following", "Skipped 1,790 records");
        assertThat(browser.column("Value"))
                .hasSize(210)
                .startsWith("entry 1999")
                .endsWith("entry 0");
        assertThat(browser.texts("tr:has(+ tr .gap) td.value, .gap"))
                .containsExactly("entry 1950", "1,790 records skipped here.");
        browser.look("following");
    }

    @Test
    void headersAreWrittenOnlyIfWellFormedAndMarkedWhereCut() {
        fixture.clients.createTopic("parcels", 1, 3);
        fixture.visit("/topics/parcels/records").click("Produce a record");
        for (String malformed : List.of("a=1\ntrace", "a=1\n\n=2", "Accept: text/plain;q=1")) {
            browser.fill("headers", malformed);
            browser.click("Produce");
            browser.awaitText("dialog .notice", "Line " + malformed.lines().count() + " of the headers");
        }
        browser.script(
                "document.querySelector('[name=headers]').value = arguments[0]",
                "long=" + "x".repeat(2048) + "\nhop=".repeat(119));
        browser.click("Produce");
        browser.awaitText(".toast", "at offset 0");

        browser.clickOn(".opener");
        browser.awaitText(".headers .badge", "The start of 2 KiB", "Only the first 100 of 120");
        browser.look("cut-headers");
        browser.click("Show the whole record");
        browser.eventually(() -> assertThat(browser.texts(".headers dt")).hasSize(120));
        assertThat(browser.texts(".headers .badge")).isEmpty();
    }

    @Test
    void aPastedNameIsFoundAndADeletionSaysWhatItDid() {
        fixture.clients.createTopic("letters", 1, 3);
        fixture.clients.write("letters", 0, numbered(0, 3));
        fixture.visit("/topics").awaitText("main table", "letters");
        browser.press("/", " letters ");
        browser.eventually(() -> assertThat(browser.column("Topic")).containsExactly("letters"));
        browser.open("/topics/letters/records");
        browser.fill("search", "entry 1 " + Keys.ENTER);
        browser.eventually(() -> assertThat(browser.column("Value")).containsExactly("entry 1"));

        for (String outcome : List.of("Deleted 3 records.", "Nothing was deleted")) {
            browser.click("More");
            browser.click("Delete records");
            browser.fill("confirm", "letters" + Keys.ENTER);
            browser.awaitText(".toast", outcome);
        }
    }

    @Test
    void snippetsUseTheTopicThatIsPicked() {
        fixture.visit("/connect").awaitText("pre mark", "YOUR_TOPIC");
        browser.fill("topic", "ord");
        browser.eventually(() -> assertThat(browser.<List<String>>script(
                        "return [...document.querySelectorAll('datalist option')].map(each => each.value)"))
                .contains("orders"));
        browser.press("ers ");
        browser.click("Python");

        browser.awaitText("pre", "produce(\"orders\"");
        assertThat(browser.texts("mark")).isEmpty();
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
        browser.awaitText(".tabs a", "Clients"); // Until then, the only such link is the menu's.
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

    private void awaitOutcomes(String... newestFirst) {
        browser.eventually(() -> assertThat(browser.texts("td.value .badge")).containsExactly(newestFirst));
    }

    private void assertNothingInjected() {
        assertThat(browser.texts("#injected, img[src=x]")).isEmpty();
    }
}
