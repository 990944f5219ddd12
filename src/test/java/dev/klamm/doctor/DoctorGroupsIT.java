package dev.klamm.doctor;

import static dev.klamm.testing.AclCluster.done;
import static org.assertj.core.api.Assertions.assertThat;

import dev.klamm.cli.tool.CommandRunner;
import dev.klamm.testing.Clients;
import dev.klamm.testing.LocalCluster;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The findings come from samples ten seconds apart, so one cluster has all the faults at once, beside a healthy load. */
@Tag("faults")
class DoctorGroupsIT {
    private static final String HUNDRED_BYTES = "x".repeat(100);
    private static final long HOUR_MS = 3_600_000;

    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final List<Future<?>> applications = new ArrayList<>();
    private volatile boolean running = true;
    private Clients clients;

    @Test
    void eachFaultIsFoundAndEndsWithItsCommand() throws Exception {
        try (LocalCluster cluster = LocalCluster.start(
                        1,
                        Map.of(
                                "transaction.state.log.num.partitions", "1",
                                "group.initial.rebalance.delay.ms", "0",
                                "group.consumer.min.heartbeat.interval.ms", "200",
                                "group.consumer.heartbeat.interval.ms", "200"));
                Admin admin = cluster.clients().admin()) {
            clients = cluster.clients();
            var doctor = new Findings(cluster.bootstrapServers());
            CommandRunner klamm = doctor.klamm();
            List.of("stuck", "ledger", "trimmed", "busy", "quiet").forEach(topic -> clients.createTopic(topic, 1, 1));
            begin("lost", "stuck").close(Duration.ZERO);
            cluster.stopBroker(1);
            LocalCluster.delete(cluster.plan().logDir(1).resolve("__transaction_state-0"));
            cluster.startAll();

            KafkaProducer<String, String> payer = begin("payer", "ledger");
            try {
                run(() -> read("billing", "ledger", Map.of(), 0));
                run(() -> read("slow-classic", "quiet", slowClient("classic"), 1000));
                run(() -> read("slow-new", "quiet", slowClient("consumer"), 1000));
                run(this::writeInShortTransactions);
                run(() -> read("healthy", "busy", Map.of(), 0));
                fallBehind(
                        admin,
                        new NewTopic("aging", 1, (short) 1).configs(Map.of("retention.ms", "" + 10 * HOUR_MS)),
                        9 * HOUR_MS);
                fallBehind(admin, new NewTopic("small", 1, (short) 1).configs(Map.of("retention.bytes", "20000")), 0);
                fallBehind(
                        admin,
                        new NewTopic("roomy", 1, (short) 1).configs(Map.of("retention.bytes", "200000")),
                        HOUR_MS);
                fill("trimmed", 0);
                commit(admin, "trimmed");
                done(admin.deleteRecords(Map.of(new TopicPartition("trimmed", 0), RecordsToDelete.beforeOffset(502)))
                        .all());

                Finding open = doctor.await("openTransaction");
                assertThat(open.message()).isEqualTo("The transaction of payer holds back the group billing.");
                Finding hanging = doctor.await("hangingTransaction");
                assertThat(hanging.message()).isEqualTo("A hanging transaction holds back the readers of stuck.");
                Finding deleted = doctor.await("deletedUnread");
                assertThat(deleted.message())
                        .startsWith("402 records of trimmed were deleted before the group of-trimmed");
                Finding byTime = doctor.await("retentionNearGroup", each -> "of-aging".equals(each.group()));
                assertThat(byTime.cause()).contains("retention.ms");
                Finding bySize = doctor.await("retentionNearGroup", each -> "of-small".equals(each.group()));
                assertThat(bySize.cause()).contains("retention.bytes");
                for (String group : List.of("slow-classic", "slow-new")) {
                    assertThat(doctor.await("groupRebalancing", each -> group.equals(each.group()))
                                    .cause())
                            .contains("The client sleeper at 127.0.0.1", "max.poll.interval.ms");
                }
                assertThat(Findings.ofTheCluster(doctor.now().findings()))
                        .as(klamm.run("doctor").out())
                        .hasSize(7);

                List.of(open, hanging, deleted).forEach(finding -> doctor.follow(finding, " --yes"));
                doctor.follow(byTime, "");
                klamm.ok("groups delete of-small --yes");
                List.of("openTransaction", "hangingTransaction", "deletedUnread", "retentionNearGroup")
                        .forEach(doctor::awaitNo);
            } finally {
                running = false;
                payer.close(Duration.ZERO);
                threads.shutdown();
            }
            for (Future<?> application : applications) {
                application.get(Clients.TIMEOUT.toSeconds(), TimeUnit.SECONDS);
            }
        }
    }

    private void run(Runnable application) {
        applications.add(threads.submit(application));
    }

    private static Map<String, String> slowClient(String protocol) {
        return Map.of(
                "group.protocol", protocol,
                "client.id", "sleeper",
                "max.poll.interval.ms", "500",
                "enable.auto.commit", "false");
    }

    /** Takes {@code workMs} between polls. */
    private void read(String group, String topic, Map<String, String> settings, long workMs) {
        Map<String, String> all = new HashMap<>(settings);
        all.putAll(Map.of("group.id", group, "isolation.level", "read_committed"));
        if ("classic".equals(settings.get("group.protocol"))) {
            all.put("heartbeat.interval.ms", "100");
        }
        try (KafkaConsumer<String, String> consumer = clients.consumer(all)) {
            consumer.subscribe(List.of(topic));
            while (running) {
                consumer.poll(Duration.ofMillis(400));
                pause(workMs);
            }
        }
    }

    private void writeInShortTransactions() {
        try (KafkaProducer<String, String> producer = begin("brisk", "busy")) {
            while (running) {
                pause(100);
                producer.commitTransaction();
                producer.beginTransaction();
                assertThat(producer.send(new ProducerRecord<>("busy", "next"))).succeedsWithin(Clients.TIMEOUT);
            }
        }
    }

    private KafkaProducer<String, String> begin(String id, String topic) {
        KafkaProducer<String, String> producer =
                clients.producer(Map.of("transactional.id", id, "transaction.timeout.ms", "600000"));
        producer.initTransactions();
        producer.beginTransaction();
        assertThat(producer.send(new ProducerRecord<>(topic, id))).succeedsWithin(Clients.TIMEOUT);
        return producer;
    }

    private void fallBehind(Admin admin, NewTopic topic, long ageMs) {
        clients.createTopic(topic);
        fill(topic.name(), ageMs);
        commit(admin, topic.name());
    }

    private void fill(String topic, long ageMs) {
        try (KafkaProducer<String, String> producer = clients.producer()) {
            var record = new ProducerRecord<String, String>(
                    topic, 0, System.currentTimeMillis() - ageMs, null, HUNDRED_BYTES);
            var acks = Stream.generate(() -> producer.send(record)).limit(502).toList();
            acks.forEach(ack -> assertThat(ack).succeedsWithin(Clients.TIMEOUT));
        }
    }

    private static void commit(Admin admin, String topic) {
        var offsets = Map.of(new TopicPartition(topic, 0), new OffsetAndMetadata(100));
        done(admin.alterConsumerGroupOffsets("of-" + topic, offsets).all());
    }

    private static void pause(long ms) {
        try {
            Thread.sleep(ms);
        } catch (InterruptedException e) {
            throw new IllegalStateException(e);
        }
    }
}
