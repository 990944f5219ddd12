package dev.klamm.testing;

import static org.apache.kafka.common.acl.AclPermissionType.ALLOW;
import static org.apache.kafka.common.acl.AclPermissionType.DENY;
import static org.apache.kafka.common.resource.PatternType.LITERAL;
import static org.apache.kafka.common.resource.PatternType.PREFIXED;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletionException;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.acl.AccessControlEntry;
import org.apache.kafka.common.acl.AclBinding;
import org.apache.kafka.common.acl.AclBindingFilter;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.acl.AclPermissionType;
import org.apache.kafka.common.resource.ResourcePattern;
import org.apache.kafka.common.resource.ResourceType;

/**
 * Brokers with ACLs on. On the SASL listener, the users root (a super user), alice and bob log in with the password
 * {@code NAME-password}. On the plaintext listener everyone is {@code User:ANONYMOUS}.
 */
public final class AclCluster implements AutoCloseable {
    public static final String ANONYMOUS = "ANONYMOUS";

    private static final String PLAIN =
            "org.apache.kafka.common.security.plain.PlainLoginModule required username=\"%1$s\" password=\"%1$s-password\"";

    private final LocalCluster cluster;
    private final Map<Integer, Integer> openPorts = new HashMap<>();
    private final Admin root;

    public AclCluster(int brokers, Map<String, String> overrides) {
        cluster = LocalCluster.planned(brokers, overrides);
        for (int id : cluster.plan().ids()) {
            openPorts.put(id, Ports.free());
            Map<String, String> settings = cluster.plan().settings(id);
            settings.put(
                    "listeners",
                    "SASL_PLAINTEXT://127.0.0.1:" + Ports.free() + ",PLAINTEXT://127.0.0.1:" + openPort(id));
            settings.put("inter.broker.listener.name", "SASL_PLAINTEXT");
            settings.put("sasl.mechanism.inter.broker.protocol", "PLAIN");
            settings.put("sasl.enabled.mechanisms", "PLAIN,SCRAM-SHA-256,SCRAM-SHA-512");
            settings.put(
                    "listener.name.sasl_plaintext.plain.sasl.jaas.config",
                    PLAIN.formatted("root")
                            + " user_root=\"root-password\" user_alice=\"alice-password\" user_bob=\"bob-password\";");
            settings.put("authorizer.class.name", "kafka.security.authorizer.AclAuthorizer");
            settings.put("super.users", "User:nobody; User:root");
        }
        try {
            cluster.startAll();
        } catch (RuntimeException e) {
            cluster.close();
            throw e;
        }
        root = admin("root");
    }

    public LocalCluster cluster() {
        return cluster;
    }

    public int openPort(int id) {
        return openPorts.get(id);
    }

    public Admin root() {
        return root;
    }

    public Admin admin(String user) {
        return Admin.create(login(user));
    }

    /** The client settings for this user, in a mutable map. */
    public Map<String, Object> login(String user) {
        return new HashMap<>(Map.of(
                "bootstrap.servers", cluster.bootstrapServers(),
                "security.protocol", "SASL_PLAINTEXT",
                "sasl.mechanism", "PLAIN",
                "sasl.jaas.config", PLAIN.formatted(user) + ";",
                "retry.backoff.ms", "20"));
    }

    public void createTopics(String... names) {
        done(root.createTopics(Stream.of(names)
                        .map(name -> new NewTopic(name, 1, (short) 1))
                        .toList())
                .all());
    }

    /**
     * Creates ALLOW ACLs. With a single broker they are in effect on return. A name that ends in a hyphen is a prefix.
     */
    public void allow(String user, ResourceType type, String name, AclOperation... operations) {
        done(root.createAcls(Stream.of(operations)
                        .map(operation -> acl(ALLOW, user, operation, type, name))
                        .toList())
                .all());
    }

    public void deny(String user, ResourceType type, String name, AclOperation operation) {
        done(root.createAcls(List.of(acl(DENY, user, operation, type, name))).all());
    }

    public void removeAcls() {
        done(root.deleteAcls(List.of(AclBindingFilter.ANY)).all());
    }

    public static AclBinding acl(
            AclPermissionType permission, String user, AclOperation operation, ResourceType type, String name) {
        return new AclBinding(
                new ResourcePattern(type, name, name.endsWith("-") ? PREFIXED : LITERAL),
                new AccessControlEntry("User:" + user, "*", operation, permission));
    }

    /** Waits for the result, and throws the client's own exception unwrapped. */
    public static <T> T done(KafkaFuture<T> future) {
        try {
            return future.toCompletionStage().toCompletableFuture().join();
        } catch (CompletionException e) {
            throw (RuntimeException) e.getCause();
        }
    }

    /** Writes the user's login into the folder, as a file for {@code --command-config}. */
    public Path loginFile(Path folder, String user) throws IOException {
        return Files.write(
                folder.resolve(user + ".properties"),
                login(user).entrySet().stream().map(Object::toString).toList());
    }

    @Override
    public void close() {
        root.close(Duration.ZERO);
        cluster.close();
    }
}
