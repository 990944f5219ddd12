package dev.klamm.bench;

import dev.klamm.testing.BlockingConnection;
import java.io.IOException;
import java.nio.ByteBuffer;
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

/** Sends {@link RequestFrames}, and decodes the responses in place. A response is valid until the next is received. */
final class LoadConnection implements AutoCloseable {
    private final BlockingConnection connection;

    LoadConnection(int port) throws IOException {
        connection = new BlockingConnection(port);
    }

    MetadataResponseData metadata(boolean create, String... topics) throws IOException {
        send(RequestFrames.metadata(create, topics));
        return new MetadataResponseData(receive(), RequestFrames.METADATA_VERSION);
    }

    void send(ByteBuffer frame) throws IOException {
        connection.send(frame);
    }

    PartitionProduceResponse receiveProduced() throws IOException {
        return receiveAllProduced().get(0);
    }

    List<PartitionProduceResponse> receiveAllProduced() throws IOException {
        ProduceResponseData response = new ProduceResponseData(receive(), RequestFrames.PRODUCE_VERSION);
        return response.responses().iterator().next().partitionResponses();
    }

    MemoryRecords receiveFetched() throws IOException {
        FetchResponseData response = new FetchResponseData(receive(), RequestFrames.FETCH_VERSION);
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
        connection.close();
    }

    ByteBufferAccessor receive() throws IOException {
        ByteBufferAccessor body = new ByteBufferAccessor(connection.receive());
        new ResponseHeaderData().read(body, (short) 1);
        return body;
    }
}
