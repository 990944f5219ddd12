package dev.klamm.zookeeper.server;

import dev.klamm.config.EnsembleMember;
import dev.klamm.loop.FaultLog;
import dev.klamm.zookeeper.auth.Keyring;
import dev.klamm.zookeeper.auth.Secret;
import dev.klamm.zookeeper.auth.SecretHandshake;
import dev.klamm.zookeeper.server.MemberStatusResult.Activity;
import dev.klamm.zookeeper.server.MemberStatusResult.Status;
import java.io.IOException;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.zookeeper.server.ServerCnxnFactory;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Moves a member from its previous secret to the configured one. It drops the previous secret once every other member
 * has proved the configured one, and every registered broker that is no member is connected with it. Each member checks
 * this itself: a member that restarted empty knows of no rotation, so its report cannot be relied on.
 */
final class SecretRotation {
    private static final Logger LOG = LoggerFactory.getLogger(SecretRotation.class);
    private static final long INTERVAL_MS = 1000;

    /**
     * The brokers that are registered, and those of them that are connected to this member with its configured secret.
     */
    private record Brokers(Set<Integer> registered, Set<Integer> proved) {}

    private final EnsembleView view;
    private final Keyring keyring;
    private final MemberStatusClient statusClient;
    private final ServerCnxnFactory clientPort;

    /** The session of each registered broker, by its id. Empty while this member does not serve. */
    private final Supplier<Optional<Map<Integer, Long>>> brokerSessions;

    private final FaultLog faults = new FaultLog(LOG);
    private final CountDownLatch stopped = new CountDownLatch(1);
    private volatile @Nullable String warning;

    SecretRotation(
            EnsembleView view,
            Keyring keyring,
            MemberStatusClient statusClient,
            ServerCnxnFactory clientPort,
            Supplier<Optional<Map<Integer, Long>>> brokerSessions) {
        this.view = view;
        this.keyring = keyring;
        this.statusClient = statusClient;
        this.clientPort = clientPort;
        this.brokerSessions = brokerSessions;
    }

    void start() {
        if (!keyring.hasNoSecret()) {
            var thread = new Thread(this::run, "klamm-zookeeper-secret");
            thread.setDaemon(true);
            thread.start();
        }
    }

    /** No file is written after this returns. */
    synchronized void stop() {
        stopped.countDown();
    }

    /** While the previous secret is valid: why, and the fix. The text continues "The embedded ZooKeeper ...". */
    Optional<String> warning() {
        return Optional.ofNullable(warning);
    }

    /**
     * Finds the previous secret for an empty member, which knows only the configured one, while the others may be in
     * the middle of a rotation. It is copied from a member that proves the configured secret. If no member does, and a
     * majority serves without a secret, the previous secret is {@link Secret#NONE}. Blocks.
     */
    void joinWhileEmpty() throws IOException, InterruptedException {
        if (keyring.acceptsUnauthenticated() || keyring.isRotating()) {
            return;
        }
        List<EnsembleMember> others = view.others();
        boolean anyHasTheSecret = false;
        int servingOpenly = 0;
        for (EnsembleMember other : others) {
            Optional<MemberStatusResponse> reply = replyOf(other).filter(this::provesConfigured);
            Optional<Secret> previous = reply.flatMap(MemberStatusResponse::previous);
            if (previous.isPresent()) {
                keyring.adoptPrevious(previous.get());
                return;
            }
            anyHasTheSecret |= reply.isPresent();
            if (reply.isEmpty()
                    && statusClient.ask(other, List.of(Secret.NONE)) instanceof Status status
                    && status.activity() == Activity.SERVING) {
                servingOpenly++;
            }
        }
        if (!anyHasTheSecret && servingOpenly > (others.size() + 1) / 2) {
            keyring.adoptPrevious(Secret.NONE);
        }
    }

    /** Encodes the response to a status request: this member's status, and its progress in the rotation. */
    String reply(SecretHandshake.Agreement agreement, Status status) {
        Set<Integer> proved = brokers().map(Brokers::proved).orElse(Set.of());
        return MemberStatusResponse.encode(agreement, status, keyring.previous(), proved);
    }

    /** Empty unless this member serves, on a port that asks for secrets. */
    private Optional<Brokers> brokers() {
        if (!(clientPort instanceof ClientPort clients)) {
            return Optional.empty();
        }
        return brokerSessions.get().map(sessions -> {
            Set<Long> proving = clients.sessionsWithConfiguredSecret();
            Set<Integer> proved = new HashSet<>(sessions.keySet());
            proved.removeIf(id -> !proving.contains(sessions.get(id)));
            return new Brokers(sessions.keySet(), proved);
        });
    }

    private void run() {
        try {
            do {
                if (keyring.isRotating()) {
                    brokers().ifPresent(this::finishIfAllHaveNewSecret);
                }
            } while (!stopped.await(INTERVAL_MS, TimeUnit.MILLISECONDS));
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private void finishIfAllHaveNewSecret(Brokers own) {
        Set<Integer> awaited = new TreeSet<>(own.registered());
        awaited.remove(view.self().brokerId());
        awaited.removeAll(own.proved());
        Set<Integer> awaitedMembers = new TreeSet<>();
        List<EnsembleMember> members = view.others();
        // A broker whose server is no member is connected to that server, so it has to be asked like a member.
        Stream<EnsembleMember> further = Stream.concat(view.contacts().stream(), view.membership().former().stream())
                .filter(server -> awaited.contains(server.brokerId()));
        for (EnsembleMember other :
                Stream.concat(members.stream(), further).distinct().toList()) {
            Optional<MemberStatusResponse> reply = replyOf(other).filter(this::provesConfigured);
            if (reply.isPresent()) {
                awaited.remove(other.brokerId());
                awaited.removeAll(reply.get().brokers());
            } else if (members.contains(other)) {
                awaitedMembers.add(other.brokerId());
            }
        }
        awaited.addAll(awaitedMembers);
        if (awaited.isEmpty()) {
            dropPreviousSecret();
        } else {
            warn("the brokers " + awaited + " have not proved the new secret. Restart each with this version and the"
                    + " same password between brokers, or give all the same zookeeper.embedded.secret.");
        }
    }

    private synchronized void dropPreviousSecret() {
        if (stopped.getCount() == 0) {
            return;
        }
        try {
            keyring.storeConfigured();
        } catch (IOException e) {
            warn("the new secret cannot be stored (" + e + "). Free space on its disk.");
            return;
        }
        keyring.dropPrevious();
        warning = null;
        faults.forget(this);
        LOG.info(
                keyring.acceptsUnauthenticated()
                        ? "The embedded ZooKeeper has dropped its previous secret, and has none."
                        : "The embedded ZooKeeper now lets in only those that prove its configured secret.");
    }

    private void warn(String reason) {
        String text = (keyring.acceptsUnauthenticated()
                        ? "is open to whoever reaches its ports"
                        : "still accepts its previous secret")
                + ": " + reason;
        warning = text;
        faults.warn(this, "The embedded ZooKeeper {}", text);
    }

    private boolean provesConfigured(MemberStatusResponse reply) {
        return reply.isConfigured() && reply.secret().equals(keyring.configured());
    }

    private Optional<MemberStatusResponse> replyOf(EnsembleMember other) {
        try {
            return statusClient.requestStatus(other, List.of(keyring.configured()));
        } catch (IOException e) {
            return Optional.empty();
        }
    }
}
