package dev.klamm.network;

import static org.assertj.core.api.Assertions.assertThat;

import dev.klamm.config.BrokerConfig;
import dev.klamm.quota.Quotas;
import io.netty.util.NetUtil;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** The decisions on what connections share: seats, and the memory for huge frames and for stalls. */
class SharedLimitsTest {
    private static final Map<String, String> TWO_LISTENERS = Map.of(
            "listeners", "OUT://127.0.0.1:1,IN://127.0.0.1:2",
            "listener.security.protocol.map", "OUT:PLAINTEXT,IN:PLAINTEXT",
            "inter.broker.listener.name", "IN",
            "max.connections", "4",
            "max.connections.per.ip", "1",
            "max.connections.per.ip.overrides", "192.0.2.9:2,[2001:db8::1]:0");

    private final List<String> events = new ArrayList<>();
    private long nowNanos;

    @Test
    void anAddressHasItsOwnLimitOrTheCommonOne() {
        Seats seats = seats(TWO_LISTENERS, 100);
        Seats.Seat first = take(seats, "OUT", "192.0.2.1");

        assertThat(take(seats, "OUT", "192.0.2.1").objection()).contains("max.connections.per.ip allows");
        assertThat(take(seats, "OUT", "2001:db8::1").objection()).contains("overrides");
        assertThat(take(seats, "OUT", "192.0.2.9").taken()).isTrue();
        assertThat(take(seats, "OUT", "192.0.2.9").taken()).isTrue();
        assertThat(take(seats, "OUT", "192.0.2.9").taken()).isFalse();
        seats.leave(first);
        assertThat(take(seats, "OUT", "192.0.2.1").taken()).isTrue();
    }

    @Test
    void aListenerMayHaveALimitOfItsOwn() {
        var settings = new HashMap<>(TWO_LISTENERS);
        settings.put("listener.name.out.max.connections", "1");
        Seats seats = seats(settings, 100);
        take(seats, "IN", "192.0.2.1");

        assertThat(take(seats, "OUT", "192.0.2.2").taken()).isTrue();
        assertThat(take(seats, "OUT", "192.0.2.3").objection()).contains("listener OUT");
    }

    @Test
    void aFullBrokerStillLetsBrokersIn() {
        Seats seats = seats(TWO_LISTENERS, 1);
        take(seats, "OUT", "192.0.2.1");

        assertThat(take(seats, "OUT", "192.0.2.2").objection()).contains("open files");
        assertThat(take(seats, "IN", "192.0.2.2").objection()).isNull();
        Seats.Seat spare = take(seats, "IN", "192.0.2.2");
        for (int i = 1; i < Seats.SPARE_SEATS; i++) {
            assertThat(take(seats, "IN", "192.0.2.2").taken()).isTrue();
        }
        assertThat(take(seats, "IN", "192.0.2.2").taken()).isFalse();
        seats.leave(spare);
        assertThat(take(seats, "IN", "192.0.2.2").taken()).isTrue();
    }

    @Test
    void hugeFramesAreReadInOrderAsFarAsTheyFitAndOneAlwaysIs() {
        var huge = new HugeFrames(10);
        HugeFrames.Ticket oversized = huge.reserve(11, () -> events.add("a"));
        HugeFrames.Ticket leaver = huge.reserve(9, () -> events.add("b"));
        HugeFrames.Ticket first = huge.reserve(6, () -> events.add("c"));
        huge.reserve(6, () -> events.add("d"));
        huge.reserve(4, () -> events.add("e"));
        leaver.giveBack();
        assertThat(events).containsExactly("a");

        oversized.giveBack();
        assertThat(events).containsExactly("a", "c");
        first.giveBack();
        assertThat(events).containsExactly("a", "c", "d", "e");
        assertThat(huge.reservedBytes()).isEqualTo(10);
    }

    @Test
    void whoeverHasTiedUpMostForLongestIsEvictedButNotOneThatIsAlone() {
        var stalls = new Stalls(100, () -> nowNanos);
        stalls.new Stall(() -> events.add("slow and small")).set(1);
        nowNanos += 10;
        stalls.new Stall(() -> events.add("stuck")).set(60);
        nowNanos += 10;
        Stalls.Stall newcomer = stalls.new Stall(() -> events.add("newcomer"));
        newcomer.set(39);
        assertThat(events).isEmpty();

        newcomer.set(90);
        assertThat(events).containsExactly("stuck");
        newcomer.set(500);
        assertThat(events).containsExactly("stuck", "slow and small");
    }

    private static Seats seats(Map<String, String> settings, int maxSockets) {
        BrokerConfig config = BrokerConfig.of(settings);
        return new Seats(config, new Quotas(config, 0), maxSockets);
    }

    private static Seats.Seat take(Seats seats, String listener, String address) {
        return seats.take(listener, NetUtil.createInetAddressFromIpAddressString(address), 0);
    }
}
