package dev.klamm.admin;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;

class BrokerUsersTest {
    private static final Map<Integer, String> RECORDED = Map.of(1, "a", 2, "a", 3, "a", 4, "b", 5, "b", 6, "c");

    @Test
    void aNewPasswordNeedsMoreThanHalfOfTheUsersBrokers() {
        assertThat(with(Map.of(1, "a")).mostMismatch("a")).isFalse();
        assertThat(with(Map.of(1, "a", 3, "a")).mostMismatch("a")).isTrue();
        assertThat(with(Map.of(4, "b")).mostMismatch("b")).isFalse();
        assertThat(with(Map.of(6, "c")).mostMismatch("c")).isTrue();
    }

    @Test
    void mismatchesOfOtherUsersAndOfBrokersThatNeverRanAsTheUserDoNotCount() {
        assertThat(with(Map.of(1, "a", 2, "b", 4, "a", 7, "a")).mostMismatch("a"))
                .isFalse();
    }

    @Test
    void aClusterInWhichNoBrokerHasRecordedItsUserTakesANewPassword() {
        var unrecorded = new BrokerUsers(Map.of(), Map.of(1, "a"), Set.of());

        assertThat(unrecorded.isUnusedByBrokers("a")).isFalse();
        assertThat(unrecorded.mostMismatch("a")).isTrue();
        assertThat(with(Map.of()).isUnusedByBrokers("alice")).isTrue();
    }

    private static BrokerUsers with(Map<Integer, String> mismatches) {
        return new BrokerUsers(RECORDED, mismatches, Set.of());
    }
}
