package dev.klamm.browser;

import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;

/** Tests that {@link DashboardIT} runs on its shared {@link DashboardFixture}. */
abstract class SharedFixtureTests {
    final DashboardFixture fixture = DashboardIT.fixture();
    final Browser browser = fixture.browser;

    @AfterEach
    void nothingWentWrongInTheBrowser() {
        browser.assertQuietConsole();
    }

    static List<String> numbered(int from, int to) {
        return IntStream.range(from, to).mapToObj(number -> "entry " + number).toList();
    }
}
