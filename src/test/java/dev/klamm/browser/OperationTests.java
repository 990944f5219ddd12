package dev.klamm.browser;

import static dev.klamm.browser.SampleWorkload.MARKUP;
import static dev.klamm.browser.SampleWorkload.done;
import static org.assertj.core.api.Assertions.assertThat;

import dev.klamm.testing.Clients;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartitionInfo;
import org.apache.kafka.common.config.ConfigResource;
import org.junit.jupiter.api.Test;
import org.openqa.selenium.Keys;

/** Changing a running cluster. Kafka's own client confirms what the pages did. */
abstract class OperationTests extends SharedFixtureTests {
    @Test
    void settingsAndLogLevelsAreChanged() {
        fixture.visit("/topics/payments/settings?search=retention.ms");
        browser.clickInRow("retention.ms");
        browser.fill("value", "86400000");
        browser.fill("confirm", "retention.ms");
        browser.look("change-setting");
        browser.click("Save");
        browser.awaitText("main table", "86400000 (1 d)");
        awaitSetting(ConfigResource.Type.TOPIC, "payments", "retention.ms", "86400000");
        browser.clickInRow("retention.ms");
        browser.clickOn("[name=reset]");
        browser.fill("confirm", "retention.ms" + Keys.ENTER);
        awaitSetting(ConfigResource.Type.TOPIC, "payments", "retention.ms", "604800000");

        browser.open("/settings?search=message.max.bytes");
        browser.clickInRow("message.max.bytes");
        browser.fill("value", "2000000" + Keys.ENTER);
        browser.awaitText("main table", "run time, all brokers");
        browser.look("cluster-settings");
        awaitSetting(ConfigResource.Type.BROKER, "3", "message.max.bytes", "2000000");

        browser.open("/brokers/2/loggers?search=root");
        browser.clickInRow("root");
        browser.choose("level", "WARN");
        browser.click("Save");
        browser.awaitText("main table", "WARN");
        browser.look("loggers");
        awaitSetting(ConfigResource.Type.BROKER_LOGGER, "2", "root", "WARN");
    }

    @Test
    void partitionsAreAddedAndRecordsDeleted() {
        fixture.clients.createTopic("shipments", 1, 3);
        fixture.clients.write("shipments", 0, numbered(0, 10));
        fixture.visit("/topics/shipments").click("More");
        browser.look("menu");
        browser.click("Delete records");
        browser.fill("partition", "0");
        browser.fill("before", "7");
        browser.fill("confirm", "shipments" + Keys.ENTER);
        browser.awaitText(".toast", "Deleted 7 records.");
        assertThat(fixture.clients.read("shipments", 0)).isEqualTo(numbered(7, 10));

        browser.click("More");
        browser.click("Add partitions");
        browser.fill("count", "2");
        browser.fill("confirm", "shipments" + Keys.ENTER);
        browser.eventually(() -> assertThat(browser.column("Start")).containsExactly("7", "0"));
    }

    @Test
    void aThrottledPlanIsCancelledAndThenRunToItsEnd() {
        fixture.clients.createTopic("photos", 1, 1);
        fixture.clients.write("photos", 0, Collections.nCopies(40, "x".repeat(200_000)));
        fixture.visit("/");
        startCopyingPhotosSlowly();
        browser.look("moves");
        browser.click("Take all back");
        browser.click("Take back");
        browser.awaitText("main", "cancelled", "No replica is being moved.");
        browser.eventually(() -> assertThat(photos().replicas()).hasSize(1));

        startCopyingPhotosSlowly();
        browser.click("Change the throttle");
        browser.fill("throttle", "0" + Keys.ENTER);
        browser.awaitText("main", "is done", "100%");
        browser.eventually(() -> assertThat(photos().isr()).hasSize(2));

        browser.click("Rebalance");
        browser.click("Preview");
        browser.eventually(() -> browser.assertText(".plan").containsAnyOf("will be copied", "nothing to do"));
        browser.look("rebalance");
        browser.press(Keys.ESCAPE);

        browser.expectFailedRequest("plans/preview");
        browser.open("/brokers/3");
        browser.click("Drain");
        browser.click("Preview");
        browser.awaitText("dialog .notice", "3 replicas");
        browser.look("drain");
    }

