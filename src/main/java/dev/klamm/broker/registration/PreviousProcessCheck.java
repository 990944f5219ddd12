package dev.klamm.broker.registration;

import dev.klamm.metadata.Endpoint;
import dev.klamm.zookeeper.znode.BrokerZnode;
import java.io.IOException;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.NetworkInterface;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;

/**
 * Tells whether the process behind an existing registration of this broker's id is still running. It blocks, and is
 * asked only once this broker's listeners are bound. That this process has the same disk contents or the same address
 * is not enough by itself: it may be a clone of a broker that still runs elsewhere.
 */
public final class PreviousProcessCheck {
    private static final int PROBE_TIMEOUT_MS = 1000;

    public enum Verdict {
        GONE,
        ALIVE,
        /** Only the expiry of its session will tell. */
        UNKNOWN
    }

    private PreviousProcessCheck() {}

    /**
     * Decides from the old registration's origin and address.
     *
     * @param old the registration that is in the way
     * @param own the registration that this process wants to make
     * @param lastIncarnation the last incarnation to use the log directories that this process has locked, if known
     */
    public static Verdict judge(
            BrokerZnode old, BrokerZnode own, String interBrokerListener, Optional<String> lastIncarnation) {
        BrokerZnode.Origin origin = old.origin();
        Endpoint endpoint = endpointOn(old, interBrokerListener);
        try {
            InetAddress host = InetAddress.getByName(endpoint.host());
            boolean heldOurDisk = origin != null && lastIncarnation.equals(Optional.of(origin.incarnation()));
            if (host.isLoopbackAddress()
                    && origin != null
                    && !heldOurDisk
                    && !origin.machine().equals(machine())) {
                return Verdict.UNKNOWN;
            }
            if (own.endpoints().stream().anyMatch(ours -> ours.address().equals(endpoint.address()))) {
                boolean boundByUs = host.isLoopbackAddress() || NetworkInterface.getByInetAddress(host) != null;
                return boundByUs || heldOurDisk ? Verdict.GONE : Verdict.UNKNOWN;
            }
            if (acceptsConnection(new InetSocketAddress(host, endpoint.port()))) {
                return Verdict.ALIVE;
            }
            // Klamm listens before it registers, so a refused connection proves that it has ended. Kafka registers
            // first.
            return origin == null ? Verdict.UNKNOWN : Verdict.GONE;
        } catch (IOException e) {
            return Verdict.UNKNOWN;
        }
    }

    /** The host name. Processes with the same one are assumed to share a loopback interface. */
    public static String machine() {
        try {
            Path linux = Path.of("/proc/sys/kernel/hostname");
            return Files.isReadable(linux)
                    ? Files.readAllLines(linux).get(0)
                    : InetAddress.getLocalHost().getHostName();
        } catch (IOException e) {
            return "localhost";
        }
    }

    private static Endpoint endpointOn(BrokerZnode old, String listener) {
        return old.endpoints().stream()
                .filter(endpoint -> endpoint.listener().equals(listener))
                .findAny()
                .orElse(old.endpoints().get(0));
    }

    /** False only for a refused connection. A timeout throws, since it may be a network partition. */
    private static boolean acceptsConnection(InetSocketAddress address) throws IOException {
        try (var probe = new Socket()) {
            probe.connect(address, PROBE_TIMEOUT_MS);
            return true;
        } catch (ConnectException e) {
            return false;
        }
    }
}
