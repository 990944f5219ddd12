package dev.klamm.network.limit;

import static org.assertj.core.api.Assertions.assertThat;

import dev.klamm.config.BrokerConfig;
import dev.klamm.quota.ClientQuotaManager;
import io.netty.util.NetUtil;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** The limits that connections share: slots, and the memory for huge requests and for stalled clients. */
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
        ConnectionQuotas connectionQuotas = quotasFor(TWO_LISTENERS, 100);
        ConnectionQuotas.Slot first = acquire(connectionQuotas, "OUT", "192.0.2.1");

        assertThat(acquire(connectionQuotas, "OUT", "192.0.2.1").exceededLimit())
                .contains("max.connections.per.ip allows");
        assertThat(acquire(connectionQuotas, "OUT", "2001:db8::1").exceededLimit())
                .contains("overrides");
        assertThat(acquire(connectionQuotas, "OUT", "192.0.2.9").accepted()).isTrue();
        assertThat(acquire(connectionQuotas, "OUT", "192.0.2.9").accepted()).isTrue();
        assertThat(acquire(connectionQuotas, "OUT", "192.0.2.9").accepted()).isFalse();
        connectionQuotas.release(first);
        assertThat(acquire(connectionQuotas, "OUT", "192.0.2.1").accepted()).isTrue();
    }

    @Test
    void aListenerMayHaveALimitOfItsOwn() {
        var settings = new HashMap<>(TWO_LISTENERS);
        settings.put("listener.name.out.max.connections", "1");
        ConnectionQuotas connectionQuotas = quotasFor(settings, 100);
        acquire(connectionQuotas, "IN", "192.0.2.1");

        assertThat(acquire(connectionQuotas, "OUT", "192.0.2.2").accepted()).isTrue();
        assertThat(acquire(connectionQuotas, "OUT", "192.0.2.3").exceededLimit())
                .contains("listener OUT");
    }

    @Test
    void aFullBrokerStillLetsBrokersIn() {
        ConnectionQuotas connectionQuotas = quotasFor(TWO_LISTENERS, 1);
        acquire(connectionQuotas, "OUT", "192.0.2.1");

        assertThat(acquire(connectionQuotas, "OUT", "192.0.2.2").exceededLimit())
                .contains("open files");
        assertThat(acquire(connectionQuotas, "IN", "192.0.2.2").exceededLimit()).isNull();
        ConnectionQuotas.Slot spare = acquire(connectionQuotas, "IN", "192.0.2.2");
        for (int i = 1; i < ConnectionQuotas.SPARE_SLOTS; i++) {
            assertThat(acquire(connectionQuotas, "IN", "192.0.2.2").accepted()).isTrue();
        }
        assertThat(acquire(connectionQuotas, "IN", "192.0.2.2").accepted()).isFalse();
        connectionQuotas.release(spare);
        assertThat(acquire(connectionQuotas, "IN", "192.0.2.2").accepted()).isTrue();
    }

    @Test
    void hugeFramesAreReadInOrderAsFarAsTheyFitAndOneAlwaysIs() {
        var huge = new HugeRequestMemory(10);
        HugeRequestMemory.Reservation oversized = huge.reserve(11, () -> events.add("a"));
        HugeRequestMemory.Reservation leaver = huge.reserve(9, () -> events.add("b"));
        HugeRequestMemory.Reservation first = huge.reserve(6, () -> events.add("c"));
        huge.reserve(6, () -> events.add("d"));
        huge.reserve(4, () -> events.add("e"));
        leaver.release();
        assertThat(events).containsExactly("a");

        oversized.release();
        assertThat(events).containsExactly("a", "c");
        first.release();
        assertThat(events).containsExactly("a", "c", "d", "e");
        assertThat(huge.reservedBytes()).isEqualTo(10);
    }

    @Test
    void whoeverHasTiedUpMostForLongestIsEvictedButNotOneThatIsAlone() {
        var stalledMemory = new StalledMemory(100, () -> nowNanos);
        stalledMemory.new Share(() -> events.add("slow and small")).set(1);
        nowNanos += 10;
        stalledMemory.new Share(() -> events.add("stuck")).set(60);
        nowNanos += 10;
        StalledMemory.Share latest = stalledMemory.new Share(() -> events.add("latest"));
        latest.set(39);
        assertThat(events).isEmpty();

        latest.set(90);
        assertThat(events).containsExactly("stuck");
        latest.set(500);
        assertThat(events).containsExactly("stuck", "slow and small");
    }

    private static ConnectionQuotas quotasFor(Map<String, String> settings, int maxSockets) {
        BrokerConfig config = BrokerConfig.of(settings);
        return new ConnectionQuotas(config, new ClientQuotaManager(config, 0), maxSockets);
    }

    private static ConnectionQuotas.Slot acquire(ConnectionQuotas connectionQuotas, String listener, String address) {
        return connectionQuotas.acquire(listener, NetUtil.createInetAddressFromIpAddressString(address), 0);
    }
}