    @Test
    void aLongPlanLeavesTheDialogsButtonsInView() {
        fixture.clients.createTopic("catalog", 30, 1);
        fixture.visit("/topics/catalog").click("More");
        browser.resize(1280, 800);
        browser.click("Set replicas");
        browser.fill("replicas", "3" + Keys.ENTER);
        browser.awaitText(".plan", "60 replicas");
        browser.look("long-plan");

        assertThat(browser.<Boolean>script("""
                        return [...document.querySelectorAll('dialog footer button')].every(button => {
                          const {left, width, bottom} = button.getBoundingClientRect();
                          return document.elementFromPoint(left + width / 2, bottom - 2) === button;
                        })"""))
                .as("whether the buttons are in view")
                .isTrue();
        browser.press(Keys.ESCAPE);
        done(fixture.workload.admin().deleteTopics(List.of("catalog")).all());
    }

    @Test
    void aBrokerIsCordonedAndUncordoned() {
        fixture.visit("/brokers/2").click("Cordon");
        browser.awaitText("dialog", "Cordon broker 2?");
        browser.click("Cordon");
        browser.awaitText("main .badge.warning", "Cordoned");
        awaitSetting(ConfigResource.Type.BROKER, "2", "cordoned.log.dirs", "*");
        browser.look("cordoned-broker");

        browser.open("/moves");
        browser.awaitText("main", "Any directory");
        browser.look("cordons");
        browser.click("Uncordon");
        browser.awaitText("dialog", "Uncordon broker 2?");
        browser.click("Uncordon");
        awaitSetting(ConfigResource.Type.BROKER, "2", "cordoned.log.dirs", "");
    }

    @Test
    void anOpenTransactionIsTracedFromThePartitionThatItHoldsBack() {
        fixture.clients.createTopic("transfers", 1, 3);
        fixture.clients.write("transfers", 0, numbered(0, 4));
        try (var producer =
                fixture.clients.producer(Map.of("transactional.id", MARKUP, "transaction.timeout.ms", "600000"))) {
            producer.initTransactions();
            producer.beginTransaction();
            assertThat(producer.send(new ProducerRecord<>("transfers", "pending")))
                    .succeedsWithin(Clients.TIMEOUT);
            fixture.visit("/topics/transfers").click("stable at 4");
            browser.awaitText("main table", MARKUP, "Holds back the stable offset");
            browser.look("producers");
            browser.click(MARKUP);
            browser.awaitText("main table", "transfers-0", "of 10 min");
            browser.look("transactions");
            producer.commitTransaction();
        }
        browser.click("Clear the search");
        browser.awaitText("main", "No transaction is open.");
    }

    @Test
    void aReplicaMovesToAnotherDirectory() {
        fixture.clients.createTopic("receipts", 1, 3);
        fixture.clients.write("receipts", 0, numbered(0, 5));
        fixture.visit("/brokers/2/storage?search=receipts").awaitText("main", "receipts");
        List<String> before = browser.column("Directory");
        browser.look("storage");
        browser.click("Move");
        browser.awaitText("dialog", "free");
        browser.click("Move");
        browser.eventually(
                () -> assertThat(browser.column("Directory")).hasSize(1).isNotEqualTo(before));
        assertThat(fixture.clients.read("receipts", 0)).isEqualTo(numbered(0, 5));
    }

    private void startCopyingPhotosSlowly() {
        browser.open("/topics/photos");
        browser.click("More");
        browser.click("Set replicas");
        browser.fill("replicas", "2");
        browser.fill("throttle", "0.001" + Keys.ENTER);
        browser.awaitText(".plan", "1 replica (7.63 MiB) will be copied in about 2 h");
        browser.look("plan");
        browser.click("Start");
        browser.awaitText("main", "Moving replicas", "0 of 1 move", "Take back");
    }

    private TopicPartitionInfo photos() {
        return done(fixture.workload.admin().describeTopics(List.of("photos")).allTopicNames())
                .get("photos")
                .partitions()
                .get(0);
    }

    private void awaitSetting(ConfigResource.Type type, String owner, String name, String value) {
        var resource = new ConfigResource(type, owner);
        browser.eventually(() -> assertThat(done(fixture.workload
                                .admin()
                                .describeConfigs(List.of(resource))
                                .all())
                        .get(resource)
                        .get(name)
                        .value())
                .isEqualTo(value));
    }
}
