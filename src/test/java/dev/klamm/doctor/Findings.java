package dev.klamm.doctor;

import static org.assertj.core.api.Assertions.assertThat;

import dev.klamm.cli.tool.CommandRunner;
import dev.klamm.json.JsonMapper;
import dev.klamm.testing.Clients;
import io.vertx.core.json.JsonObject;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import org.awaitility.Awaitility;

/** Runs {@code klamm doctor} for tests. */
public record Findings(CommandRunner klamm, String options) {
    public Findings(String bootstrapServers) {
        this(new CommandRunner(bootstrapServers), "");
    }

    public ClusterHealth now() {
        CommandRunner.Result result = klamm.run("doctor --json" + options);
        assertThat(result.status()).as(result.err()).isIn(0, 7, 8);
        return JsonMapper.read(new JsonObject(result.out()), ClusterHealth.class);
    }

    public Finding await(String rule) {
        return await(rule, finding -> true);
    }

    public Finding await(String rule, Predicate<Finding> condition) {
        Predicate<Finding> wanted = finding -> finding.rule().equals(rule) && condition.test(finding);
        return awaitUntil(findings -> findings.stream().anyMatch(wanted)).stream()
                .filter(wanted)
                .findFirst()
                .orElseThrow();
    }

    public void awaitNo(String rule) {
        awaitUntil(findings ->
                findings.stream().noneMatch(finding -> finding.rule().equals(rule)));
    }

    public void awaitNone() {
        awaitUntil(findings -> ofTheCluster(findings).isEmpty());
    }

    /** Without those about the machine that runs the tests, whose disk and limits are whatever they are. */
    public static List<Finding> ofTheCluster(List<Finding> findings) {
        return findings.stream()
                .filter(finding -> !Set.of("diskNearlyFull", "openFilesLow").contains(finding.rule()))
                .toList();
    }

    /** Runs the command that a finding gives. */
    public void follow(Finding finding, String moreOptions) {
        klamm.ok(finding.command().substring("klamm ".length()) + moreOptions + options);
    }

    private List<Finding> awaitUntil(Predicate<List<Finding>> condition) {
        return Awaitility.await()
                .atMost(Clients.TIMEOUT.multipliedBy(2))
                .pollInterval(Duration.ofMillis(250))
                .pollDelay(Duration.ZERO)
                .until(() -> now().findings(), condition);
    }
}
