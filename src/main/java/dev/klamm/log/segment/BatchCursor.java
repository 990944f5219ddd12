package dev.klamm.log.segment;

import dev.klamm.log.io.ByteSource;
import dev.klamm.record.Batches;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.zip.Checksum;

/** Iterates over the batches of a file through a buffer, reading a body only on request. All calls may block. */
public final class BatchCursor {
    /** With the default {@code index.interval.bytes}, one read of this size reaches from an index entry to the next. */
    static final int LOOKUP_BYTES = 4096 + 512;

    static final int SCAN_BYTES = 256 * 1024;

    /** Stands in for the bytes of a file that has been cut short. No header consists of it. */
    private static final byte MISSING = -1;

    private final ByteSource file;
    private final int endPosition;
    private int readAheadBytes = LOOKUP_BYTES;
    private ByteBuffer window = ByteBuffer.allocate(0);
    private int windowPosition;
    private final ByteBuffer header = ByteBuffer.allocate(Batches.HEADER_BYTES);
    private int headerPosition = -1;
    private int position;

    public BatchCursor(ByteSource file, int endPosition) {
        this.file = file;
        this.endPosition = endPosition;
    }

    /** Switches to large reads, for a sequential scan. */
    public BatchCursor scanning() {
        return scanning(SCAN_BYTES);
    }

    /** For a sequential scan of about that many bytes. */
    BatchCursor scanning(int expectedBytes) {
        readAheadBytes = Math.min(expectedBytes, SCAN_BYTES - LOOKUP_BYTES) + LOOKUP_BYTES;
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

    /** The result is valid until the next call. */
    public ByteBuffer batch() throws IOException {
        int sizeBytes = Batches.sizeBytes(header());
        ByteBuffer source = view(sizeBytes);
        return source.slice(source.position(), sizeBytes);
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
            window.clear().limit(sizeBytes);
            while (window.hasRemaining()) {
                if (file.read(window, (long) position + window.position()) < 0) {
                    Arrays.fill(window.array(), window.position(), sizeBytes, MISSING);
                    break;
                }
            }
        }
        return window.position(position - windowPosition);
    }
}
