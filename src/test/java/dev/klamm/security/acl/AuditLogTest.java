package dev.klamm.security.acl;

import static org.apache.kafka.common.acl.AclOperation.READ;
import static org.apache.kafka.common.resource.ResourceType.TOPIC;
import static org.assertj.core.api.Assertions.assertThat;

import dev.klamm.metrics.Metrics;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class AuditLogTest {
    private final List<String> lines = new ArrayList<>();
    private final Metrics metrics = new Metrics();
    private long nowMs;
    private final AuditLog audit = new AuditLog(lines::add, () -> nowMs, metrics);

    @Test
    void aNoisyCallerHidesNoOtherAndIsCounted() {
        IntStream.range(0, AuditLog.DENIALS_PER_CALLER + 5).forEach(i -> deny("noisy"));
        deny("quiet");

        assertThat(lines)
                .hasSize(AuditLog.DENIALS_PER_CALLER + 1)
                .last()
                .asString()
                .contains("quiet")
                .endsWith(" unlogged=5");
        assertThat(metrics.total("klamm_access_denials_total")).isEqualTo(AuditLog.DENIALS_PER_CALLER + 6);
    }

    @Test
    void allCallersShareALimitPerMinuteThatExcludesChanges() {
        IntStream.range(0, 2 * AuditLog.DENIALS_IN_ALL).forEach(i -> deny("user-" + i));
        nowMs += 59_999;
        deny("early");
        audit.changed(new AuditLog.Actor("User:root", "::1", "CreateTopics"), "Topic:a", "done");
        nowMs++;
        deny("late");

        assertThat(lines.subList(AuditLog.DENIALS_IN_ALL, lines.size()))
                .map(line -> line.split("\"", -1)[1])
                .containsExactly("User:root", "late");
    }

    @Test
    void textCannotLeaveItsField() {
        deny("a\" host=1\r\n\\\u202e" + "x".repeat(100_000));

        assertThat(lines.get(0))
                .startsWith("denied principal=\"a\\\" host=1\\u000d\\u000a\\\\\\u202exxx")
                .hasSizeLessThan(1000);
    }

    private void deny(String principal) {
        audit.denied(new AuditLog.Actor(principal, "::1", "Fetch"), READ, TOPIC, "a");
    }
}
