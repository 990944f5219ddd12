package dev.klamm.browser;

import static dev.klamm.browser.SampleWorkload.done;
import static dev.klamm.browser.SharedFixtureTests.numbered;
import static org.assertj.core.api.Assertions.assertThat;

import dev.klamm.cli.tool.CommandRunner;
import dev.klamm.testing.BrokerProcess;
import dev.klamm.testing.Clients;
import dev.klamm.testing.ClusterPlan;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What an operator is told when the controller dies with the only complete copy of a partition. */
@Tag("external")
class OutageIT {
    private final Map<Integer, BrokerProcess> brokers = new TreeMap<>();

    @AfterEach
    void stop() {
        brokers.values().forEach(BrokerProcess::close);
    }

    @Test
    void forcingALeaderDoesNotLookFreeAndTheTimelineSaysWhatHappened(@TempDir Path root) {
        var plan = new ClusterPlan(root, 3, Map.of());
        plan.ids().forEach(id -> brokers.put(id, BrokerProcess.launch(plan.settings(id))));
        try (var browser = new Browser()) {
            brokers.values().forEach(BrokerProcess::awaitBanner);
            int leader = controllerOfAllThree(plan, browser);
            int follower = leader % 3 + 1;
            BrokerProcess bystander = brokers.get(follower % 3 + 1);
            var clients = new Clients(bystander.bootstrapServers());
            clients.createTopic(new NewTopic("ledger", Map.of(0, List.of(leader, follower))));
            clients.write("ledger", 0, numbered(0, 100));
            browser.visit(bystander.dashboard(), "/topics/ledger");
            browser.eventually(() -> assertThat(browser.texts(".replicas .end")).containsExactly("100", "100"));
            browser.open("/timeline");
            browser.eventually(() -> assertThat(browser.column("Event"))
                    .filteredOn(event -> event.contains("joined the cluster"))
                    .hasSize(3));
            browser.assertQuietConsole(); // Which leaves the page, so that nothing asks for newer figures.

            brokers.get(follower).freeze();
            new Clients(brokers.get(leader).bootstrapServers()).write("ledger", 0, numbered(100, 600));
            brokers.get(leader).kill();
            brokers.get(follower).thaw();

            browser.visit(bystander.dashboard(), "/topics/ledger");
            browser.awaitText("main table", "Force a leader", "as of", "or more");
            assertThat(browser.texts(".replicas .bar")).isEmpty();
            browser.look("outage-partition");
            var commands = new CommandRunner(bystander.bootstrapServers());
            browser.eventually(() -> assertThat(commands.run("cluster elect-leaders --unclean --dry-run")
                            .err())
                    .containsPattern("ledger-0: broker " + follower + " \\(its log ends at \\d+\\) will lead")
                    .contains("further records: broker " + leader + "."));

            browser.click("Force a leader");
            browser.awaitText(
                    "dialog",
                    "Broker " + follower + " will lead.",
                    "Broker " + leader + " is missing, and was in sync. Its log ended at 100 when it last reported");
            browser.look("force-a-leader");
            browser.fill("confirm", "ledger");
            browser.click("Elect");
            // The election waits for the dead broker's session to end, and says so if that takes too long.
            browser.eventually(() -> {
                browser.script("document.querySelector('dialog[open] .destructive')?.click()");
                browser.assertText(".toasts").contains("Elected 1 leader.");
            });

            browser.open("/timeline");
            browser.awaitText("main table", "Broker " + leader + " left the cluster.", "may lack committed records");
            browser.look("outage-timeline");
            List<String> events = browser.column("Event");
            assertThat(events).contains("Broker " + leader + " stopped answering.");
            assertThat(events)
                    .filteredOn(event -> event.contains("controller, in"))
                    .hasSizeGreaterThan(1);
            int rejoined = Collections.frequency(events, "Broker " + follower + " left the cluster.");
            assertThat(events)
                    .filteredOn(event -> event.contains("joined the cluster"))
                    .hasSize(3 + rejoined);
            browser.assertQuietConsole();
        }
    }

    private static int controllerOfAllThree(ClusterPlan plan, Browser browser) {
        try (Admin admin = new Clients(plan.bootstrapServers()).admin()) {
            browser.eventually(
                    () -> assertThat(done(admin.describeCluster().nodes())).hasSize(3));
            return done(admin.describeCluster().controller()).id();
        }
    }
}
