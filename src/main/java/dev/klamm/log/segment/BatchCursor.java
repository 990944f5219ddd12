package dev.klamm.log.segment;

import dev.klamm.log.io.FileOps;
import dev.klamm.record.Batches;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.util.zip.Checksum;

/** Iterates over the batches of a file through a buffer, reading a body only on request. All calls may block. */
public final class BatchCursor {
    /** With the default {@code index.interval.bytes}, one read of this size reaches from an index entry to the next. */
    static final int LOOKUP_BYTES = 4096 + 512;

    static final int SCAN_BYTES = 256 * 1024;

    private final FileChannel channel;
    private final int endPosition;
    private int readAheadBytes = LOOKUP_BYTES;
    private ByteBuffer window = ByteBuffer.allocate(0);
    private int windowPosition;
    private final ByteBuffer header = ByteBuffer.allocate(Batches.HEADER_BYTES);
    private int headerPosition = -1;
    private int position;

    public BatchCursor(FileChannel channel, int endPosition) {
        this.channel = channel;
        this.endPosition = endPosition;
    }

    /** Switches to large reads, for a sequential scan. */
    public BatchCursor scanning() {
        readAheadBytes = SCAN_BYTES;
        return this;
    }

    public int position() {
        return position;
    }

    public void moveTo(int newPosition) {
        position = newPosition;
    }

    public boolean atEnd() {
        return position >= endPosition;
    }

    /** Whether the position holds a plausible header, of a batch that ends within the file. */
    public boolean atBatch() throws IOException {
        if (position < 0 || atEnd()) {
            return false;
        }
        return Batches.hasPlausibleHeader(header()) && Batches.sizeBytes(header) <= endPosition - position;
    }

    /** The result is valid until the cursor is used at another batch. */
    public ByteBuffer header() throws IOException {
        if (headerPosition != position) {
            int headerBytes = Math.min(Batches.HEADER_BYTES, endPosition - position);
            ByteBuffer source = view(headerBytes);
            header.clear().put(0, source, source.position(), headerBytes).limit(headerBytes);
            headerPosition = position;
        }
        return header;
    }

    /** The result is valid until the next call, and may extend past the batch. */
    ByteBuffer batch() throws IOException {
        return view(Batches.sizeBytes(header()));
    }

    /** What the producer state needs: the header, or the whole of a control batch. */
    public ByteBuffer headerOrMarker() throws IOException {
        return Batches.isControl(header()) ? batch() : header;
    }

    /** Reads a large batch in pieces, since the length field itself may be corrupt. */
    public boolean hasValidCrc() throws IOException {
        int start = position;
        int end = start + Batches.sizeBytes(header());
        int expected = Batches.storedCrc(header);
        Checksum checksum = Batches.newChecksum(header);
        for (position += Batches.uncheckedBytes(header); position < end; ) {
            int pieceBytes = Math.min(end - position, SCAN_BYTES);
            ByteBuffer piece = view(pieceBytes);
            checksum.update(piece.slice(piece.position(), pieceBytes));
            position += pieceBytes;
        }
        position = start;
        return (int) checksum.getValue() == expected;
    }

    public void next() throws IOException {
        position += Batches.sizeBytes(header());
    }

    private ByteBuffer view(int neededBytes) throws IOException {
        if (position < windowPosition || position - windowPosition > window.limit() - neededBytes) {
            int sizeBytes = Math.min(Math.max(neededBytes, readAheadBytes), endPosition - position);
            if (window.capacity() < sizeBytes) {
                window = ByteBuffer.allocate(sizeBytes);
            }
            windowPosition = position;
            FileOps.readFully(channel, window.clear().limit(sizeBytes), position);
        }
        return window.position(position - windowPosition);
    }
}
