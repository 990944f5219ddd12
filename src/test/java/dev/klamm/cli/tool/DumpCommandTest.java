package dev.klamm.cli.tool;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.klamm.protocol.Apis;
import dev.klamm.record.Batches;
import dev.klamm.testing.Clients;
import dev.klamm.testing.LocalCluster;
import dev.klamm.testing.Ports;
import dev.klamm.testing.WireClient;
import io.vertx.core.json.JsonObject;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.compress.Compression;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.internals.RecordHeader;
import org.apache.kafka.common.message.FindCoordinatorRequestData;
import org.apache.kafka.common.message.InitializeShareGroupStateRequestData;
import org.apache.kafka.common.message.InitializeShareGroupStateRequestData.InitializeStateData;
import org.apache.kafka.common.message.InitializeShareGroupStateRequestData.PartitionData;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.apache.kafka.common.record.internal.SimpleRecord;
import org.apache.kafka.common.utils.Utils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DumpCommandTest {
    private static final String FIRST = "00000000000000000000";

    private final CommandRunner shell = new CommandRunner("127.0.0.1:" + Ports.free());

    @TempDir
    Path folder;

    @Test
    void aRunningBrokersSegmentsShowRecordsMarkersCommitsAndTransactions() throws Exception {
        try (LocalCluster cluster = LocalCluster.start(
                        1,
                        Map.of(
                                "offsets.topic.num.partitions",
                                "1",
                                "transaction.state.log.num.partitions",
                                "1",
                                "share.coordinator.state.topic.num.partitions",
                                "1"));
                var producer =
                        cluster.clients().producer(Map.of("transactional.id", "till", "compression.type", "zstd"));
                var admin = cluster.clients().admin()) {
            cluster.clients().createTopic("orders", 1, 1);
            producer.initTransactions();
            for (String value : List.of("kept", "undone")) {
                producer.beginTransaction();
                producer.send(new ProducerRecord<>("orders", "k", value)).get();
                if (value.equals("kept")) {
                    producer.commitTransaction();
                } else {
                    producer.abortTransaction();
                }
            }
            admin.alterConsumerGroupOffsets(
                            "billing", Map.of(new TopicPartition("orders", 0), new OffsetAndMetadata(2)))
                    .all()
                    .get();
            Function<String, String> dump = partition ->
                    shell.ok("dump --records " + cluster.plan().logDir(1).resolve(partition + "/" + FIRST + ".log"));

            await().atMost(Clients.TIMEOUT)
                    .untilAsserted(() -> assertThat(dump.apply("orders-0"))
                            .containsSubsequence(
                                    "batch position=0 ",
                                    "compression=\"zstd\"",
                                    "transactional=true",
                                    "record offset=0 ",
                                    "key=\"k\" value=\"kept\"",
                                    "control=true",
                                    "marker offset=1 ",
                                    "outcome=\"commit\"",
                                    "value=\"undone\"",
                                    "marker offset=3 ",
                                    "outcome=\"abort\""));
            assertThat(dump.apply("__consumer_offsets-0"))
                    .contains(
                            "kind=\"offset\" key={\"group\":\"billing\",\"topic\":\"orders\",\"partition\":0} value={\"offset\":2,");
            assertThat(dump.apply("__transaction_state-0"))
                    .containsSubsequence(
                            "{\"transactionalId\":\"till\"}", "\"Ongoing\"", "[\"orders-0\"]", "\"CompleteCommit\"");
            Uuid topicId = cluster.broker(1).metadata().topic("orders").id();
            initializeShareState(cluster.broker(1).listeners().get(0).port(), topicId);
            assertThat(dump.apply("__share_group_state-0"))
                    .contains(
                            "kind=\"share\" key={\"group\":\"workers\",\"topicId\":\"" + topicId, "\"startOffset\":4,");

            cluster.stopBroker(1);
            assertThat(shell.ok("dump " + cluster.plan().logDir(1).resolve("orders-0/" + FIRST + ".txnindex")))
                    .contains("firstOffset=2 lastOffset=3");
        }
    }

    private static void initializeShareState(int port, Uuid topicId) {
        var find = new FindCoordinatorRequestData()
                .setKeyType((byte) 2)
                .setCoordinatorKeys(List.of("workers:" + topicId + ":0"));
        var topic = new InitializeStateData()
                .setTopicId(topicId)
                .setPartitions(List.of(new PartitionData().setStartOffset(4)));
        var initialize =
                new InitializeShareGroupStateRequestData().setGroupId("workers").setTopics(List.of(topic));
        try (var wire = new WireClient(port)) {
            await().atMost(Clients.TIMEOUT).pollInSameThread().untilAsserted(() -> {
                wire.send(Apis.FIND_COORDINATOR, find);
                var response = wire.send(Apis.INITIALIZE_SHARE_GROUP_STATE, initialize);
                assertThat(response.results().get(0).partitions().get(0).errorCode())
                        .isZero();
            });
        }
    }

    @ParameterizedTest
    @CsvSource({"0, none", "0, gzip", "1, snappy", "1, lz4", "2, none", "2, gzip", "2, snappy", "2, lz4", "2, zstd"})
    void everyFormatAndCodecIsRead(byte magic, String codec) throws IOException {
        Path file = segment(bytesOf(
                MemoryRecords.withRecords(magic, 7, Compression.of(codec).build(), record("a"), record("b"))));

        assertThat(ofType("record", 0, "--records " + file))
                .extracting(line -> line.getLong("offset") + line.getString("value"))
                .containsExactly("7a", "8b");
        assertThat(ofType("record", 0, file.toString())).isEmpty();
    }

    @Test
    void controlCharactersStayEscapedAndBinaryValuesWhole() throws IOException {
        String hostile = "\u001b[2J\u009b\u202e\nbatch position=1";
        Header[] headers = {new RecordHeader(hostile, null)};
        Path file = segment(batch(
                0,
                new SimpleRecord(5, hostile.getBytes(UTF_8), new byte[] {-1, 0}, headers),
                new SimpleRecord(5, new byte[0], null)));

        for (String format : List.of("", " --json")) {
            assertThat(shell.ok("dump --records " + file + format))
                    .hasLineCount(4)
                    .doesNotContain("\u001b", "\u009b", "\u202e");
        }
        List<JsonObject> records = ofType("record", 0, "--records " + file);
        assertThat(records.get(0).getMap()).containsEntry("key", hostile).containsEntry("valueBase64", "/wA=");
        assertThat(records.get(1).getMap()).containsEntry("key", "").containsEntry("value", null);
    }

    /** The places are in a batch's length, format, checksum and value. */
    @ParameterizedTest
    @CsvSource({"8, no whole batch", "10, no whole batch", "16, no whole batch", "18, checksum", "68, checksum"})
    void damageIsNamedWithItsPositionAndTheDumpGoesOn(int place, String problem) throws IOException {
        byte[] damaged = batch(1, record("bb"));
        damaged[place] ^= 0x70;
        byte[] intact = batch(0, record("aa"));
        Path file = segment(intact, damaged, batch(2, record("cc")));

        assertThat(ofType("batch", 1, file.toString()))
                .extracting(line -> line.getInteger("baseOffset"))
                .containsExactly(0, 2);
        assertThat(ofType("damage", 1, file.toString())).singleElement().satisfies(line -> {
            assertThat(line.getMap()).containsEntry("position", intact.length).containsEntry("bytes", damaged.length);
            assertThat(line.getString("problem")).contains(problem);
        });
    }

    @Test
    void anOffsetThatFallsIsDamageThoughNoChecksumCoversIt() throws IOException {
        Path file = segment(batch(5, record("a")), batch(3, record("b")));

        assertThat(shell.run("dump " + file).out())
                .contains("has the offset 3, where 6 or more must follow", "baseOffset=3");
    }

    @Test
    void aBatchInsideADamagedRecordIsNotTakenForTheNext() throws IOException {
        byte[] outer = batch(11, new SimpleRecord(batch(0, record("inner"))));
        outer[8] = 0x7f;
        Path file = segment(batch(10, record("a")), outer, batch(12, record("c")));

        assertThat(ofType("batch", 1, file.toString()))
                .extracting(line -> line.getInteger("baseOffset"))
                .containsExactly(10, 12);
    }

    @Test
    void aCutFileIsDamagedAndZerosAreOnlyInTheNewestSegmentNot() throws IOException {
        byte[] whole = batch(0, record("a"));
        Path file = segment(whole, Arrays.copyOf(batch(1, record("b")), 65));
        assertThat(shell.run("dump " + file).out())
                .contains("damage position=" + whole.length + " bytes=65 problem=\"the file ends inside");

        segment(whole, new byte[100_000]);
        assertThat(shell.ok("dump " + file)).contains("unused position=" + whole.length + " bytes=100000");

        Files.createFile(folder.resolve("00000000000000000009.log"));
        assertThat(shell.fails(1, "dump " + file)).contains("Found damage in 1 place.");
    }

    @Test
    void aRecordThatDeclaresTwoGigabytesIsNotAllocated() throws IOException {
        ByteBuffer lying = ByteBuffer.wrap(batch(0, record("0123456789")));
        lying.put(Batches.HEADER_BYTES, new byte[] {-2, -1, -1, -1, 0x0f});
        Batches.amend(lying, 0, 5);
        Path file = segment(lying.array(), batch(1, record("next")));

        assertThat(shell.run("dump --records " + file).out())
                .containsSubsequence("damage position=0", "cannot be read", "value=\"next\"");
    }

    @Test
    void garbledRecordsUnderAGoodChecksumNeverEndTheDump() throws IOException {
        var random = new Random(20);
        List<String> codecs = List.of("none", "gzip", "snappy", "lz4", "zstd");
        var batches = new byte[1000][];
        for (int i = 0; i < batches.length; i++) {
            var codec = Compression.of(codecs.get(i % codecs.size())).build();
            byte[] bytes = bytesOf(MemoryRecords.withRecords(2L * i, codec, record("a".repeat(50)), record("b")));
            bytes[Batches.HEADER_BYTES + random.nextInt(bytes.length - Batches.HEADER_BYTES)] = (byte) random.nextInt();
            ByteBuffer batch = ByteBuffer.wrap(bytes);
            Batches.amend(batch, i % 7 == 0 ? random.nextInt(128) : Batches.attributes(batch), 5);
            batches[i] = bytes;
        }

        assertThat(ofType("batch", 1, "--records " + segment(batches))).hasSize(batches.length);
    }

    @Test
    void indexesShowAbsoluteOffsetsAndEntriesThatDoNotRise() throws IOException {
        ByteBuffer offsets =
                ByteBuffer.allocate(40).putInt(3).putInt(4100).putInt(9).putInt(8300);
        Path index = Files.write(folder.resolve("00000000000000000100.index"), offsets.array());
        assertThat(shell.ok("dump " + index))
                .containsSubsequence(
                        "offset=103 position=4100", "offset=109 position=8300", "unused position=16 bytes=24");

        ByteBuffer times =
                ByteBuffer.allocate(25).putLong(2000).putInt(3).putLong(1000).putInt(9);
        Path timeIndex = Files.write(folder.resolve("00000000000000000100.timeindex.deleted"), times.array());
        assertThat(shell.run("dump " + timeIndex).out())
                .containsSubsequence(
                        "timestamp=1970-01-01T00:00:02Z offset=103", "damage position=12", "damage position=24");
    }

    @Test
    void whatIsNoSegmentIsRefused() throws IOException {
        assertThat(shell.fails(4, "dump " + folder.resolve("absent.log"))).contains("There is no file");
        assertThat(shell.fails(2, "dump " + folder)).contains(folder + "/*.log");
        assertThat(shell.fails(2, "dump " + Files.createFile(folder.resolve(FIRST + ".snapshot"))))
                .contains("not a segment");
    }

    private List<JsonObject> ofType(String type, int status, String arguments) {
        CommandRunner.Result result = shell.run("dump --json " + arguments);
        assertThat(result.status()).as(result.out() + result.err()).isEqualTo(status);
        return result.out()
                .lines()
                .map(JsonObject::new)
                .filter(line -> line.getString("type").equals(type))
                .toList();
    }

    private Path segment(byte[]... parts) throws IOException {
        var content = new ByteArrayOutputStream();
        Stream.of(parts).forEach(content::writeBytes);
        return Files.write(folder.resolve(FIRST + ".log"), content.toByteArray());
    }

    private static byte[] batch(long offset, SimpleRecord... records) {
        return bytesOf(MemoryRecords.withRecords(offset, Compression.NONE, records));
    }

    private static byte[] bytesOf(MemoryRecords records) {
        return Utils.toArray(records.buffer());
    }

    private static SimpleRecord record(String value) {
        return new SimpleRecord(5, value.getBytes(UTF_8));
    }
}
