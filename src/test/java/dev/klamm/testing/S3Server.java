package dev.klamm.testing;

import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.StaticCredentialsProvider;
import software.amazon.awssdk.core.checksums.RequestChecksumCalculation;
import software.amazon.awssdk.core.sync.RequestBody;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.s3.S3Client;

/** SeaweedFS on loopback, with one bucket and fixed credentials. {@code .ci/install-s3} installs it. */
public final class S3Server implements AutoCloseable {
    public static final String BUCKET = "klamm";

    private static final String ACCESS_KEY = "test-access-key";
    private static final String SECRET_KEY = "test-secret-key";

    /** A broker's environment, which keeps the AWS SDK from looking for credentials anywhere else. */
    public static final Map<String, String> ENVIRONMENT = Map.of(
            "AWS_ACCESS_KEY_ID", ACCESS_KEY,
            "AWS_SECRET_ACCESS_KEY", SECRET_KEY,
            "AWS_SESSION_TOKEN", "",
            "AWS_CONFIG_FILE", "/dev/null",
            "AWS_SHARED_CREDENTIALS_FILE", "/dev/null",
            "AWS_EC2_METADATA_DISABLED", "true");

    private final String endpoint;
    private final S3Client client;
    private final ChildProcess server;

    public S3Server(Path directory) throws IOException {
        System.setProperty("aws.disableEc2Metadata", "true");
        Files.createDirectories(directory);
        Path identities = Files.writeString(directory.resolve("s3.json"), """
                {"identities": [{"name": "test", "actions": ["Admin", "Read", "Write", "List"],
                  "credentials": [{"accessKey": "%s", "secretKey": "%s"}]}]}
                """.formatted(ACCESS_KEY, SECRET_KEY));
        int port = Ports.free();
        endpoint = "http://127.0.0.1:" + port;
        List<String> command = new ArrayList<>(
                List.of(Path.of("target/s3/bin/weed").toAbsolutePath().toString(), "server", "-dir=" + directory));
        command.addAll(
                List.of("-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-s3.ip.bind=127.0.0.1", "-master.telemetry=false"));
        command.addAll(List.of(
                "-master.peers=none", "-volume.max=100", "-volume.minFreeSpace=0", "-master.volumeSizeLimitMB=1000"));
        command.addAll(List.of("-s3", "-s3.config=" + identities, "-s3.port=" + port, "-s3.port.iceberg=0"));
        for (String name : List.of("master.port", "volume.port", "filer.port")) {
            command.addAll(List.of("-" + name + "=" + Ports.free(), "-" + name + ".grpc=" + Ports.free()));
        }
        command.add("-s3.port.grpc=" + Ports.free());
        server = new ChildProcess(
                new ProcessBuilder(command).directory(directory.toFile()).redirectErrorStream(true),
                directory.resolve("weed.log"));
        client = S3Client.builder()
                .endpointOverride(URI.create(endpoint))
                .region(Region.US_EAST_1)
                .forcePathStyle(true)
                .requestChecksumCalculation(RequestChecksumCalculation.WHEN_REQUIRED)
                .credentialsProvider(
                        StaticCredentialsProvider.create(AwsBasicCredentials.create(ACCESS_KEY, SECRET_KEY)))
                .build();
    }

    public S3Client client() {
        return client;
    }

    /** What a broker needs besides the store's URI. */
    public Map<String, String> brokerSettings() {
        return Map.of("remote.log.storage.s3.endpoint", endpoint, "remote.log.storage.s3.path.style", "true");
    }

    /** Starts the server, and returns once the bucket accepts a write. */
    public void start() throws IOException {
        server.start();
        await().atMost(Clients.TIMEOUT).pollInSameThread().ignoreExceptions().until(() -> {
            if (client.listBuckets().buckets().isEmpty()) {
                client.createBucket(create -> create.bucket(BUCKET));
            }
            return client.putObject(put -> put.bucket(BUCKET).key("ready"), RequestBody.fromBytes(new byte[4096]))
                    != null;
        });
    }

    /** While it is frozen, requests hang. */
    public void setFrozen(boolean frozen) {
        if (frozen) {
            server.freeze();
        } else {
            server.thaw();
        }
    }

    public void kill() {
        server.kill();
    }

    @Override
    public void close() {
        kill();
        client.close();
    }
}
