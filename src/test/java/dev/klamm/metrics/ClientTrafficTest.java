package dev.klamm.metrics;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class ClientTrafficTest {
    private static final String BYTES_IN = "klamm_client_bytes_in_total";

    private final Metrics metrics = new Metrics();
    private final ClientTraffic traffic = new ClientTraffic();

    @BeforeEach
    void export() {
        traffic.exportTo(metrics);
    }

    @Test
    void clientsBeyondTheBoundAreSummedByUserAndThenAllTogether() {
        IntStream.range(0, 5000).forEach(n -> write("alice", "id-" + n, 1));
        IntStream.range(0, 5000).forEach(n -> write("user-" + n, "id", 1));

        assertThat(series())
                .hasSize(Metrics.MAX_SERIES_PER_NAME)
                .contains(
                        line("alice", "id-899", 1),
                        line("alice", "(others)", 4100),
                        line("user-97", "(others)", 1),
                        line("(others)", "(others)", 4902));
    }

    @Test
    void noClientIsTakenForTheSumOfTheOthers() {
        write("(others)", "(others)", 1);

        assertThat(series()).containsExactly(line("\\\"(others)\\\"", "\\\"(others)\\\"", 1));
    }

    @Test
    void longAndOddNamesGiveShortPrintableSeriesThatNeverRepeat() {
        write("alice", "x".repeat(30_000) + "a", 1);
        write("alice", "x".repeat(30_000) + "b", 1);
        write("half\ud800", "\u001b[2J\n", 1);
        write("half\ud801", "\u0000[2J\r", 2);
        write("bob", "", 4);

        assertThat(series())
                .hasSize(4)
                .allMatch(line -> line.length() < 330)
                .contains(line("half\uFFFD", "\uFFFD[2J\uFFFD", 3), line("bob", "", 4));
    }

    @Test
    void idleClientsMakeRoomAndOpenConnectionsFindTheirNewEntries() {
        ClientTraffic.Cache sleeper = traffic.newCache(() -> "alice");
        sleeper.of("sleeper").bytesIn().add(1);
        IntStream.range(1, ClientTraffic.MAX_PAIRS).forEach(n -> write("alice", "id-" + n, 1));
        ClientTraffic.Cache late = traffic.newCache(() -> "alice");
        late.of("late").bytesIn().add(1);
        traffic.expireIdle(0);
        write("alice", "id-1", 1);

        traffic.expireIdle(ClientTraffic.MAX_IDLE_NANOS - 1);
        assertThat(series()).hasSize(ClientTraffic.MAX_PAIRS + 1);
        traffic.expireIdle(ClientTraffic.MAX_IDLE_NANOS);
        assertThat(series()).containsExactly(line("alice", "id-1", 2));

        sleeper.of("sleeper").bytesIn().add(5);
        late.of("late").bytesIn().add(7);
        late.of("renamed").bytesIn().add(9);
        assertThat(series())
                .contains(line("alice", "sleeper", 5), line("alice", "late", 7), line("alice", "renamed", 9));
    }

    private void write(String user, String clientId, int bytes) {
        traffic.newCache(() -> user).of(clientId).bytesIn().add(bytes);
    }

    private static String line(String user, String clientId, int value) {
        return BYTES_IN + "{client_id=\"" + clientId + "\",user=\"" + user + "\"} " + value + ".0";
    }

    private List<String> series() {
        try (var export = new PrometheusExport(metrics)) {
            return export.scrape(ScrapeScope.ALL)
                    .lines()
                    .filter(line -> line.startsWith(BYTES_IN))
                    .toList();
        }
    }
}
