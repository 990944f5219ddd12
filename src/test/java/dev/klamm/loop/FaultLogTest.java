package dev.klamm.loop;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
import org.junit.jupiter.api.Test;
import org.slf4j.event.EventRecordingLogger;
import org.slf4j.event.SubstituteLoggingEvent;
import org.slf4j.helpers.MessageFormatter;
import org.slf4j.helpers.SubstituteLogger;

class FaultLogTest {
    private final Queue<SubstituteLoggingEvent> events = new ArrayDeque<>();
    private long nowMs = -5_000;

    @Test
    void aFaultIsLoggedAtOnceThenEveryMinuteAndWhenItEnds() {
        FaultLog faults = faults(0);
        for (int second = 0; second < 130; second++, nowMs += 1000) {
            faults.warn("a", "{} fails.", "a");
        }
        faults.ended("a", "{} works.", "a");
        faults.ended("a", "{} works.", "a");

        assertThat(lines())
                .containsExactly(
                        "WARN a fails.",
                        "WARN a fails. (61 failures in 60 s)",
                        "WARN a fails. (121 failures in 120 s)",
                        "INFO a works. (130 failures in 130 s)");
    }

    @Test
    void faultsThatPassWithinTheGracePeriodAreNotLogged() {
        FaultLog faults = faults(10_000);
        faults.warn("a", "Fails.");
        nowMs += 9_999;
        faults.warn("a", "Fails.");
        faults.ended("a", "Works.");
        faults.warn("a", "Fails.");
        nowMs += 9_999;
        faults.forget("a");
        faults.warn("a", "Fails.");
        nowMs += 3_600_000;
        faults.warn("a", "Fails.");
        assertThat(lines()).isEmpty();

        nowMs += 10_000;
        faults.warn("a", "Fails.");
        assertThat(lines()).containsExactly("WARN Fails. (2 failures in 10 s)");
    }

    @Test
    void manySubjectsShareTheLinesOfAMinute() {
        FaultLog faults = faults(10_000);
        for (int round = 0; round < 3; round++, nowMs += 10_000) {
            for (int subject = 0; subject < 10_000; subject++) {
                faults.warn(subject, "{} fails.", subject);
            }
        }
        assertThat(lines()).hasSize(FaultLog.LINES_PER_INTERVAL);

        nowMs += 40_000;
        faults.warn(0, "0 fails.");
        assertThat(lines()).last().asString().endsWith("(1980 similar failures were not logged)");
    }

    @Test
    void aSubjectThatFailsAndWorksInTurnDoesNotFloodTheLog() {
        FaultLog faults = faults(0);
        for (int i = 0; i < 1000; i++) {
            faults.warn("a", "Fails.");
            faults.ended("a", "Works.");
        }
        assertThat(lines()).hasSize(2 * FaultLog.LINES_PER_INTERVAL);
    }

    @Test
    void subjectsThatNoLongerFailMakeRoomForOthers() {
        FaultLog faults = faults(10_000);
        for (int subject = 0; subject < FaultLog.MAX_SUBJECTS; subject++) {
            faults.warn(subject, "Fails.");
        }
        nowMs += 3_600_000;
        faults.warn("late", "Fails.");
        nowMs += 10_000;
        faults.warn("late", "Fails.");

        assertThat(lines()).hasSize(1);
    }

    @Test
    void aLastArgumentThatIsAnExceptionGivesItsStackTrace() {
        var bug = new IllegalStateException();
        faults(0).error("a", "{} fails.", "{}", bug);

        assertThat(lines()).containsExactly("ERROR {} fails.");
        assertThat(events.element().getThrowable()).isSameAs(bug);
    }

    private FaultLog faults(long graceMs) {
        return new FaultLog(
                new EventRecordingLogger(new SubstituteLogger("test", events, false), events), () -> nowMs, graceMs);
    }

    private List<String> lines() {
        return events.stream()
                .map(event -> event.getLevel() + " "
                        + MessageFormatter.basicArrayFormat(event.getMessage(), event.getArgumentArray()))
                .toList();
    }
}
