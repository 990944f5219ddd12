package dev.klamm.zookeeper.auth;

import dev.klamm.zookeeper.auth.SecretHandshake.Agreement;
import java.net.InetAddress;
import java.security.MessageDigest;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Optional;
import java.util.concurrent.TimeUnit;

/**
 * The tickets that a client port has issued and that are still unused. ZooKeeper's client cannot respond to a
 * challenge, so {@link ClientLogin} makes the handshake on a separate connection. Both sides derive a ticket from it,
 * which admits one connection of that client. Any thread may use it.
 */
public final class HandshakeTickets {
    /**
     * The scheme of the auth packet that carries a ticket. Every ZooKeeper takes any bytes under it, and unlike {@code
     * digest} it gives the client no identity that would enter the ACLs of new znodes.
     */
    public static final String SCHEME = "ip";

    private static final long LIFETIME_NANOS = TimeUnit.SECONDS.toNanos(10);
    private static final int MAX_TICKETS = 1000;

    private record Ticket(InetAddress holder, Agreement agreement, long issuedNanos) {}

    private final Deque<Ticket> unused = new ArrayDeque<>();

    public static byte[] of(Agreement agreement) {
        return agreement.derive("ticket");
    }

    public synchronized void issue(InetAddress holder, Agreement agreement, long nowNanos) {
        if (unused.size() == MAX_TICKETS) {
            unused.removeFirst();
        }
        unused.addLast(new Ticket(holder, agreement, nowNanos));
    }

    public synchronized boolean isAnyHeldBy(InetAddress address, long nowNanos) {
        expire(nowNanos);
        return unused.stream().anyMatch(ticket -> ticket.holder().equals(address));
    }

    /** The secret that the ticket's handshake proved. Empty if the ticket is unknown, used or too old. */
    public synchronized Optional<Secret> redeem(InetAddress address, byte[] shown, long nowNanos) {
        expire(nowNanos);
        Optional<Ticket> found = unused.stream()
                .filter(ticket ->
                        ticket.holder().equals(address) && MessageDigest.isEqual(of(ticket.agreement()), shown))
                .findAny();
        found.ifPresent(unused::remove);
        return found.map(ticket -> ticket.agreement().secret());
    }

    private void expire(long nowNanos) {
        unused.removeIf(ticket -> nowNanos - ticket.issuedNanos() > LIFETIME_NANOS);
    }
}
