package dev.klamm.jmx;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.sun.tools.attach.VirtualMachine;
import dev.klamm.testing.Clients;
import dev.klamm.testing.KafkaRelease;
import dev.klamm.testing.KafkaSystem;
import dev.klamm.testing.KlammSystem;
import dev.klamm.testing.Ports;
import dev.klamm.testing.ProcessCluster;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.management.MBeanAttributeInfo;
import javax.management.MBeanServerConnection;
import javax.management.ObjectName;
import javax.management.remote.JMXConnector;
import javax.management.remote.JMXConnectorFactory;
import javax.management.remote.JMXServiceURL;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.io.TempDir;

/** Gives two brokers of Kafka 3.9 and two of Klamm the same traffic, and compares what jmx_exporter makes of them. */
@Tag("external")
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class JmxExporterIT {
    private static final String AGENT = absolute("target/jmx-exporter/jmx_prometheus_javaagent-1.0.1.jar");
    private static final String RULES = absolute("src/test/resources/jmx/exporter-rules.yml");
    private static final String LOOPBACK = "-Djava.rmi.server.hostname=127.0.0.1";

    /** The series whose values follow from the traffic. Those of the controller are summed, since either may be it. */
    private static final Pattern DETERMINED = Pattern.compile("kafka_("
            + "server_brokertopicmetrics_(messagesin|bytesin|bytesout|bytesrejected|replicationbytesout)persec_count"
            + "|server_brokertopicmetrics_(totalproduce|failedproduce|failedfetch)requestspersec_count"
            + "|network_requestmetrics_totaltimems_count\\{first=\"request=Produce\""
            + "|controller_controllerstats_uncleanleaderelectionspersec_count"
            + "|\\w+_value).*");

    /** The two systems use other versions of some requests, and their clients may meet other passing errors. */
    private static final Pattern BY_CHANCE = Pattern.compile(".*(name=|_)(?i:RequestsPerSec|ErrorsPerSec)[,_].*");

    /** Klamm serves them, and Kafka 3.9 on ZooKeeper does not. */
    private static final List<String> NEWER_REQUESTS = List.of(
            "DescribeTopicPartitions",
            "ListConfigResources",
            "GetTelemetrySubscriptions",
            "PushTelemetry",
            "ShareGroupHeartbeat",
            "ShareGroupDescribe",
            "ShareFetch",
            "ShareAcknowledge",
            "InitializeShareGroupState",
            "ReadShareGroupState",
            "WriteShareGroupState",
            "DeleteShareGroupState",
            "ReadShareGroupStateSummary",
            "StreamsGroupHeartbeat",
            "StreamsGroupDescribe",
            "DescribeShareGroupOffsets",
            "AlterShareGroupOffsets",
            "DeleteShareGroupOffsets",
            "StreamsGroupTopologyDescriptionUpdate");

    private record Monitored(ProcessCluster cluster, List<Integer> exporterPorts) {
        Map<String, Double> scrape(int broker) throws IOException {
            URI uri = URI.create("http://127.0.0.1:" + exporterPorts.get(broker) + "/metrics");
            Map<String, Double> series = new TreeMap<>();
            try (InputStream body = uri.toURL().openStream()) {
                new String(body.readAllBytes(), StandardCharsets.UTF_8)
                        .lines()
                        .filter(line -> line.startsWith("kafka_"))
                        .forEach(line -> series.put(
                                line.substring(0, line.lastIndexOf(' ')),
                                Double.valueOf(line.substring(line.lastIndexOf(' ') + 1))));
            }
            return series;
        }

        boolean hasTopicMetrics(int broker) throws IOException {
            return scrape(broker).containsKey("kafka_server_brokertopicmetrics_totalproducerequestspersec_count");
        }

        Map<String, Double> determinedValues(int brokers) throws IOException {
            Map<String, Double> values = new TreeMap<>();
            for (int broker = 0; broker < brokers; broker++) {
                for (var series : scrape(broker).entrySet()) {
                    String name = series.getKey();
                    if (DETERMINED.matcher(name).matches()) {
                        String key = name.startsWith("kafka_controller_") ? name : broker + " " + name;
                        values.merge(key, series.getValue(), Double::sum);
                    }
                }
            }
            return values;
        }

        VirtualMachine attach(int broker) throws Exception {
            return VirtualMachine.attach(
                    Long.toString(cluster.brokers().get(broker).process().pid()));
        }
    }

    private static Monitored kafka;
    private static Monitored klamm;

    @BeforeAll
    static void startAndSendTraffic(@TempDir Path dir) throws Exception {
        kafka = new Monitored(
                KafkaSystem.withJvmFlags(KafkaRelease.V3_9, KafkaRelease.cheapStartWith("-Xmx512m", LOOPBACK))
                        .prepare(Files.createDirectory(dir.resolve("kafka")), 2),
                Ports.free(2));
        klamm = klammWithExporter(Files.createDirectory(dir.resolve("klamm")));
        kafka.cluster.launch();
        klamm.cluster.launch();
        // Some counts begin only with the MBeans.
        klamm.cluster.await(
                "the MBeans", Duration.ofMillis(250), () -> klamm.hasTopicMetrics(0) && klamm.hasTopicMetrics(1));
        sendTraffic(klamm.cluster);
        sendTraffic(kafka.cluster);
        // The kit gives all of Kafka's brokers the same options, and each exporter needs a port of its own.
        for (int broker = 0; broker < 2; broker++) {
            VirtualMachine jvm = kafka.attach(broker);
            jvm.loadAgent(AGENT, exporterOptions(kafka.exporterPorts.get(broker)));
            jvm.detach();
        }
    }

    @AfterAll
    static void stop() throws IOException {
        kafka.cluster.close();
        klamm.cluster.close();
    }

    @Test
    @Order(1)
    void theSameTrafficGivesTheSameValues() {
        assertSameValues(
                2,
                Map.of(
                        "0 kafka_server_brokertopicmetrics_messagesinpersec_count{first=\"topic=orders.eu\"}", 5.0,
                        "0 kafka_server_brokertopicmetrics_failedproducerequestspersec_count", 1.0,
                        "1 kafka_log_log_logendoffset_value{first=\"topic=orders.eu\",second=\"partition=0\"}", 5.0,
                        "0 kafka_server_replicamanager_leadercount_value", 3.0,
                        "kafka_controller_kafkacontroller_activecontrollercount_value", 1.0));
    }

    @Test
    @Order(2)
    void everySeriesIsOneOfKafkas() throws IOException {
        Set<String> kafkas = kafka.scrape(0).keySet();
        Set<String> ours = klamm.scrape(0).keySet();

        assertThat(ours.stream()
                        .filter(name -> !kafkas.contains(name)
                                && !BY_CHANCE.matcher(name).matches()))
                .as("the series that Kafka lacks")
                .allMatch(
                        name -> NEWER_REQUESTS.stream().anyMatch(request -> name.contains("request=" + request + '"')));
        for (String request :
                List.of("Produce", "Fetch", "FetchConsumer", "FetchFollower", "Metadata", "ListOffsets")) {
            String labels = "{first=\"request=" + request + "\"";
            for (Set<String> series : List.of(kafkas, ours)) {
                assertThat(series)
                        .contains("kafka_network_requestmetrics_totaltimems_99thpercentile" + labels + "}")
                        .anyMatch(name -> name.startsWith(
                                "kafka_network_requestmetrics_requestspersec_count" + labels + ",second=\"version="));
            }
        }
        assertThat(List.of(kafkas, ours))
                .allSatisfy(series -> assertThat(series)
                        .contains("kafka_network_requestmetrics_errorspersec_count"
                                + "{first=\"request=Produce\",second=\"error=MESSAGE_TOO_LARGE\"}"));
    }

    @Test
    @Order(3)
    void attributesHaveKafkasTypesAndUnits() throws Exception {
        assertThat(attributesOf(klamm)).hasSizeGreaterThan(200).isSubsetOf(attributesOf(kafka));
    }

    @Test
    @Order(4)
    void aStoppedBrokerShowsAsInKafka() {
        kafka.cluster.brokers().get(1).process().terminate();
        klamm.cluster.brokers().get(1).process().terminate();

        assertSameValues(
                1,
                Map.of(
                        "0 kafka_server_replicamanager_underreplicatedpartitions_value", 2.0,
                        "0 kafka_server_replicamanager_underminisrpartitioncount_value", 2.0,
                        "kafka_controller_kafkacontroller_offlinepartitionscount_value", 1.0));
    }

    /** Kafka has more series. Of a metric that Klamm has, it must have all that are not 0. */
    private static void assertSameValues(int brokers, Map<String, Double> examples) {
        await().atMost(Clients.TIMEOUT)
                .pollInSameThread()
                .pollInterval(Duration.ofMillis(500))
                .untilAsserted(() -> {
                    Map<String, Double> ours = klamm.determinedValues(brokers);
                    assertThat(ours).containsAllEntriesOf(examples);
                    Set<String> metrics = ours.keySet().stream()
                            .map(JmxExporterIT::withoutLabels)
                            .collect(Collectors.toSet());
                    Map<String, Double> kafkas = kafka.determinedValues(brokers);
                    kafkas.entrySet()
                            .removeIf(series -> !ours.containsKey(series.getKey())
                                    && (series.getValue() == 0 || !metrics.contains(withoutLabels(series.getKey()))));
                    assertThat(Stream.concat(ours.keySet().stream(), kafkas.keySet().stream())
                                    .distinct()
                                    .filter(name -> !Objects.equals(ours.get(name), kafkas.get(name)))
                                    .map(name -> name + " is " + ours.get(name) + ", and in Kafka " + kafkas.get(name)))
                            .isEmpty();
                });
    }

    private static String withoutLabels(String series) {
        return series.replaceFirst("\\{.*", "");
    }

    /** For each kind of MBean and each attribute: the declared type, and the class of a number or else the value. */
    @SuppressWarnings("BanJNDI") // The address is that of the test's own process.
    private static Set<String> attributesOf(Monitored system) throws Exception {
        VirtualMachine jvm = system.attach(0);
        var url = new JMXServiceURL(jvm.startLocalManagementAgent());
        jvm.detach();
        Set<String> kinds = new TreeSet<>();
        Set<String> attributes = new TreeSet<>();
        try (JMXConnector connector = JMXConnectorFactory.connect(url)) {
            MBeanServerConnection server = connector.getMBeanServerConnection();
            for (ObjectName name : server.queryNames(new ObjectName("kafka.*:*"), null)) {
                String kind = name.toString().replaceAll(",(?!name=)(\\w+)=[^,]*", ",$1");
                if (!kinds.add(kind)) {
                    continue;
                }
                for (MBeanAttributeInfo attribute : server.getMBeanInfo(name).getAttributes()) {
                    for (var read : server.getAttributes(name, new String[] {attribute.getName()})
                            .asList()) {
                        boolean isUnit = read.getValue() instanceof TimeUnit
                                || read.getName().equals("EventType");
                        attributes.add("%s %s %s %s"
                                .formatted(
                                        kind,
                                        read.getName(),
                                        attribute.getType(),
                                        isUnit
                                                ? read.getValue()
                                                : read.getValue().getClass()));
                    }
                }
            }
        }
        return attributes;
    }

    /** Only the first broker runs ZooKeeper, so that the other can stop. */
    private static Monitored klammWithExporter(Path dir) {
        List<Integer> exporterPorts = Ports.free(2);
        List<Integer> zooKeeperPorts = Ports.free(1);
        List<String> shared = List.of(
                "dashboard.port=0",
                KlammSystem.ensemble(zooKeeperPorts),
                "zookeeper.embedded.secret=" + UUID.randomUUID());
        List<ProcessCluster.Node> brokers = new ArrayList<>();
        for (int id = 0; id < 2; id++) {
            int port = Ports.free();
            String agent = "-javaagent:" + AGENT + "=" + exporterOptions(exporterPorts.get(id));
            brokers.add(new KlammSystem(KafkaRelease.cheapStartWith("-Xmx512m", LOOPBACK, agent), shared)
                    .broker(dir, id, port, List.of("listeners=PLAINTEXT://127.0.0.1:" + port)));
        }
        return new Monitored(new ProcessCluster(dir, brokers, List.of(), zooKeeperPorts), exporterPorts);
    }

    /** Each record has a batch of its own, so that the sizes are the same. */
    private static void sendTraffic(ProcessCluster cluster) throws Exception {
        cluster.awaitWhole();
        cluster.admin()
                .createTopics(List.of(
                        new NewTopic("orders.eu", Map.of(0, List.of(0, 1), 1, List.of(1, 0)))
                                .configs(Map.of("min.insync.replicas", "2")),
                        new NewTopic("small", Map.of(0, List.of(0), 1, List.of(1)))
                                .configs(Map.of("max.message.bytes", "200")),
                        new NewTopic("keyed", Map.of(0, List.of(0))).configs(Map.of("cleanup.policy", "compact"))))
                .all()
                .get();
        cluster.awaitWhole("orders.eu");
        var clients = new Clients(cluster.bootstrapServers());
        for (String topic : List.of("small", "keyed", "orders.eu")) {
            assertThat(clients.read(topic, 0))
                    .as("what its leader holds, once it has one")
                    .isEmpty();
        }
        assertThat(clients.read("orders.eu", 1)).isEmpty();
        try (KafkaProducer<String, String> producer =
                clients.producer(Map.of("enable.idempotence", false, "linger.ms", 0))) {
            for (int i = 0; i < 8; i++) {
                producer.send(new ProducerRecord<>("orders.eu", i < 5 ? 0 : 1, null, "order " + i))
                        .get();
            }
            assertThat(producer.send(new ProducerRecord<>("small", 0, null, "x".repeat(300))))
                    .failsWithin(Clients.TIMEOUT);
            assertThat(producer.send(new ProducerRecord<>("keyed", 0, null, "no key")))
                    .failsWithin(Clients.TIMEOUT);
        }
        assertThat(clients.read("orders.eu", 0)).hasSize(5);
    }

    private static String exporterOptions(int port) {
        return "127.0.0.1:" + port + ":" + RULES;
    }

    private static String absolute(String path) {
        return Path.of(path).toAbsolutePath().toString();
    }
}
