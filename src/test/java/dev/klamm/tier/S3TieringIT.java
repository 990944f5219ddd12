package dev.klamm.tier;

import static dev.klamm.tier.TieredTopicFixture.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.klamm.config.BrokerConfig;
import dev.klamm.testing.BrokerProcess;
import dev.klamm.testing.Clients;
import dev.klamm.testing.ClusterPlan;
import dev.klamm.testing.LocalCluster;
import dev.klamm.testing.S3Server;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.IntSupplier;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.common.ElectionType;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import software.amazon.awssdk.core.sync.RequestBody;

/** Brokers as processes against a real S3 server. Broker 1 holds ZooKeeper. */
@Tag("external")
class S3TieringIT {
    /** More than one part of an upload. */
    private static final int SEGMENT_BYTES = 9 << 20;

    private static final int VALUE_BYTES = 100_000;

    @TempDir
    Path root;

    private final List<BrokerProcess> brokers = new ArrayList<>();
    private S3Server s3;

    @AfterEach
    void stop() {
        brokers.forEach(BrokerProcess::close);
        s3.close();
    }

    @Test
    void everyRecordOutlastsTheLossOfALeaderOfTheStoreAndOfADisk() throws Exception {
        s3 = new S3Server(root.resolve("s3"));
        s3.start();
        Map<String, String> settings = TieredTopicFixture.brokerSettings("s3://" + S3Server.BUCKET + "/cluster");
        settings.putAll(s3.brokerSettings());
        settings.put("remote.log.reader.cache.bytes", Integer.toString(16 << 20));
        var plan = new ClusterPlan(root, 2, settings);
        BrokerProcess survivor = launch(plan.settings(1), Map.of());
        BrokerProcess leader = launch(plan.settings(2), Map.of()).awaitBanner();
        survivor.awaitBanner();
        var clients = new Clients(plan.bootstrapServers());
        try (Admin admin = clients.admin()) {
            var topic = new TieredTopicFixture(clients, admin, "kept", List.of(2, 1), SEGMENT_BYTES);
            topic.write(200, VALUE_BYTES);
            topic.awaitLocalStartPast(150);

            s3.setFrozen(true);
            topic.write(100, VALUE_BYTES);
            topic.awaitInSync(2);
            assertThat(topic.offset(OffsetSpec.latestTiered())).isLessThan(200);
            leader.kill();
            s3.setFrozen(false);
            topic.awaitLocalStartPast(250);

            readWhileTheStoreRestarts(clients, topic, survivor);

            LocalCluster.delete(plan.logDir(2));
            launch(plan.settings(2), Map.of()).awaitBanner();
            topic.awaitInSync(2);
            assertThat(plan.logDir(2).resolve("kept-0/00000000000000000000.log"))
                    .doesNotExist();
            admin.electLeaders(ElectionType.PREFERRED, Set.of(topic.partition))
                    .partitions()
                    .get();
            eventually(() -> topic.describe().partitions().get(0).leader().id() == 2);
            assertThat(topic.read().equals(topic.written)).isTrue();

            String folder = "cluster/" + topic.describe().topicId() + "/";
            s3.client()
                    .createMultipartUpload(
                            create -> create.bucket(S3Server.BUCKET).key(folder + "unfinished"));
            // Three objects for each segment, the manifest, and this upload: the killed leader left nothing.
            eventually(() -> countIn(folder) == 3 * 3 + 1 + 1);
            admin.deleteTopics(List.of("kept")).all().get();
            eventually(() -> countIn(folder) == 0);
        }

        Map<String, String> third = new ClusterPlan(root.resolve("wrong"), 1, settings).settings(1);
        BrokerProcess wrongKey = launch(third, Map.of("AWS_SECRET_ACCESS_KEY", "wrong"));
        assertThat(wrongKey.awaitExit()).isNotZero();
        assertThat(wrongKey.output()).contains("s3://klamm/cluster cannot be used", "403");
    }

    @Test
    void aListingGoesOnPastItsFirstPage() throws Exception {
        int pageSize = 1000;
        s3 = new S3Server(root.resolve("s3"));
        s3.start();
        IntStream.rangeClosed(0, pageSize)
                .parallel()
                .forEach(n -> s3.client()
                        .putObject(
                                put -> put.bucket(S3Server.BUCKET).key("cluster/many/%04d".formatted(n)),
                                RequestBody.empty()));
        var firstPage =
                s3.client().listObjectsV2(list -> list.bucket(S3Server.BUCKET).prefix("cluster/many/"));
        assertThat(firstPage.contents()).hasSize(pageSize);

        System.setProperty("aws.accessKeyId", S3Server.ENVIRONMENT.get("AWS_ACCESS_KEY_ID"));
        System.setProperty("aws.secretAccessKey", S3Server.ENVIRONMENT.get("AWS_SECRET_ACCESS_KEY"));
        try (ObjectStore store = S3Store.open(
                S3Server.BUCKET, "cluster", BrokerConfig.of(s3.brokerSettings()), S3Store.REQUEST_TIMEOUT)) {
            assertThat(store.list("")).containsExactly("many/");
            assertThat(store.list("many/")).hasSize(pageSize + 1).contains("many/" + pageSize);
            assertThat(store.deleteIf("many/", key -> key.equals("many/" + pageSize)))
                    .isOne();
        } finally {
            System.clearProperty("aws.accessKeyId");
            System.clearProperty("aws.secretAccessKey");
        }
    }

    private void readWhileTheStoreRestarts(Clients clients, TieredTopicFixture topic, BrokerProcess leader)
            throws Exception {
        List<String> read = new ArrayList<>();
        try (var consumer = clients.consumer(Map.of("auto.offset.reset", "none"))) {
            consumer.assign(List.of(topic.partition));
            consumer.seek(topic.partition, 0);
            IntSupplier poll = () -> {
                consumer.poll(Duration.ofMillis(20)).forEach(record -> read.add(record.value()));
                return read.size();
            };
            eventually(() -> poll.getAsInt() > 0);
            s3.kill();
            eventually(() -> poll.getAsInt() > 0 && leader.output().contains("Cannot read from the remote store"));
            topic.write(1, 10);
            s3.start();
            eventually(() -> poll.getAsInt() >= topic.written.size());
        }
        assertThat(read.equals(topic.written)).isTrue();
    }

    private int countIn(String folder) {
        return s3.client()
                        .listObjectsV2(list -> list.bucket(S3Server.BUCKET).prefix(folder))
                        .contents()
                        .size()
                + s3.client()
                        .listMultipartUploads(
                                list -> list.bucket(S3Server.BUCKET).prefix(folder))
                        .uploads()
                        .size();
    }

    private BrokerProcess launch(Map<String, String> settings, Map<String, String> overrides) {
        Map<String, String> environment = new HashMap<>(S3Server.ENVIRONMENT);
        environment.putAll(overrides);
        BrokerProcess broker = BrokerProcess.launch(Path.of(""), environment, BrokerProcess.overrides(settings));
        brokers.add(broker);
        return broker;
    }
}
