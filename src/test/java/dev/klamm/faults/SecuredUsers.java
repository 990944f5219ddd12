package dev.klamm.faults;

import static java.util.function.Function.identity;
import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.klamm.testing.Clients;
import dev.klamm.testing.Ports;
import dev.klamm.testing.TestCertificateAuthority;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.ScramCredentialInfo;
import org.apache.kafka.clients.admin.ScramMechanism;
import org.apache.kafka.clients.admin.UserScramCredentialUpsertion;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.acl.AccessControlEntry;
import org.apache.kafka.common.acl.AclBinding;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.acl.AclPermissionType;
import org.apache.kafka.common.errors.TopicAuthorizationException;
import org.apache.kafka.common.quota.ClientQuotaAlteration;
import org.apache.kafka.common.quota.ClientQuotaEntity;
import org.apache.kafka.common.quota.ClientQuotaFilter;
import org.apache.kafka.common.resource.PatternType;
import org.apache.kafka.common.resource.ResourcePattern;
import org.apache.kafka.common.resource.ResourceType;

/** A SASL_SSL listener that the brokers use among themselves, and SCRAM users on it with an ACL and a quota each. */
final class SecuredUsers {
    static final String SUPER_USER_LOGIN = "broker:secret";

    private static final String QUOTA = "consumer_byte_rate";
    private static final double BYTES_PER_SECOND = 123_456;
    private static final String SCRAM = "org.apache.kafka.common.security.scram.ScramLoginModule required";
    private static final String PLAIN = "org.apache.kafka.common.security.plain.PlainLoginModule required";

    private final TestCertificateAuthority authority;
    private final List<String> addresses = new ArrayList<>();
    private final List<String> users = new ArrayList<>();

    SecuredUsers(Path directory) {
        authority = new TestCertificateAuthority(directory);
    }

    /** For one more broker. Clients at the plain port may do anything. */
    List<String> settings(int plainPort) {
        String address = "127.0.0.1:" + Ports.free();
        addresses.add(address);
        List<String> lines = new ArrayList<>(List.of(
                "listeners=PLAINTEXT://127.0.0.1:" + plainPort + ",SASL_SSL://" + address,
                "security.inter.broker.protocol=SASL_SSL",
                "sasl.enabled.mechanisms=PLAIN,SCRAM-SHA-256",
                "sasl.mechanism.inter.broker.protocol=PLAIN",
                "listener.name.sasl_ssl.plain.sasl.jaas.config=" + PLAIN
                        + " username=\"broker\" password=\"secret\" user_broker=\"secret\";",
                "listener.name.sasl_ssl.scram-sha-256.sasl.jaas.config=" + SCRAM + ";",
                "authorizer.class.name=kafka.security.authorizer.AclAuthorizer",
                "super.users=User:broker;User:ANONYMOUS"));
        authority.trustSettings().forEach((key, value) -> lines.add(key + "=" + value));
        authority.issue("CN=broker").keySettings().forEach((key, value) -> lines.add(key + "=" + value));
        return lines;
    }

    /** Creates a user that may describe the producer's topic, and waits until every broker lets it. */
    void addUser(MixedCluster mixed) throws Exception {
        // The name is one that ZooKeeper stores escaped.
        String user = "user" + users.size() + "@example.com";
        users.add(user);
        Admin admin = mixed.cluster().admin();
        var hashing = new ScramCredentialInfo(ScramMechanism.SCRAM_SHA_256, 4096);
        admin.alterUserScramCredentials(List.of(new UserScramCredentialUpsertion(user, hashing, "secret")))
                .all()
                .get();
        admin.createAcls(List.of(new AclBinding(
                        new ResourcePattern(ResourceType.TOPIC, FaultFixture.TOPIC, PatternType.LITERAL),
                        new AccessControlEntry("User:" + user, "*", AclOperation.DESCRIBE, AclPermissionType.ALLOW))))
                .all()
                .get();
        admin.alterClientQuotas(List.of(new ClientQuotaAlteration(
                        entity(user), List.of(new ClientQuotaAlteration.Op(QUOTA, BYTES_PER_SECOND)))))
                .all()
                .get();
        mixed.await("every broker to let " + user + " in", () -> canLogIn(user));
    }

    /** Every broker must lead a partition of the producer's topic, so that each is tested. */
    void verify(MixedCluster mixed) throws Exception {
        assertThat(users).allMatch(this::canLogIn);
        try (Admin admin = loginOf(users.get(0))) {
            assertThatThrownBy(() -> admin.listOffsets(Map.of(TransferChecker.PROGRESS, OffsetSpec.latest()))
                            .all()
                            .get())
                    .hasCauseInstanceOf(TopicAuthorizationException.class);
        }
        assertThat(mixed.cluster()
                        .admin()
                        .describeClientQuotas(ClientQuotaFilter.all())
                        .entities()
                        .get())
                .isEqualTo(users.stream().collect(toMap(SecuredUsers::entity, any -> Map.of(QUOTA, BYTES_PER_SECOND))));
    }

    private boolean canLogIn(String user) {
        try (Admin admin = loginOf(user)) {
            admin.listOffsets(IntStream.range(0, FaultFixture.PARTITIONS)
                            .mapToObj(index -> new TopicPartition(FaultFixture.TOPIC, index))
                            .collect(toMap(identity(), any -> OffsetSpec.earliest())))
                    .all()
                    .get();
            return true;
        } catch (ExecutionException | InterruptedException refused) {
            return false;
        }
    }

    private Admin loginOf(String user) {
        Map<String, String> settings = new HashMap<>(authority.trustSettings());
        settings.put("security.protocol", "SASL_SSL");
        settings.put("sasl.mechanism", "SCRAM-SHA-256");
        settings.put("sasl.jaas.config", SCRAM + " username=\"" + user + "\" password=\"secret\";");
        return new Clients(String.join(",", addresses), settings).admin();
    }

    private static ClientQuotaEntity entity(String user) {
        return new ClientQuotaEntity(Map.of(ClientQuotaEntity.USER, user));
    }
}
