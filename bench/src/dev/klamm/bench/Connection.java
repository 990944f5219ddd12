package dev.klamm.bench;

import java.io.EOFException;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.SocketTimeoutException;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.SocketChannel;
import java.util.List;
import org.apache.kafka.common.message.FetchResponseData;
import org.apache.kafka.common.message.MetadataResponseData;
import org.apache.kafka.common.message.ProduceResponseData;
import org.apache.kafka.common.message.ProduceResponseData.PartitionProduceResponse;
import org.apache.kafka.common.message.ResponseHeaderData;
import org.apache.kafka.common.protocol.ByteBufferAccessor;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.apache.kafka.common.record.internal.RecordBatch;

/** A connection to a broker with one request at a time. An answer is valid until the next is received. */
final class Connection implements AutoCloseable {
    static final long ANSWER_TIMEOUT_MS = 40_000;

    private final SocketChannel channel;
    private final Selector selector;
    private final SelectionKey key;
    private ByteBuffer answer = ByteBuffer.allocateDirect(4096);

    Connection(int port) throws IOException {
        channel = open(port);
        selector = Selector.open();
        key = channel.register(selector, SelectionKey.OP_READ);
    }

    /** A connected channel to loopback that neither blocks nor delays. */
    static SocketChannel open(int port) throws IOException {
        SocketChannel channel = SocketChannel.open(new InetSocketAddress(InetAddress.getLoopbackAddress(), port));
        channel.setOption(StandardSocketOptions.TCP_NODELAY, true).configureBlocking(false);
        return channel;
    }

    MetadataResponseData metadata(boolean create, String... topics) throws IOException {
        send(Frames.metadata(create, topics));
        return new MetadataResponseData(receive(), Frames.METADATA_VERSION);
    }

    void send(ByteBuffer frame) throws IOException {
        channel.write(frame);
        while (frame.hasRemaining()) {
            await(SelectionKey.OP_WRITE);
            channel.write(frame);
        }
    }

    PartitionProduceResponse receiveProduced() throws IOException {
        return receiveAllProduced().get(0);
    }

    List<PartitionProduceResponse> receiveAllProduced() throws IOException {
        ProduceResponseData response = new ProduceResponseData(receive(), Frames.PRODUCE_VERSION);
        return response.responses().iterator().next().partitionResponses();
    }

    MemoryRecords receiveFetched() throws IOException {
        FetchResponseData response = new FetchResponseData(receive(), Frames.FETCH_VERSION);
        Errors.forCode(response.errorCode()).maybeThrow();
        FetchResponseData.PartitionData partition =
                response.responses().get(0).partitions().get(0);
        Errors.forCode(partition.errorCode()).maybeThrow();
        return (MemoryRecords) partition.records();
    }

    /** Checks that the batches are intact and run without a gap from the offset, and returns the offset after them. */
    static long checkFetched(MemoryRecords records, long offset) {
        long next = offset;
        for (RecordBatch batch : records.batches()) {
            batch.ensureValid();
            if (batch.baseOffset() != next) {
                throw new IllegalStateException("Fetched offset " + batch.baseOffset() + " in place of " + next + ".");
            }
            next = batch.nextOffset();
        }
        if (next == offset) {
            throw new IllegalStateException("Fetched nothing at offset " + offset + ".");
        }
        return next;
    }

    @Override
    public void close() throws IOException {
        selector.close();
        channel.close();
    }

    ByteBufferAccessor receive() throws IOException {
        answer.clear();
        await(SelectionKey.OP_READ);
        readAtLeast(Integer.BYTES);
        int frameBytes = Integer.BYTES + answer.getInt(0);
        if (frameBytes > answer.capacity()) {
            answer = ByteBuffer.allocateDirect(2 * frameBytes).put(answer.flip());
        }
        readAtLeast(frameBytes);
        ByteBufferAccessor body = new ByteBufferAccessor(answer.flip().position(Integer.BYTES));
        new ResponseHeaderData().read(body, (short) 1);
        return body;
    }

    private void readAtLeast(int sizeBytes) throws IOException {
        while (answer.position() < sizeBytes) {
            int read = channel.read(answer);
            if (read < 0) {
                throw new EOFException("The broker closed the connection.");
            }
            if (read == 0) {
                await(SelectionKey.OP_READ);
            }
        }
    }

    private void await(int operation) throws IOException {
        key.interestOps(operation);
        if (selector.select(ready -> {}, ANSWER_TIMEOUT_MS) == 0) {
            throw new SocketTimeoutException("The broker is silent.");
        }
    }
}
