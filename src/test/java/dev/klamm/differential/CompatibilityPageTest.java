package dev.klamm.differential;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import dev.klamm.protocol.Apis;
import dev.klamm.testing.LocalCluster;
import dev.klamm.testing.WireClient;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.regex.Pattern;
import org.apache.kafka.common.message.ApiVersionsRequestData;
import org.apache.kafka.common.protocol.ApiKeys;
import org.junit.jupiter.api.Test;

/**
 * Writes the tables of docs/compatibility.md from a running broker and from the known differences, and keeps them true.
 */
class CompatibilityPageTest {
    private static final Path PAGE = Path.of("docs/compatibility.md");
    private static final String UPDATE = "mvn test -Dtest=CompatibilityPageTest -Ddocs.update";
    private static final String MARK =
            "<!-- Generated from here on, apart from the notes on requests: " + UPDATE + " -->\n";
    private static final Pattern REQUEST_ROW = Pattern.compile("(?m)^\\| (\\d+) \\|.*\\|([^|]*)\\|$");

    @Test
    void theTablesMatchTheCode() throws IOException {
        String page = Files.readString(PAGE);
        Map<String, String> notes =
                REQUEST_ROW.matcher(page).results().collect(toMap(row -> row.group(1), row -> row.group(2)));
        String current = page.substring(0, page.indexOf(MARK))
                + MARK
                + requests(notes)
                + differences("3.9.2", "")
                + differences("4.4.0", "These come on top of the above, in the versions that only Kafka 4 has.\n\n");
        if (System.getProperty("docs.update") != null) {
            Files.writeString(PAGE, current);
        }

        assertThat(Files.readString(PAGE))
                .withFailMessage("%s is stale. Run: %s", PAGE, UPDATE)
                .isEqualTo(current);
    }

    private static String requests(Map<String, String> notes) {
        try (var cluster = LocalCluster.start(1);
                var client = new WireClient(cluster.broker(1).listeners().get(0).port())) {
            return "\n## Requests\n\nThis is what ApiVersions advertises.\n\n| Key | Request | From | To | Notes |\n|---|---|---|---|---|\n"
                    + client.send(Apis.API_VERSIONS, 0, new ApiVersionsRequestData()).apiKeys().stream()
                            .map(api -> "| %d | %s | %d | %d |%s|\n"
                                    .formatted(
                                            api.apiKey(),
                                            ApiKeys.forId(api.apiKey()).name,
                                            api.minVersion(),
                                            api.maxVersion(),
                                            notes.getOrDefault(Short.toString(api.apiKey()), " ")))
                            .collect(joining());
        }
    }

    private static String differences(String release, String introduction) {
        return "\n## Answers that differ from Kafka " + release + "\n\n" + introduction
                + "| Request | Difference |\n|---|---|\n"
                + KnownDifference.all().stream()
                        .filter(known -> known.release().equals(release))
                        .map(known -> "| " + known.requests() + " | " + known.explanation() + " |\n")
                        .collect(joining());
    }
}
