package dev.klamm.network;

import static org.assertj.core.api.Assertions.assertThat;

import dev.klamm.api.data.DataRequests;
import dev.klamm.protocol.Apis;
import dev.klamm.testing.BrokerProcess;
import dev.klamm.testing.Clients;
import dev.klamm.testing.ClusterPlan;
import dev.klamm.testing.WireClient;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.kafka.common.compress.Compression;
import org.apache.kafka.common.message.ApiVersionsRequestData;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.apache.kafka.common.record.internal.SimpleRecord;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A broker with a heap of 256 MB serves a client beside every kind of connection that could exhaust it. */
@Tag("faults")
class ResourceExhaustionIT {
    private static final int MIB = 1 << 20;
    private static final int CONNECTIONS_PER_KIND = 1000;
    /** Each partition's records are few enough to be copied into a response, and together they are a megabyte. */
    private static final int PARTITIONS = 70;

    /** A connection that sends so many bytes, as fast as the broker takes them, and never reads. */
    private static final class Sender {
        final SocketChannel channel;
        long leftBytes;

        Sender(SocketChannel channel, long leftBytes) {
            this.channel = channel;
            this.leftBytes = leftBytes;
        }
    }

    private final List<SocketChannel> channels = new ArrayList<>();
    private final List<Sender> senders = new ArrayList<>();
    private final AtomicInteger bombsRefused = new AtomicInteger();
    private final AtomicInteger halvesSent = new AtomicInteger();
    private volatile boolean over;
    private int port;

    @Test
    void aWellBehavedClientKeepsWorking(@TempDir Path root) throws Exception {
        List<String> arguments = BrokerProcess.overrides(new ClusterPlan(root, 1, Map.of()).settings(1));
        // This variable overrides the command line.
        try (var broker = BrokerProcess.launch(root, Map.of("_JAVA_OPTIONS", "-Xmx256m"), arguments)
                .awaitBanner()) {
            String servers = broker.bootstrapServers();
            port = Integer.parseInt(servers.substring(servers.lastIndexOf(':') + 1));
            var clients = new Clients(servers);
            prepare(clients);
            try {
                openWastefulConnections();
                var sending = inBackground(this::sendHalves);
                var bombing = inBackground(this::sendBombs);
                List<String> written = new ArrayList<>();
                // Until stalled senders have been granted memory, and been disconnected.
                while (halvesSent.get() < 2 || bombsRefused.get() < 6) {
                    assertThat(written).as(broker.output()).hasSizeLessThan(400);
                    assertThat(bombing).isNotDone();
                    List<String> values = List.of("small " + written.size(), "x".repeat(200_000));
                    clients.write("good", 0, values);
                    written.addAll(values);
                    assertThat(clients.read("good", 0).equals(written)).isTrue();
                }
                over = true;
                assertThat(CompletableFuture.allOf(sending, bombing)).succeedsWithin(Clients.TIMEOUT);

                ByteBuffer probe =
                        ByteBuffer.wrap(WireClient.frame(Apis.API_VERSIONS, 0, 1, new ApiVersionsRequestData()));
                channels.get(0).write(probe);
                assertThat(channels.get(0).read(ByteBuffer.allocate(1)))
                        .as("the oldest idle connection")
                        .isOne();
            } finally {
                over = true;
                for (SocketChannel channel : channels) {
                    channel.close();
                }
                assertThat(broker.output()).contains("-Xmx256m").doesNotContain("OutOfMemory", "OutOfDirect", "ERROR");
            }
        }
    }

    private void prepare(Clients clients) {
        List.of("good", "bombed").forEach(topic -> clients.createTopic(topic, 1, 1));
        clients.createTopic("wide", PARTITIONS, 1);
        var batches = new MemoryRecords[PARTITIONS];
        Arrays.setAll(batches, i -> DataRequests.batch("x".repeat(15_000)));
        try (var client = new WireClient(port)) {
            ScriptedServer.eventually()
                    .until(() ->
                            DataRequests.answers(client.send(Apis.PRODUCE, 9, DataRequests.produce("wide", 1, batches)))
                                    .stream()
                                    .allMatch(answer -> answer.errorCode() == 0));
        }
    }

    private void openWastefulConnections() throws IOException {
        for (int i = 0; i < 10 * CONNECTIONS_PER_KIND; i++) {
            connect();
        }
        // The first size is more than this heap allows, and is refused at once. The second has to wait its turn.
        for (int frameBytes : new int[] {100_000_000, 60_000_000}) {
            for (int i = 0; i < CONNECTIONS_PER_KIND; i++) {
                SocketChannel channel = connect();
                channel.write(ByteBuffer.allocate(Integer.BYTES).putInt(0, frameBytes));
                channel.configureBlocking(false);
                senders.add(new Sender(channel, frameBytes / 2));
            }
        }
        var fetch = DataRequests.fetch("wide", new long[PARTITIONS]);
        fetch.topics().get(0).partitions().forEach(partition -> partition.setPartitionMaxBytes(15_500));
        for (int i = 0; i < CONNECTIONS_PER_KIND; i++) {
            connect().write(ByteBuffer.wrap(WireClient.frame(Apis.FETCH, 12, i, fetch)));
        }
    }

    /** Small buffers, or the test would measure the kernel's memory. */
    private SocketChannel connect() throws IOException {
        SocketChannel channel = SocketChannel.open();
        channels.add(channel);
        channel.setOption(StandardSocketOptions.SO_RCVBUF, 4096).setOption(StandardSocketOptions.SO_SNDBUF, 65_536);
        channel.connect(new InetSocketAddress(InetAddress.getLoopbackAddress(), port));
        return channel;
    }

    private void sendHalves() {
        ByteBuffer zeros = ByteBuffer.allocateDirect(MIB);
        while (!over) {
            senders.removeIf(sender -> {
                try {
                    sender.leftBytes -=
                            sender.channel.write(zeros.clear().limit((int) Math.min(MIB, sender.leftBytes)));
                    halvesSent.addAndGet(sender.leftBytes == 0 ? 1 : 0);
                    return sender.leftBytes == 0;
                } catch (IOException closedByTheBroker) {
                    return true;
                }
            });
        }
    }

    private void sendBombs() {
        var records = new SimpleRecord[130];
        Arrays.fill(records, new SimpleRecord(System.currentTimeMillis(), new byte[MIB]));
        List<MemoryRecords> bombs = List.of(
                MemoryRecords.withRecords(Compression.zstd().build(), records),
                MemoryRecords.withRecords(Compression.gzip().level(1).build(), records),
                MemoryRecords.withRecords((byte) 1, Compression.gzip().level(1).build(), Arrays.copyOf(records, 20)));
        try (var client = new WireClient(port)) {
            for (int i = 0; !over; i = (i + 1) % bombs.size()) {
                var answer = client.send(Apis.PRODUCE, i == 2 ? 2 : 9, DataRequests.produce("bombed", 1, bombs.get(i)));
                assertThat(DataRequests.answers(answer).get(0).errorCode()).isEqualTo(Errors.MESSAGE_TOO_LARGE.code());
                bombsRefused.incrementAndGet();
            }
        }
    }

    private static CompletableFuture<Void> inBackground(Runnable work) {
        return CompletableFuture.runAsync(work, task -> new Thread(task).start());
    }
}
