package dev.klamm.network;

import static java.util.concurrent.TimeUnit.MINUTES;
import static org.assertj.core.api.Assertions.assertThat;

import java.net.InetSocketAddress;
import org.junit.jupiter.api.Test;

class ClosureLogTest {
    private static final InetSocketAddress CLIENT = InetSocketAddress.createUnresolved("client", 1);

    private final ClosureLog closures = new ClosureLog();

    @Test
    void aClientThatKeepsComingBackCannotFloodTheLog() {
        try (var log = new LogLines(ClosureLog.class)) {
            for (int i = 0; i < ClosureLog.LINES_PER_WINDOW + 5; i++) {
                closures.closed(CLIENT, "bad", null, i);
            }
            assertThat(log.lines).hasSize(ClosureLog.LINES_PER_WINDOW);

            closures.closed(CLIENT, "bad", null, MINUTES.toNanos(1));
            assertThat(log.lines).last().asString().endsWith("(5 earlier closures were not logged)");
        }
    }

    @Test
    void aClientsWordsCannotStartALine() {
        try (var log = new LogLines(ClosureLog.class)) {
            closures.closed(CLIENT, "topic a\nINFO forged", null, 0);

            assertThat(log.lines).singleElement().asString().endsWith("topic a?INFO forged");
        }
    }
}
