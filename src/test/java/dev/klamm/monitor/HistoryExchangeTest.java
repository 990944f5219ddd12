package dev.klamm.monitor;

import static org.assertj.core.api.Assertions.assertThat;

import dev.klamm.json.JsonMapper;
import dev.klamm.monitor.HistoryExchange.EventsMessage;
import dev.klamm.monitor.TimelineEvent.Kind;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class HistoryExchangeTest {
    /** The kinds that the last release knows. It drops a whole message that has any other under {@code events}. */
    enum ReleasedKind {
        CONTROLLER_ELECTED,
        CONTROLLER_RESIGNED,
        BROKER_JOINED,
        BROKER_LEFT,
        BROKER_SUSPECTED,
        BROKER_ANSWERED_AGAIN,
        LEADER_CHANGED,
        UNCLEAN_ELECTION,
        PARTITION_OFFLINE,
        ISR_SHRANK,
        ISR_GREW
    }

    record ReleasedEvent(ReleasedKind kind) {}

    record ReleasedMessage(int brokerId, List<ReleasedEvent> events) {}

    @Test
    void theLastReleaseReadsTheEventsThatItKnowsAndThisOneReadsAll() {
        List<TimelineEvent> all = Stream.of(Kind.values())
                .map(kind -> new TimelineEvent(kind.name(), 1, kind, kind.severity, "", 1, 0, List.of()))
                .toList();

        var json = JsonMapper.write(EventsMessage.of(1, all));

        assertThat(JsonMapper.read(json, ReleasedMessage.class).events())
                .extracting(ReleasedEvent::kind)
                .containsExactly(ReleasedKind.values());
        assertThat(JsonMapper.read(json, EventsMessage.class).all()).containsExactlyInAnyOrderElementsOf(all);
    }
}
