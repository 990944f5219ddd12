package dev.klamm.browser;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

/** Brokers killed while a page is open. The cluster cannot be used by further tests. */
abstract class BrokerFailureTests extends SharedFixtureTests {
    @Test
    void aKilledBrokerShowsAsStaleAndNeverAsZero() {
        fixture.visit("/brokers");
        browser.eventually(() -> assertThat(browser.column("Stored")).hasSize(3).allMatch(size -> size.endsWith("iB")));
        fixture.broker(3).kill();
        browser.awaitText("tr.stale", "Broker 3", "Last heard");
        assertThat(browser.column("Stored").get(2)).endsWith("iB");
        browser.look("killed-brokers");
        browser.click("Overview");
        browser.awaitText(".health", "under-replicated", "broker 3");
        browser.awaitText("main", "2 of 3");
        browser.awaitText("main", "Takes no further failure");
        browser.eventually(() ->
                assertThat(browser.column("State")).containsExactlyInAnyOrder("Leader", "Follower", "Unreachable"));
        browser.look("killed-overview");
        browser.click("Show the partitions");
        browser.eventually(
                () -> assertThat(browser.column("State")).isNotEmpty().noneMatch(state -> state.contains("Healthy")));
        browser.open("/topics/orders");
        browser.eventually(() -> assertThat(browser.texts(".replicas :is(.offline, .unheard) .id"))
                .hasSize(6)
                .containsOnly("3"));
        browser.resize(1280, 800);
        browser.look("killed-topic");
        fixture.launch(3);
        browser.eventually(() -> assertThat(browser.column("State")).hasSize(6).containsOnly("Healthy"));

        browser.click("More");
        browser.click("Elect preferred leaders");
        browser.click("Elect");
        browser.eventually(
                () -> assertThat(browser.texts(".replicas .leader .id")).contains("3"));

        browser.expectFailedRequest("net::ERR_");
        fixture.broker(1).kill();
        browser.awaitText("main > .notice", "does not answer", "Shown as it was at");
        assertThat(browser.column("High watermark")).hasSize(6).doesNotContain("0", "–");
        browser.look("cut-off");
    }
}
