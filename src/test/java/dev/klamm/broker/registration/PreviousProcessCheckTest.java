package dev.klamm.broker.registration;

import static org.assertj.core.api.Assertions.assertThat;

import dev.klamm.broker.registration.PreviousProcessCheck.Verdict;
import dev.klamm.metadata.Endpoint;
import dev.klamm.testing.Ports;
import dev.klamm.zookeeper.znode.BrokerZnode;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class PreviousProcessCheckTest {
    private static final BrokerZnode.Origin HERE = new BrokerZnode.Origin("old", PreviousProcessCheck.machine());
    private static final BrokerZnode.Origin ELSEWHERE = new BrokerZnode.Origin("old", "another machine");

    private final int ourPort = Ports.free();

    @Test
    void processWhoseAddressWeHaveBoundIsGoneEvenIfItsDiskIsWiped() {
        assertThat(judge(ourPort, HERE, Optional.empty())).isEqualTo(Verdict.GONE);
    }

    @Test
    void refusedConnectionProvesKlammGoneButNotKafka() {
        assertThat(judge(Ports.free(), HERE, Optional.empty())).isEqualTo(Verdict.GONE);
        assertThat(judge(Ports.free(), null, Optional.empty())).isEqualTo(Verdict.UNKNOWN);
    }

    @Test
    void listeningProcessIsAliveEvenIfWeHoldACopyOfItsDisk() throws IOException {
        try (var listener = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            assertThat(judge(listener.getLocalPort(), HERE, Optional.of("old"))).isEqualTo(Verdict.ALIVE);
        }
    }

    @Test
    void loopbackAddressOfAnotherMachineProvesNothing() {
        assertThat(judge(ourPort, ELSEWHERE, Optional.empty())).isEqualTo(Verdict.UNKNOWN);
    }

    private Verdict judge(int oldPort, BrokerZnode.Origin origin, Optional<String> lastIncarnation) {
        return PreviousProcessCheck.judge(at(oldPort, origin), at(ourPort, HERE), "PLAINTEXT", lastIncarnation);
    }

    private static BrokerZnode at(int port, BrokerZnode.Origin origin) {
        return new BrokerZnode(List.of(new Endpoint("PLAINTEXT", "127.0.0.1", port, (short) 0)), null, 0, origin);
    }
}
