package dev.klamm.config;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import org.apache.kafka.common.config.ConfigDef;
import org.junit.jupiter.api.Test;

/** Writes the reference in docs/configuration.md from the tables of settings, and keeps it true. */
class ReferencePageTest {
    private static final Path PAGE = Path.of("docs/configuration.md");
    private static final String MARK =
            "<!-- Generated from here on: mvn test -Dtest=ReferencePageTest -Ddocs.update -->\n";

    @Test
    void theReferenceMatchesTheTables() throws IOException {
        String page = Files.readString(PAGE);
        String current = page.substring(0, page.indexOf(MARK)) + MARK + reference();
        if (System.getProperty("docs.update") != null) {
            Files.writeString(PAGE, current);
        }

        assertThat(Files.readString(PAGE))
                .withFailMessage("%s is stale. Run: mvn test -Dtest=ReferencePageTest -Ddocs.update", PAGE)
                .isEqualTo(current);
    }

    private static String reference() {
        return area("Broker, ZooKeeper and dashboard", NodeSettings.class)
                + area("Network", NetworkSettings.class)
                + area("TLS and SASL", SecuritySettings.class)
                + area("Delegation tokens", DelegationTokenSettings.class)
                + area("Limits and quotas", LimitSettings.class)
                + area("TLS and ACLs in ZooKeeper", ZooKeeperSecuritySettings.class)
                + area("Log", LogSettings.class)
                + area("Retention and compaction", RetentionSettings.class)
                + area("Topics and replication", ReplicationSettings.class)
                + area("Consumer groups", GroupSettings.class)
                + area("Share groups", ShareGroupSettings.class)
                + area("The state of share groups", ShareStateSettings.class)
                + area("Streams groups", StreamsGroupSettings.class)
                + area("Client telemetry", TelemetrySettings.class)
                + area("Transactions", TransactionSettings.class)
                + area("Tiered storage", TierSettings.class)
                + area("Schema registry", RegistrySettings.class)
                + "\n## Topic settings\n\nA topic with no value of its own takes that of the first broker key that has one.\n\n"
                + "| Key | Default | Broker keys | Meaning |\n|---|---|---|---|\n"
                + TopicSettings.all().stream().map(ReferencePageTest::row).collect(joining())
                + "\n## Group settings\n\n[A group's own value](groups.md#settings-of-one-group) must lie within the broker's"
                + " bounds. A group with none takes that of the broker key.\n\n"
                + "| Key | Default | Broker key | Default bounds | Meaning |\n|---|---|---|---|---|\n"
                + PerGroupSettings.all().stream().map(ReferencePageTest::row).collect(joining());
    }

    private static String area(String title, Class<?> table) {
        Stream<Setting<?>> settings =
                Settings.declaredIn(table, Setting.class).stream().map(setting -> (Setting<?>) setting);
        return "\n## " + title + "\n\n| Key | Default | Meaning |\n|---|---|---|\n"
                + settings.sorted(Comparator.comparing(Setting::key))
                        .map(setting -> row(setting, List.of()))
                        .collect(joining());
    }

    private static String row(TopicSetting<?> topic) {
        return row(
                topic.setting(),
                List.of(topic.synonyms().stream()
                        .map(synonym -> "`" + synonym.setting() + "`")
                        .collect(joining(", "))));
    }

    private static String row(PerGroupSetting<?> group) {
        String bounds = group.max() == null
                ? ""
                : (group.min() == null ? "0" : group.min().defaultText().orElseThrow()) + " to "
                        + group.max().defaultText().orElseThrow();
        return row(group.setting(), List.of(group.inherited() == null ? "" : "`" + group.inherited() + "`", bounds));
    }

    private static String row(Setting<?> setting, List<String> more) {
        String byDefault = setting.defaultText()
                .filter(text -> !text.isEmpty())
                .map(text -> text.equals("" + Long.MAX_VALUE) || text.equals("" + Integer.MAX_VALUE)
                        ? "no limit"
                        : "`" + text + "`")
                .orElse("");
        boolean hasChoices = setting.type().expected().contains("one of")
                || (setting.type().kind() == ConfigDef.Type.STRING
                        && !setting.type().expected().equals("text"));
        String meaning = setting.doc().replace("__consumer_offsets", "`__consumer_offsets`")
                + (hasChoices ? " It must be " + setting.type().expected() + "." : "");
        String live = setting.scope() == Setting.Scope.READ_ONLY ? "" : " (live)";
        return "| `" + setting + "`" + live + " | " + byDefault + " | "
                + more.stream().map(cell -> cell + " | ").collect(joining()) + meaning + " |\n";
    }
}
