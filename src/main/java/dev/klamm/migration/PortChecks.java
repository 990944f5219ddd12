package dev.klamm.migration;

import static java.util.stream.Collectors.joining;

import dev.klamm.config.StartupException;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.StandardSocketOptions;
import java.net.UnknownHostException;
import java.nio.channels.SocketChannel;
import java.nio.channels.UnsupportedAddressTypeException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Whether a broker could open its ports, once the process that now has its log directories has stopped. */
public record PortChecks(List<StartupException> obstacles, List<String> notes) {
    /** Blocks. */
    public static PortChecks of(List<BrokerPort> ports, List<Path> logDirs) {
        List<StartupException> obstacles = new ArrayList<>();
        List<BrokerPort> taken = new ArrayList<>();
        for (int i = 0; i < ports.size(); i++) {
            BrokerPort port = ports.get(i);
            ports.subList(0, i).stream()
                    .filter(port::clashesWith)
                    .findFirst()
                    .ifPresent(earlier -> obstacles.add(new StartupException(
                            cannotListen(port) + "the port is also in " + earlier.setting() + ".",
                            "Give each a port of its own.")));
            try {
                bind(port.address());
            } catch (IOException e) {
                if (String.valueOf(e.getMessage()).contains("already in use")) {
                    taken.add(port);
                } else {
                    obstacles.add(new StartupException(
                            cannotListen(port) + e.getMessage() + ".",
                            "Give " + port.setting() + " an address of this machine that this user may open."));
                }
            }
        }
        List<String> notes = new ArrayList<>();
        Optional<RunningBroker> running = RunningBroker.find(logDirs);
        if (running.isPresent()) {
            taken.removeIf(port -> running.get().ports().contains(port.address().getPort()));
            notes.add("This broker is running, as process " + running.get().pid()
                    + ". Its ports count as free, since it must stop before a start.");
        } else if (!taken.isEmpty() && RunningBroker.locksAny(logDirs)) {
            notes.add("This broker is running, but its process cannot be seen from here. Make sure that no other has "
                    + taken.stream().map(BrokerPort::hostAndPort).collect(joining(", ")) + ".");
            taken.clear();
        }
        taken.forEach(port -> obstacles.add(new StartupException(
                cannotListen(port) + "another program has that port.",
                "Stop that program, or change " + port.setting() + ".")));
        return new PortChecks(List.copyOf(obstacles), List.copyOf(notes));
    }

    /** Binds as a server does, but does not listen. So it takes no connection, and is in no starting broker's way. */
    private static void bind(InetSocketAddress address) throws IOException {
        if (address.isUnresolved()) {
            throw new UnknownHostException("the host is unknown");
        }
        try (SocketChannel socket = SocketChannel.open()) {
            socket.setOption(StandardSocketOptions.SO_REUSEADDR, true).bind(address);
        } catch (UnsupportedAddressTypeException e) {
            throw new IOException("IPv6 is off", e);
        }
    }

    private static String cannotListen(BrokerPort port) {
        return port.purpose() + " cannot listen on " + port.hostAndPort() + ": ";
    }
}
