package dev.klamm.security;

import static dev.klamm.testing.AclCluster.acl;
import static dev.klamm.testing.AclCluster.done;
import static org.apache.kafka.clients.admin.ScramMechanism.SCRAM_SHA_512;
import static org.apache.kafka.common.acl.AclOperation.WRITE;
import static org.apache.kafka.common.acl.AclPermissionType.ALLOW;
import static org.apache.kafka.common.resource.ResourceType.TOPIC;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.klamm.testing.Clients;
import dev.klamm.testing.LocalCluster;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.UserScramCredentialDeletion;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.errors.PolicyViolationException;
import org.apache.kafka.common.errors.SaslAuthenticationException;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The manual's steps for a new password of the brokers, on three brokers with ACLs, while a producer writes. */
@Tag("faults")
class PasswordRotationTest {
    private static final String PLAIN_JAAS = "listener.name.secure.plain.sasl.jaas.config";
    private static final String SCRAM_JAAS = "listener.name.secure.scram-sha-512.sasl.jaas.config";
    private static final String PEOPLE = " user_admin=secret user_app=secret;";
    private static final String OLD = "username=broker password=old";
    private static final String NEW = "username=broker2 password=new";
    private static final String BEFORE = "User:broker;User:admin";
    private static final String MEANWHILE = "User:broker;User:broker2;User:admin";
    private static final String AFTER = "User:broker2;User:admin";

    private final List<String> acknowledged = new CopyOnWriteArrayList<>();
    private final AtomicBoolean writing = new AtomicBoolean(true);
    private CompletableFuture<Void> writer;
    private LocalCluster cluster;

    @AfterEach
    void stop() {
        writing.set(false);
        cluster.close();
    }

    @Test
    void withScram() {
        start("SCRAM-SHA-512", SecurityFixture.PLAIN + PEOPLE);

        roll(Map.of("super.users", MEANWHILE));
        assertThatThrownBy(this::deleteOldUser).isInstanceOf(PolicyViolationException.class);
        roll(Map.of(SCRAM_JAAS, SecurityFixture.SCRAM + NEW + ";"));
        deleteOldUser();

        assertNothingWasLostAndTheOldLoginIsRefused("SCRAM-SHA-512");
    }

    @Test
    void withPlain() {
        start("PLAIN", SecurityFixture.PLAIN + OLD + " user_broker=old" + PEOPLE);
        String both = " user_broker=old user_broker2=new" + PEOPLE;

        roll(Map.of("super.users", MEANWHILE, PLAIN_JAAS, SecurityFixture.PLAIN + OLD + both));
        roll(Map.of(PLAIN_JAAS, SecurityFixture.PLAIN + NEW + both));
        roll(Map.of("super.users", AFTER, PLAIN_JAAS, SecurityFixture.PLAIN + NEW + " user_broker2=new" + PEOPLE));

        assertNothingWasLostAndTheOldLoginIsRefused("PLAIN");
    }

    /** Logins end every two seconds, so no connection from before a step hides a login that would now fail. */
    private void start(String mechanism, String plainEntry) {
        Map<String, String> settings = Map.of(
                "sasl.enabled.mechanisms",
                "PLAIN,SCRAM-SHA-512",
                "sasl.mechanism.inter.broker.protocol",
                mechanism,
                PLAIN_JAAS,
                plainEntry,
                SCRAM_JAAS,
                SecurityFixture.SCRAM + OLD + ";",
                "connections.max.reauth.ms",
                "2000",
                "authorizer.class.name",
                "kafka.security.authorizer.AclAuthorizer",
                "super.users",
                BEFORE);
        cluster = SecurityFixture.planned(3, settings, "SECURE:SASL_PLAINTEXT");
        cluster.startAll();
        as("admin").createTopic(new NewTopic("orders", 1, (short) 3));
        try (Admin admin = as("admin").admin()) {
            done(admin.createAcls(List.of(acl(ALLOW, "app", WRITE, TOPIC, "orders")))
                    .all());
        }
        awaitAllReady();
        writer = CompletableFuture.runAsync(this::write, task -> new Thread(task).start());
    }

    private void write() {
        try (KafkaProducer<String, String> producer = as("app").producer(Map.of("linger.ms", "10"))) {
            while (writing.get()) {
                String value = Integer.toString(acknowledged.size());
                producer.send(new ProducerRecord<>("orders", value)).get();
                acknowledged.add(value);
            }
        } catch (Exception e) {
            throw new AssertionError("A write failed.", e);
        }
    }

    /** Writes must go on while each broker is down, which needs both other brokers. */
    private void roll(Map<String, String> changes) {
        for (int id : cluster.plan().ids()) {
            cluster.stopBroker(id);
            awaitWrites();
            cluster.plan().settings(id).putAll(changes);
            cluster.startBroker(id);
            awaitAllReady();
        }
    }

    private void deleteOldUser() {
        try (Admin admin = as("admin").admin()) {
            done(admin.alterUserScramCredentials(List.of(new UserScramCredentialDeletion("broker", SCRAM_SHA_512)))
                    .all());
        }
    }

    private void assertNothingWasLostAndTheOldLoginIsRefused(String mechanism) {
        Clients old = SecurityFixture.clients(
                cluster, "SECURE", SecurityFixture.login("SASL_PLAINTEXT", mechanism, "broker", "old"));
        await().atMost(Clients.TIMEOUT)
                .untilAsserted(
                        () -> SecurityFixture.assertRefused(old).isInstanceOf(SaslAuthenticationException.class));
        awaitWrites();
        awaitAllReady();
        writing.set(false);
        writer.join();
        assertThat(as("admin").read("orders", 0)).isEqualTo(acknowledged);
    }

    private void awaitWrites() {
        int wanted = acknowledged.size() + 3;
        await().atMost(Clients.TIMEOUT)
                .pollInterval(Duration.ofMillis(10))
                .until(() -> acknowledged.size() >= wanted || writer.isDone());
        assertThat(writer).isNotDone();
    }

    private void awaitAllReady() {
        await().atMost(Clients.TIMEOUT)
                .pollInterval(Duration.ofMillis(10))
                .until(() -> cluster.plan().ids().stream()
                        .allMatch(id -> cluster.broker(id).isReady()));
    }

    private Clients as(String user) {
        return new Clients(
                cluster.bootstrapServers(), SecurityFixture.login("SASL_PLAINTEXT", "PLAIN", user, "secret"));
    }
}
