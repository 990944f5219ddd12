package dev.klamm.browser;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.klamm.testing.Clients;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.logging.Level;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.assertj.core.api.AbstractStringAssert;
import org.awaitility.core.ThrowingRunnable;
import org.openqa.selenium.By;
import org.openqa.selenium.Keys;
import org.openqa.selenium.OutputType;
import org.openqa.selenium.WebDriverException;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.chrome.ChromeDriver;
import org.openqa.selenium.chrome.ChromeDriverService;
import org.openqa.selenium.chrome.ChromeOptions;
import org.openqa.selenium.interactions.Actions;
import org.openqa.selenium.logging.LogEntry;
import org.openqa.selenium.logging.LogType;

/**
 * A headless Chromium, used as a person would: by labels and visible text. Every step waits until it is possible.
 * {@code -Dklamm.screenshots=DIR} saves a screenshot, light and dark, of each view that a test calls {@link #look} on.
 */
final class Browser implements AutoCloseable {
    private static final int WIDTH = 1440;
    private static final int HEIGHT = 900;
    private static final String SCOPE = "(document.querySelector('dialog[open]') ?? document)";
    /** A busy broker's metadata may lack a new resource for a moment. The page retries, and the test waits for that. */
    private static final Pattern NOT_KNOWN_YET = Pattern.compile("/api/v1/\\S+ - Failed to load resource.* (404|503) ");

    private final ChromeDriver driver;
    private final List<String> expectedFailures = new ArrayList<>();
    private URI dashboard;

    Browser() {
        var options = new ChromeOptions()
                .setBinary(onPath("chromium"))
                .addArguments("--headless", "--disable-gpu", "--disable-quic", "--disable-dev-shm-usage")
                .addArguments("--no-first-run", "--disable-background-networking", "--disable-component-update")
                .addArguments("--disable-sync", "--no-proxy-server", "--force-prefers-reduced-motion")
                .addArguments("--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost");
        if (System.getProperty("user.name").equals("root")) options.addArguments("--no-sandbox");
        options.setCapability("goog:loggingPrefs", Map.of(LogType.BROWSER, "ALL"));
        // With both programs given, Selenium downloads nothing and sends no statistics.
        var service = new ChromeDriverService.Builder()
                .usingDriverExecutable(onPath("chromedriver"))
                .withTimeout(Clients.TIMEOUT)
                .build();
        driver = new ChromeDriver(service, options);
        resize(WIDTH, HEIGHT);
    }

    /** Loads the pages afresh. */
    void visit(URI broker, String view) {
        dashboard = broker;
        driver.get("about:blank");
        open(view);
    }

    /** Goes to a view, such as {@code /topics?page=2}, as by the address bar. */
    void open(String view) {
        driver.get(dashboard.resolve("/#" + view).toString());
    }

    String address() {
        return script("return location.hash.slice(1)");
    }

    void back() {
        driver.navigate().back();
    }

    void reload() {
        driver.navigate().refresh();
    }

    /** Clicks the link or button with this text: in the dialog if one is open, and in the view before the sidebar. */
    void click(String label) {
        eventually(() -> {
            WebElement control = script(
                    "return [..." + SCOPE + ".querySelectorAll('a[href], button:enabled, summary')]"
                            + ".sort((a, b) => !a.closest('main') - !b.closest('main'))"
                            + ".find(each => each.textContent.trim() === arguments[0])",
                    label);
            assertThat(control).as("“%s” in:%n%s", label, text("body")).isNotNull();
            control.click();
        });
    }

    void clickOn(String selector) {
        eventually(() -> driver.findElement(By.cssSelector(selector)).click());
    }

    /** Clicks the button in the row of this name. */
    void clickInRow(String name) {
        eventually(() -> driver.findElement(By.xpath("//tr[td[1]/*='" + name + "']//button"))
                .click());
    }

    /** Replaces what the field with this name holds. */
    void fill(String name, String text) {
        eventually(() -> field(name).sendKeys(Keys.chord(Keys.CONTROL, "a"), Keys.DELETE, text));
    }

    void choose(String name, String value) {
        eventually(() -> field(name)
                .findElement(By.cssSelector("option[value='" + value + "']"))
                .click());
    }

    /** Types into whatever has the focus. */
    void press(CharSequence... keys) {
        new Actions(driver).sendKeys(keys).perform();
    }

    void awaitText(String selector, String... pieces) {
        eventually(() -> assertText(selector).contains(pieces));
    }

