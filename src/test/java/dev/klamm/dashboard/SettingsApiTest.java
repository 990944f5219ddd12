package dev.klamm.dashboard;

import static dev.klamm.dashboard.DashboardClient.eventually;
import static dev.klamm.dashboard.DashboardClient.objects;
import static org.assertj.core.api.Assertions.assertThat;

import dev.klamm.cli.tool.CommandRunner;
import dev.klamm.testing.LocalCluster;
import io.vertx.core.json.JsonObject;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The settings in force on three brokers, and the warnings before a change, in the API and in the commands. */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class SettingsApiTest {
    private static final String CLUSTER = "/cluster/settings";
    private static final String MIN_ISR = "min.insync.replicas";

    private static LocalCluster cluster;
    private static DashboardClient api;
    private static CommandRunner script;

    @BeforeAll
    static void start() {
        cluster = LocalCluster.planned(3, Map.of("log.retention.hours", "2"));
        cluster.plan().settings(3).put("message.max.bytes", "5000");
        cluster.startAll();
        api = new DashboardClient(cluster.broker(1).dashboard());
        script = new CommandRunner(cluster.bootstrapServers());
        api.post("/topics", "{'name':'plain'}");
    }

    @AfterAll
    static void stop() {
        cluster.close();
    }

    @Test
    void theClusterShowsWhatItsBrokersUse() {
        eventually(() -> assertThat(inWords(setting(CLUSTER, MIN_ISR))).isEqualTo("2 default"));
        assertThat(inWords(setting(CLUSTER, "log.retention.ms"))).isEqualTo("7200000 broker");
        assertThat(setting(CLUSTER, "log.retention.ms").getString("defaultValue"))
                .isEqualTo("604800000");
        assertThat(inWords(setting(CLUSTER, "message.max.bytes")))
                .isEqualTo("null broker; 1048588 default [1,2]; 5000 broker [3]");
        assertThat(script.ok("configs describe --cluster"))
                .containsPattern("message.max.bytes +5000 +start-up +3\n")
                .doesNotContain(MIN_ISR);
        assertThat(script.ok("configs describe --cluster --all")).containsPattern(MIN_ISR + " +2 +default +1,2,3\n");

        script.ok("configs set --cluster log.index.interval.bytes=1000");
        script.ok("configs set --broker 2 log.index.interval.bytes=2000");
        eventually(() -> assertThat(inWords(setting(CLUSTER, "log.index.interval.bytes")))
                .isEqualTo("1000 liveCluster; 1000 liveCluster [1,3]; 2000 liveBroker [2]"));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            /cluster      | min.insync.replicas            | 1       | from 2 to 1
            /brokers/2    | min.insync.replicas            | ' 1'    | from 2 to 1
            /topics/plain | min.insync.replicas            | 1       | from 2 to 1
            /cluster      | unclean.leader.election.enable | TRUE    | from false to TRUE
            /topics/plain | unclean.leader.election.enable | true    | from false to true
            /cluster      | log.retention.ms               | 1000    | from 7200000 to 1000
            /topics/plain | retention.ms                   | 1000    | from 7200000 to 1000
            /topics/plain | retention.bytes                | 0       | from -1 to 0
            /topics/plain | cleanup.policy                 | compact | from delete to compact
            """)
    void aRiskyValueIsRefusedToOneWhoAsksForSafety(String owner, String key, String value, String warning) {
        JsonObject before = setting(owner + "/settings", key);

        var answer = changeIfSafe(owner + "/settings", "'set':{'" + key + "':'" + value + "'}");

        assertThat(answer.refusal()).isEqualTo("400 confirmation_needed");
        assertThat(answer.cause()).containsOnlyOnce(key + " goes " + warning + ".");
        assertThat(setting(owner + "/settings", key)).isEqualTo(before);
    }

    @Test
    void aResetIsJudgedByTheValueBeneathIt() {
        api.post("/topics", "{'name':'strict'}");
        String topic = "/topics/strict/settings";
        changeIfSafe(topic, "'set':{'min.insync.replicas':'3','flush.messages':'1','retention.ms':'-1'}")
                .ok();

        assertThat(changeIfSafe(topic, "'reset':['min.insync.replicas','flush.messages','retention.ms']")
                        .cause())
                .contains("from 3 to 2", "flush.messages goes from 1 to", "from -1 to 7200000");
        assertThat(changeIfSafe(topic, "'set':{'min.insync.replicas':'few'}").refusal())
                .isEqualTo("400 bad_request");
        api.send("PATCH", topic, "{'set':{'min.insync.replicas':'1'}}").ok();
        changeIfSafe(topic, "'reset':['min.insync.replicas']").ok();
    }

    @Test
    void aValueForAllBrokersDoesNotEndangerOneThatHasItsOwn() {
        String key = "log.flush.interval.messages";
        script.ok("configs set --cluster " + key + "=100");
        List.of(1, 2, 3).forEach(id -> script.ok("configs set --broker " + id + " " + key + "=10"));

        changeIfSafe(CLUSTER, "'set':{'" + key + "':'1000'}").ok();

        assertThat(script.ok("configs describe --cluster")).containsPattern(key + " +1000 +cluster +-\n");
        eventually(() -> assertThat(changeIfSafe("/brokers/1/settings", "'reset':['" + key + "']")
                        .cause())
                .contains("from 10 to 1000"));
    }

    @Test
    void theCommandAsksAPersonAndOnlyWarnsAScript() {
        api.post("/topics", "{'name':'typed'}");
        String lower = "configs set --topic typed min.insync.replicas=1";
        var declining = new CommandRunner(cluster.bootstrapServers(), "n\n", true);

        assertThat(declining.fails(1, lower)).contains("Warning: min.insync.replicas goes from 2 to 1", "[y/N]");
        assertThat(script.ok(lower + " --dry-run")).isEqualTo("Would set min.insync.replicas.\n");
        assertThat(setting("/topics/typed/settings", MIN_ISR).getString("value"))
                .isEqualTo("2");

        CommandRunner.Result scripted = script.run(lower);
        assertThat(scripted.status()).isZero();
        assertThat(scripted.err()).contains("from 2 to 1");
        assertThat(scripted.out()).isEqualTo("Set min.insync.replicas.\n");

        declining.ok("configs set --topic typed min.insync.replicas=3");
        eventually(() -> assertThat(script.run("configs unset --topic typed --dry-run " + MIN_ISR)
                        .err())
                .contains("from 3 to 2"));
        declining.ok("configs unset --topic typed --yes " + MIN_ISR);
    }

    @Test
    @Order(Integer.MAX_VALUE)
    void theMinimumInForceStaysWhileABrokerIsDown() {
        cluster.stopBroker(3);
        eventually(() -> assertThat(cluster.broker(1).metadata().brokers()).hasSize(2));

        eventually(() -> assertThat(inWords(setting(CLUSTER, MIN_ISR))).isEqualTo("2 default"));
        assertThat(changeIfSafe(CLUSTER, "'set':{'min.insync.replicas':'1'}").cause())
                .contains("from 2 to 1");
    }

    private static DashboardClient.Answer changeIfSafe(String route, String change) {
        return api.send("PATCH", route, "{" + change + ",'onlyIfSafe':true}");
    }

    private static JsonObject setting(String route, String name) {
        return api.items(route + "?search=" + name).stream()
                .filter(setting -> setting.getString("name").equals(name))
                .findFirst()
                .orElseThrow();
    }

    private static String inWords(JsonObject setting) {
        var words = new StringBuilder(setting.getString("value") + " " + setting.getString("source"));
        for (JsonObject used : objects(setting, "byBroker")) {
            words.append("; %s %s %s"
                    .formatted(used.getString("value"), used.getString("source"), used.getJsonArray("brokers")));
        }
        return words.toString();
    }
}
