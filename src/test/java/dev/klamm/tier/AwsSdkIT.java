package dev.klamm.tier;

import static org.assertj.core.api.Assertions.assertThat;

import dev.klamm.testing.BrokerProcess;
import dev.klamm.testing.ClusterPlan;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Tests the AWS SDK in the jar, and when it is loaded. A broker probes its store with a write, a read and a deletion.
 */
class AwsSdkIT {
    private static final String URI = "s3://" + MockAws.BUCKET + "/cluster";

    @TempDir
    Path root;

    private final Map<String, String> environment = new HashMap<>();
    private MockAws aws;

    @BeforeEach
    void leaveTheSdkNothingButTheMock() throws IOException {
        aws = new MockAws();
        // With no region, the SDK would turn to Amazon's global STS.
        environment.put("AWS_REGION", "us-east-1");
        environment.put("AWS_ENDPOINT_URL_STS", aws.endpoint());
        environment.put("AWS_CONFIG_FILE", "/dev/null");
        environment.put("AWS_SHARED_CREDENTIALS_FILE", "/dev/null");
        // Should a later SDK ignore that endpoint, it will find no address for Amazon's.
        Path hosts = Files.writeString(root.resolve("hosts"), "127.0.0.1 localhost\n");
        environment.put("JAVA_TOOL_OPTIONS", "-Djdk.net.hosts.file=" + hosts);
    }

    @AfterEach
    void stop() {
        aws.close();
    }

    @Test
    void aWebIdentityIsExchangedForTheCredentialsThatSign() throws IOException {
        presentToken(MockAws.IDENTITY_TOKEN);

        try (BrokerProcess broker = launch(URI).awaitBanner()) {
            assertThat(aws.allowed)
                    .as(broker.output())
                    .containsExactly("AssumeRoleWithWebIdentity", "PUT", "GET", "DELETE");
        }
    }

    @Test
    void aProfileAssumesItsRole() throws IOException {
        Path profiles = Files.writeString(
                root.resolve("config"), """
                [profile broker]
                role_arn = %s
                source_profile = user

                [profile user]
                aws_access_key_id = %s
                aws_secret_access_key = %s
                """.formatted(MockAws.ROLE, MockAws.USER_KEY, MockAws.USER_SECRET));
        environment.put("AWS_CONFIG_FILE", profiles.toString());
        environment.put("AWS_PROFILE", "broker");

        try (BrokerProcess broker = launch(URI).awaitBanner()) {
            assertThat(aws.allowed).as(broker.output()).containsExactly("AssumeRole", "PUT", "GET", "DELETE");
        }
    }

    @Test
    void aTokenThatStsRefusesIsNamedButNotShown() throws IOException {
        presentToken("another-token");

        try (BrokerProcess broker = launch(URI).awaitBanner()) {
            assertThat(broker.output())
                    .contains(URI + " does not work", "Who is this?")
                    .doesNotContain("another-token");
            assertThat(aws.allowed).isEmpty();
        }
    }

    @Test
    void aWrongBucketStopsTheStart() throws IOException {
        presentToken(MockAws.IDENTITY_TOKEN);

        try (BrokerProcess broker = launch("s3://absent")) {
            assertThat(broker.awaitExit()).isNotZero();
            assertThat(broker.output()).contains("s3://absent cannot be used", "The bucket does not exist.");
        }
    }

    @Test
    void aDirectoryLoadsNothingOfTheSdk() throws IOException {
        Path loaded = root.resolve("classes.log");
        environment.merge("JAVA_TOOL_OPTIONS", " -Xlog:class+load:file=" + loaded, String::concat);

        try (BrokerProcess broker = launch(root.toUri().toString()).awaitBanner()) {
            broker.terminate();
        }

        assertThat(Files.readAllLines(loaded))
                .anyMatch(line -> line.contains(DirectoryStore.class.getName()))
                .noneMatch(line -> line.contains("software.amazon"));
    }

    private void presentToken(String token) throws IOException {
        Path file = Files.writeString(root.resolve("token"), token);
        environment.put("AWS_WEB_IDENTITY_TOKEN_FILE", file.toString());
        environment.put("AWS_ROLE_ARN", MockAws.ROLE);
    }

    private BrokerProcess launch(String uri) {
        Map<String, String> settings = TieredTopicFixture.brokerSettings(uri);
        settings.put("remote.log.storage.s3.endpoint", aws.endpoint());
        settings.put("remote.log.storage.s3.path.style", "true");
        List<String> arguments = BrokerProcess.overrides(new ClusterPlan(root, 1, settings).settings(1));
        return BrokerProcess.launch(Path.of(""), environment, arguments);
    }
}