    AbstractStringAssert<?> assertText(String selector) {
        return assertThat(text(selector)).as("“%s” at %s", selector, address());
    }

    List<String> texts(String selector) {
        return script("return [...document.querySelectorAll(arguments[0])].map(each => each.innerText)", selector);
    }

    /** The cells of the view's table under a heading. */
    List<String> column(String heading) {
        return script("""
                const heading = [...document.querySelectorAll('main th')].find(each => each.textContent === arguments[0]);
                const rows = heading?.closest('table').querySelectorAll('tbody tr:not(.opened)') ?? [];
                return [...rows].map(row => row.cells[heading.cellIndex].innerText)""", heading);
    }

    @SuppressWarnings({"unchecked", "TypeParameterUnusedInFormals"})
    <T> T script(String code, Object... arguments) {
        return (T) driver.executeScript(code, arguments);
    }

    void eventually(ThrowingRunnable check) {
        await().atMost(Clients.TIMEOUT)
                .pollInSameThread()
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(50))
                .ignoreExceptionsInstanceOf(WebDriverException.class)
                .untilAsserted(check);
    }

    /** Waits until the view has loaded, and checks what holds for every view. */
    void look(String name) {
        eventually(() -> assertThat(texts(".loading")).isEmpty());
        assertText("body").doesNotContainPattern("\\b(undefined|NaN)\\b|\\[object ");
        assertThat(this.<Long>script("const {scrollWidth, clientWidth} = document.documentElement;"
                        + " return scrollWidth - clientWidth"))
                .as("pixels by which %s is too wide", name)
                .isNotPositive();
        assertThat(this.<List<String>>script("""
                        return [...document.querySelectorAll('a, button, input, select, textarea')]
                          .filter(each => !(each.labels?.length || each.ariaLabel || each.textContent.trim()))
                          .map(each => each.outerHTML)"""))
                .as("controls with no label in %s", name)
                .isEmpty();
        String directory = System.getProperty("klamm.screenshots");
        if (directory != null)
            List.of("dark", "light").forEach(theme -> saveScreenshot(Path.of(directory), name, theme));
    }

    /** The console logs each failed request. Until the next check, those that contain this text are expected. */
    void expectFailedRequest(String text) {
        expectedFailures.add(text);
    }

    /** Uncaught errors, and violations of the Content-Security-Policy, are logged to the console. */
    void assertQuietConsole() {
        driver.get("about:blank");
        List<String> complaints = driver.manage().logs().get(LogType.BROWSER).getAll().stream()
                .filter(entry -> entry.getLevel().intValue() >= Level.WARNING.intValue())
                .map(LogEntry::getMessage)
                .filter(message -> !NOT_KNOWN_YET.matcher(message).find())
                .filter(message -> !message.contains("Failed to load resource")
                        || expectedFailures.stream().noneMatch(message::contains))
                .toList();
        expectedFailures.clear();
        resize(WIDTH, HEIGHT);
        assertThat(complaints).as("the browser's console").isEmpty();
    }

    void resize(int width, int height) {
        driver.executeCdpCommand(
                "Emulation.setDeviceMetricsOverride",
                Map.of("width", width, "height", height, "deviceScaleFactor", 1, "mobile", false));
    }

    @Override
    public void close() {
        driver.quit();
    }

    private String text(String selector) {
        return String.join("\n", texts(selector));
    }

    private WebElement field(String name) {
        WebElement field = script("return " + SCOPE + ".querySelector(`[name='${arguments[0]}']`)", name);
        assertThat(field).as("the field %s in:%n%s", name, text("body")).isNotNull();
        return field;
    }

    private void saveScreenshot(Path directory, String name, String theme) {
        driver.executeCdpCommand(
                "Emulation.setEmulatedMedia",
                Map.of("features", List.of(Map.of("name", "prefers-color-scheme", "value", theme))));
        try {
            Files.createDirectories(directory);
            Files.write(directory.resolve(name + "-" + theme + ".png"), driver.getScreenshotAs(OutputType.BYTES));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static File onPath(String program) {
        return Stream.of(System.getenv("PATH").split(File.pathSeparator, -1))
                .map(directory -> new File(directory, program))
                .filter(File::canExecute)
                .findFirst()
                .orElseThrow(
                        () -> new IllegalStateException(program + " is not on the PATH. Run .ci/install-browser."));
    }
}
