package dev.klamm.browser;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

/** Navigation: every view, its URL, and the user's place in it. */
abstract class NavigationTests extends SharedFixtureTests {
    @Test
    void theAddressHoldsSearchSortAndPage() {
        fixture.visit("/partitions").awaitText(".range", "1–50");
        browser.press("/", "sensor");
        browser.awaitText(".range", "1–50 of 60");
        browser.click("Topic");
        browser.click("Next");
        browser.awaitText(".range", "51–60 of 60");
        assertThat(browser.address()).isEqualTo("/partitions?search=sensor&sort=partition&order=desc&page=2");
        browser.reload();
        browser.eventually(
                () -> assertThat(browser.column("Partition")).hasSize(10).endsWith("1", "0"));
        browser.back();
        browser.eventually(
                () -> assertThat(browser.column("Partition")).hasSize(50).startsWith("59"));
        browser.press("/", "no such name");
        browser.click("Clear the search");
        browser.eventually(() -> assertThat(browser.column("Topic")).hasSize(50));
    }

    @Test
    void updatesKeepTheReadersPlace() {
        browser.resize(1440, 500);
        fixture.visit("/topics/orders?sort=records&order=desc").awaitText(".range", "of 6");
        String place = "return [scrollY, document.activeElement.href, getSelection().toString()].join(' ')";
        browser.script("""
                document.querySelector('tbody tr:last-child a').focus();
                getSelection().selectAllChildren(document.querySelector('h1'));
                scrollTo(0, 200)""");
        String before = browser.script(place);
        List<String> records = browser.column("Records");
        browser.eventually(() -> assertThat(browser.column("Records")).isNotEqualTo(records));
        assertThat(browser.<String>script(place))
                .isEqualTo(before)
                .startsWith("200 http")
                .endsWith(" orders");
    }

    @Test
    void everyViewShowsTheCluster() {
        fixture.visit("/");
        view("/brokers", "brokers", "zone-c", "Controller");
        view("/brokers/2", "broker", "zone-b", "disk-b", "Throughput");
        view("/brokers/2/clients", "clients", "storefront", "ANONYMOUS", "B/s");
        view("/brokers/2/connections", "connections", "storefront", "apache-kafka-java");
        view("/brokers/2/replication", "replication", "Behind its leaders", "Broker 1", "Broker 3", "Records behind");
        view("/brokers/2/settings?changed=true", "settings", "broker.rack", "flag");
        view("/topics", "topics", "orders", "recommendations");
        view("/topics/orders", "topic", "leader", "in sync");
        view("/topics/orders/groups", "topic-groups", "billing", "nightly-export");
        browser.open("/topics/orders/records");
        browser.clickOn("tr:nth-child(2) .opener");
        view("/topics/orders/records", "records", "\"city\": ", "trace-id");
        view("/groups", "groups", "billing", "Stable", "nightly-export", "Empty");
        view("/groups/recommendations", "group", "clickstream", "ranker");
        view("/groups/billing/members", "members", "billing-1", "billing-2", "orders 0–2");
        view("/partitions", "partitions", "clickstream", "high watermark");
        view("/timeline", "timeline", "controller");
        view("/zookeeper/brokers/topics/orders", "zookeeper", "\"topic_id\"", "partitions");
        view("/connect?topic=orders", "connect", fixture.broker(3).bootstrapServers(), "orders");
        view("/nowhere", "not-found", "no such page");
        view("/", "overview", "3 of 3", "epoch", "Timeline");
        browser.eventually(() -> assertThat(browser.texts("time-chart canvas")).hasSize(4));
        browser.resize(420, 900);
        view("/topics/orders", "narrow", "in sync");
    }

    private void view(String address, String name, String... texts) {
        browser.open(address);
        browser.awaitText("main", texts);
        browser.look(name);
    }
}
