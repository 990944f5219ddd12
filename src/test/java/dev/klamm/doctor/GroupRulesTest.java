package dev.klamm.doctor;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.klamm.group.rebalance.MemberName;
import dev.klamm.group.rebalance.RebalanceCause;
import dev.klamm.group.rebalance.RepeatedRebalances;
import dev.klamm.json.JsonMapper;
import dev.klamm.monitor.ExpiringRecords;
import dev.klamm.monitor.GroupTroubles;
import dev.klamm.monitor.GroupTroubles.Behind;
import dev.klamm.monitor.GroupTroubles.NotReady;
import dev.klamm.monitor.GroupTroubles.Rebalancing;
import dev.klamm.monitor.GroupTroubles.ShareTrouble;
import dev.klamm.monitor.GroupTroubles.Transaction;
import dev.klamm.monitor.GroupTroubles.Waiting;
import dev.klamm.ops.OpenTransaction.State;
import java.util.ArrayList;
import java.util.List;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What is made of the brokers' reports. {@code DoctorGroupsIT} causes the faults. */
class GroupRulesTest {
    private static final String GROUP = "secret; group";
    private static final String TOPIC = "secret-topic";
    private static final GroupTroubles EVERY_KIND = new GroupTroubles(
            List.of(
                    transaction(State.OPEN, 60, 60),
                    transaction(State.HANGING, 60, 60),
                    transaction(State.COMMITTING, 60, 60)),
            List.of(new Waiting(GROUP, TOPIC, 0)),
            List.of(new Rebalancing(
                    GROUP,
                    new RepeatedRebalances(
                            5,
                            0,
                            60_000,
                            new MemberName("secret-client", "secret-host", "secret-instance"),
                            4,
                            RebalanceCause.LEFT))),
            List.of(
                    new Behind(GROUP, true, TOPIC, 0, 100, 502, 1, 402, null, true, false),
                    new Behind(
                            GROUP,
                            false,
                            TOPIC,
                            0,
                            100,
                            502,
                            2,
                            500,
                            new ExpiringRecords(502, false, 60_000),
                            false,
                            false)));

    @ParameterizedTest
    @CsvSource({
        "OPEN, 25, 25, true, false",
        "OPEN, 120, 1, true, false",
        "OPEN, 120, 120, false, false",
        "OPEN, 30, 30, true, true",
        "OPEN, 300, 1, false, true",
        "HANGING, 10, 10, false, true"
    })
    void aTransactionMattersByItsAgeItsProducerAndItsReaders(
            State state, int openSeconds, int idleSeconds, boolean hasReader, boolean found) {
        var leader = new GroupTroubles(
                List.of(transaction(state, openSeconds, idleSeconds)), List.of(), List.of(), List.of());
        var coordinator = new GroupTroubles(
                List.of(), List.of(new Waiting(GROUP, TOPIC, hasReader ? 0 : 1)), List.of(), List.of());

        assertThat(findings(Viewer.UNRESTRICTED, leader, coordinator)).hasSize(found ? 1 : 0);
    }

    @Test
    void hiddenNamesAreLeftOut() {
        List<Finding> findings = findings(new Viewer((type, name) -> false, true, false), EVERY_KIND);

        assertThat(findings).hasSize(6);
        assertThat(JsonMapper.encode(findings)).doesNotContain("secret");
    }

    @Test
    void commandsQuoteTheNamesThatClientsChooseAndAbortNoCommit() {
        GroupTroubles overTheBus = JsonMapper.read(JsonMapper.write(EVERY_KIND), GroupTroubles.class);

        assertThat(findings(Viewer.UNRESTRICTED, overTheBus))
                .extracting(Finding::command)
                .containsExactlyInAnyOrder(
                        "klamm transactions abort --topic secret-topic --partition 0 --start-offset 7",
                        "klamm transactions abort --topic secret-topic --partition 0 --start-offset 7",
                        "klamm transactions describe -- '-secret id'",
                        "klamm groups describe 'secret; group'",
                        "klamm groups reset-offsets --to start --topic=secret-topic -p 0 'secret; group'",
                        "klamm configs set --topic=secret-topic retention.ms=120000");
    }

    @ParameterizedTest
    @ValueSource(strings = {"a'b $HOME `id`", "a\u0003echo b\r\n", "a\\'; echo b #", "=ls", "a\u202eb", "é\u0085f"})
    void aShellReadsAPrintedNameAsItIs(String name) throws Exception {
        String word = Words.nameArgument(name);
        Process shell = new ProcessBuilder("bash").start();
        try (var input = shell.getOutputStream()) {
            input.write(("printf %s " + word).getBytes(UTF_8));
        }

        assertThat(new String(shell.getInputStream().readAllBytes(), UTF_8)).isEqualTo(name);
        assertThat(word)
                .as("a terminal acts on a pasted control character, zsh on a leading =, and fish on a quoted backslash")
                .doesNotContainPattern("[\\p{Cc}\\p{Cf}]|^=|^'.*\\\\'\\\\");
    }

    @Test
    void aRetentionIsShownOnlyToThoseWhoMaySeeSettings() {
        assertThat(JsonMapper.encode(findings(Viewer.UNRESTRICTED, EVERY_KIND))).contains("retention.ms (60 s)");
        assertThat(JsonMapper.encode(findings(new Viewer((type, name) -> true, false, true), EVERY_KIND)))
                .contains("retention.ms=VALUE")
                .doesNotContain("retention.ms (", "120000");
    }

    @Test
    void eachTroubleOfAShareOrStreamsGroupHasAFindingThatHidesWhatItMust() {
        List<ShareTrouble> shares = Stream.of(ShareTrouble.Kind.values())
                .map(kind -> new ShareTrouble(kind, GROUP, TOPIC, 0, 7, 3, 2, "There is no dlq.secret."))
                .toList();
        var sent = new GroupTroubles(
                List.of(), List.of(), List.of(), List.of(), shares, List.of(new NotReady(GROUP, "secret-input")));
        GroupTroubles troubles = JsonMapper.read(JsonMapper.write(sent), GroupTroubles.class);

        assertThat(findings(Viewer.UNRESTRICTED, troubles))
                .extracting(Finding::rule)
                .doesNotHaveDuplicates()
                .hasSize(7);
        assertThat(JsonMapper.encode(findings(Viewer.UNRESTRICTED, troubles)))
                .contains("There is no dlq.secret.", "secret-input", "klamm configs describe --group='secret; group'");
        assertThat(JsonMapper.encode(findings(new Viewer((type, name) -> false, true, false), troubles)))
                .doesNotContain("secret");
    }

    private static Transaction transaction(State state, int openSeconds, int idleSeconds) {
        return new Transaction(
                TOPIC, 0, 7, 3, 1, "-secret id", state, openSeconds * 1000L, idleSeconds * 1000L, 900_000L);
    }

    private static List<Finding> findings(Viewer viewer, GroupTroubles... reports) {
        var facts = new ClusterFacts(
                null, List.of(), null, new TreeMap<>(), List.of(reports), List.of(), topic -> false, List.of(), viewer);
        List<Finding> findings = new ArrayList<>();
        TransactionRules.holdingBack(facts, findings::add);
        GroupRules.rebalancing(facts, findings::add);
        GroupRules.retention(facts, findings::add);
        StalledGroupRules.shareGroups(facts, findings::add);
        StalledGroupRules.streamsGroups(facts, findings::add);
        return findings;
    }
}
