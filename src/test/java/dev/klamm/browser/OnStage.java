package dev.klamm.browser;

import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;

/** Tests that {@link DashboardIT} runs on its one stage. */
abstract class OnStage {
    final Stage stage = DashboardIT.stage();
    final Browser browser = stage.browser;

    @AfterEach
    void nothingWentWrongInTheBrowser() {
        browser.assertQuietConsole();
    }

    static List<String> numbered(int from, int to) {
        return IntStream.range(from, to).mapToObj(number -> "entry " + number).toList();
    }
}
