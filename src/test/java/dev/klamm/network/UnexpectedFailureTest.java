package dev.klamm.network;

import static org.assertj.core.api.Assertions.assertThat;

import dev.klamm.api.data.DataRequests;
import dev.klamm.protocol.Apis;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Whatever a request throws ends its connection, and the broker goes on. */
class UnexpectedFailureTest extends OnEachTransport {
    @Test
    void requestThatOverflowsTheStackOrTheHeapClosesOnlyItsConnection() throws Exception {
        startServer(Map.of());
        for (Throwable thrown :
                List.of(new StackOverflowError(), new OutOfMemoryError(), new IllegalStateException())) {
            try (var client = server.connect();
                    var other = server.connect()) {
                client.write(Apis.FETCH, 12, DataRequests.fetch("t", 0));
                var started = server.nextFetch();
                started.context().connection().context().runOnContext(ignored -> {
                    started.releaseFrame().run();
                    started.promise().fail(thrown);
                });

                assertThat(client.isClosedByBroker()).isTrue();
                var sent = other.write(Apis.FETCH, 12, DataRequests.fetch("t", 0));
                server.nextFetch().answer(ScriptedServer.fetched());
                assertThat(other.read(sent).errorCode()).isZero();
            }
        }
    }

    @Test
    void requestWhoseTaskThrowsIsNotLeftWaiting() throws Exception {
        startServer(Map.of());
        try (var client = server.connect()) {
            client.write(Apis.FETCH, 12, DataRequests.fetch("t", 0));
            var started = server.nextFetch();
            started.context().connection().context().runOnContext(ignored -> {
                started.releaseFrame().run();
                throw new IllegalStateException("planted by the test");
            });

            assertThat(client.isClosedByBroker()).isTrue();
        }
        server.assertServesOthers();
    }
}
