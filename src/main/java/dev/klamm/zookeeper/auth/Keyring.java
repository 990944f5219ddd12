package dev.klamm.zookeeper.auth;

import dev.klamm.config.StartupException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The secrets with which one process authenticates to the embedded ZooKeeper, and that its own server accepts. Any
 * thread may use it.
 *
 * <p>The <em>configured</em> secret comes from the settings. The <em>previous</em> secret is the last one that was in
 * force alone, and is kept in a file. If the two differ, both are valid until the server drops the previous one, so
 * that brokers can restart one at a time. Either may be {@link Secret#NONE}. The <em>local</em> secret is generated,
 * and admits any process that can read the server's folder.
 */
public final class Keyring {
    private static final String LOCAL_FILE = "local-secret";
    private static final String PREVIOUS_FILE = "ensemble-secret";
    private static final String PREVIOUS_FILE_IN_LOG_DIR = ".klamm-ensemble-secret";

    /** The keyring of a process that neither offers nor requires a secret. */
    public static final Keyring OPEN = new Keyring(Secret.NONE, Secret.NONE, null, null);

    /** A connection that ends when the previous secret is dropped. */
    private record PreviousSecretConnection(BooleanSupplier isClosed, Runnable close) {}

    private final Secret configured;
    private final @Nullable Secret local;
    private final @Nullable Path file;
    private final List<PreviousSecretConnection> previousSecretConnections = new ArrayList<>();
    private volatile Secret previous;

    private Keyring(Secret configured, Secret previous, @Nullable Secret local, @Nullable Path file) {
        this.configured = configured;
        this.previous = previous;
        this.local = local;
        this.file = file;
    }

    /** For a client that stores no previous secret. It also accepts a server that asks for no secret. */
    public static Keyring ofClient(Secret shared, Optional<Secret> local) {
        return new Keyring(shared, Secret.NONE, local.orElse(null), null);
    }

    /** For a broker without an embedded server. Its previous secret is stored in a log directory. Blocks. */
    public static Keyring ofBroker(Secret configured, List<Path> logDirs) {
        List<Path> places = logDirs.stream()
                .map(each -> each.resolve(PREVIOUS_FILE_IN_LOG_DIR))
                .toList();
        Path file = places.stream().filter(Files::exists).findFirst().orElse(places.get(0));
        return new Keyring(configured, readOrFailStartup(file).orElse(Secret.NONE), null, file);
    }

    /** The local secret of the server that has this folder, if it has one that this user can reach. Blocks. */
    public static Optional<Secret> localSecretIn(Path folder) {
        return readOrFailStartup(folder.resolve(LOCAL_FILE));
    }

    /** The secret that a broker last had in force, from its server's folder or else its log directories. Blocks. */
    public static Optional<Secret> previousIn(List<Path> folders, List<Path> logDirs) {
        return Stream.concat(
                        folders.stream().map(each -> each.resolve(PREVIOUS_FILE)),
                        logDirs.stream().map(each -> each.resolve(PREVIOUS_FILE_IN_LOG_DIR)))
                .flatMap(file -> readOrFailStartup(file).stream())
                .filter(secret -> !secret.isNone())
                .findFirst();
    }

    /**
     * For a server with no other member. Such a server always requires a secret.
     *
     * @param hasOtherBrokers whether other brokers may be using its previous secret
     */
    public static Keyring ofLoneServer(Path folder, Secret shared, boolean hasOtherBrokers) throws IOException {
        Secret local = localSecret(folder);
        Path file = folder.resolve(PREVIOUS_FILE);
        Secret stored = Secret.read(file).orElse(Secret.NONE);
        boolean changesAtOnce = !hasOtherBrokers && !shared.isNone() && !shared.equals(stored);
        if (stored.isNone() || changesAtOnce) {
            // Store a secret even if none is shared, so that the data is not open if it becomes an ensemble's.
            stored = shared.isNone() ? Secret.generate() : shared;
            stored.writeDurably(file);
        }
        return shared.isNone() ? new Keyring(local, local, null, null) : new Keyring(shared, stored, local, file);
    }

    /**
     * Existing data with no trace of a secret means that there was none. An empty member requires one at once, and so
     * does one whose file is damaged or deleted. That file is written before the local secret, even to say "none".
     */
    public static Keyring ofMember(Path folder, boolean isEmpty, Secret configured) throws IOException {
        Path file = folder.resolve(PREVIOUS_FILE);
        Optional<Secret> stored = Secret.read(file);
        boolean isLost = stored.isEmpty() && (Files.exists(file) || Files.exists(folder.resolve(LOCAL_FILE)));
        Secret previous = isLost || (isEmpty && !configured.isNone()) ? configured : stored.orElse(Secret.NONE);
        if ((isLost || !configured.isNone()) && !stored.equals(Optional.of(previous))) {
            previous.writeDurably(file);
        }
        return configured.isNone() && previous.isNone()
                ? OPEN
                : new Keyring(configured, previous, localSecret(folder), file);
    }

    public Secret configured() {
        return configured;
    }

    public Secret previous() {
        return previous;
    }

    /** The secrets that are valid between members and brokers, the preferred one first. */
    public List<Secret> shared() {
        return Stream.of(configured, previous).distinct().toList();
    }

    /** The secrets that are valid for clients, the preferred one first. */
    List<Secret> all() {
        return Stream.of(configured, local, previous)
                .filter(Objects::nonNull)
                .distinct()
                .toList();
    }

    /** Whether {@link Secret#NONE} is accepted, so that anybody is admitted. */
    public boolean acceptsUnauthenticated() {
        return configured.isNone() || previous.isNone();
    }

    /** Whether a rotation from the previous secret to the configured one is under way. */
    public boolean isRotating() {
        return !configured.equals(previous);
    }

    public boolean hasNoSecret() {
        return configured.isNone() && previous.isNone() && local == null;
    }

    /** Whether the proved secret is valid. If it is the previous one, {@code close} runs when that is dropped. */
    public synchronized boolean admit(Secret proved, BooleanSupplier isClosed, Runnable close) {
        if (proved.equals(configured) || proved.equals(local)) {
            return true;
        }
        if (!proved.equals(previous)) {
            return false;
        }
        previousSecretConnections.removeIf(connection -> connection.isClosed().getAsBoolean());
        previousSecretConnections.add(new PreviousSecretConnection(isClosed, close));
        return true;
    }

    /** For an empty member that joins during a secret rotation. Blocks. */
    public void adoptPrevious(Secret secret) throws IOException {
        store(secret);
        previous = secret;
    }

    /** Overwrites the stored previous secret, which is then invalid from the next start on. Blocks. */
    public void storeConfigured() throws IOException {
        store(configured);
    }

    /** Stops accepting the previous secret in this process, and closes the connections that proved only that secret. */
    public void dropPrevious() {
        List<PreviousSecretConnection> ended;
        synchronized (this) {
            previous = configured;
            ended = List.copyOf(previousSecretConnections);
            previousSecretConnections.clear();
        }
        ended.forEach(connection -> connection.close().run());
    }

    private void store(Secret secret) throws IOException {
        if (file != null && !Secret.read(file).orElse(Secret.NONE).equals(secret)) {
            Files.createDirectories(file.getParent());
            secret.writeDurably(file);
        }
    }

    private static Secret localSecret(Path folder) throws IOException {
        Path file = folder.resolve(LOCAL_FILE);
        // Generated at each start, so that the secret in a copy or backup of the folder is of no use.
        Secret secret = Secret.generate();
        secret.write(file);
        return secret;
    }

    private static Optional<Secret> readOrFailStartup(Path file) {
        try {
            return Secret.read(file);
        } catch (IOException e) {
            throw new StartupException(
                    "The secret of the embedded ZooKeeper cannot be read (" + e + ").",
                    "Run this as the broker's user.",
                    e);
        }
    }
}
