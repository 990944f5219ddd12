package dev.klamm.browser;

import static org.assertj.core.api.Assertions.assertThat;

import dev.klamm.cli.tool.CommandRunner;
import dev.klamm.testing.LocalCluster;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.openqa.selenium.Keys;

@Tag("external")
class SettingsIT {
    private static final String MIN_ISR = "min.insync.replicas";

    @Test
    void theValueInForceIsShownAndIsLoweredOnlyAfterAWarning() {
        try (var cluster = LocalCluster.start(3);
                var browser = new Browser()) {
            var commands = new CommandRunner(cluster.bootstrapServers());
            commands.ok("configs set --broker 2 message.max.bytes=5000");
            browser.visit(cluster.broker(1).dashboard(), "/settings?changed=true");
            browser.awaitText("main table", "on brokers 1 and 3, by default", "on broker 2, set at run time");
            browser.look("settings-that-differ");

            browser.open("/settings?search=" + MIN_ISR);
            browser.eventually(() -> assertThat(browser.column("Value")).containsExactly("2"));
            browser.clickInRow(MIN_ISR);
            browser.click("Save");
            browser.awaitText(".toasts", "Nothing was changed.");

            browser.expectFailedRequest("400");
            browser.clickInRow(MIN_ISR);
            browser.fill("value", "1" + Keys.ENTER);
            browser.awaitText("dialog", "goes from 2 to 1", "to confirm");
            browser.look("lower-safety");
            assertThat(commands.ok("configs describe --cluster")).doesNotContain(MIN_ISR);
            browser.fill("confirm", MIN_ISR + Keys.ENTER);
            browser.awaitText("main table", "run time, all brokers", "Default: 2");
            browser.assertQuietConsole();
        }
    }
}
