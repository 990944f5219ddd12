package dev.klamm.backup;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.klamm.log.io.FileDescriptors;
import dev.klamm.protocol.codec.HeapWriter;
import dev.klamm.protocol.codec.RecordCodec;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Consumer;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * The file of a copy or a backup: the letters {@code KLAMMCPY}, the version 1 in two bytes, and then frames. A frame is
 * its length and its CRC-32C, in four bytes each, and a {@link Frame} in Kafka's flexible encoding. The checksum also
 * covers the frame's position, so that no frame is valid in another place.
 *
 * <p>A frame with a stamp commits the changes before it. The first such frame ends a snapshot of all znodes, and the
 * rest of the file is a journal. A reader stops at the first frame that is torn or garbled, and uses what is committed.
 */
final class CopyFormat {
    private static final byte[] MAGIC = "KLAMMCPY".getBytes(UTF_8);
    private static final short VERSION = 1;
    private static final int FRAME_HEADER_BYTES = 2 * Integer.BYTES;

    /** Above what a writer puts in a frame, so that a garbled length cannot exhaust the heap. */
    private static final int MAX_FRAME_BYTES = 16 << 20;

    private static final RecordCodec<Frame> CODEC = new RecordCodec<>(Frame.class, 0);

    /** It has at most one stamp. */
    record Frame(List<ZnodeChange> changes, List<CopyStamp> stamps) {}

    /** The last stamp of a file, and whether the file ends with it. */
    record Ending(CopyStamp stamp, boolean isWhole) {}

    private CopyFormat() {}

    static ByteBuffer header() {
        return ByteBuffer.allocate(MAGIC.length + Short.BYTES)
                .put(MAGIC)
                .putShort(VERSION)
                .flip();
    }

    static ByteBuffer encode(Frame frame, long position) {
        var out = new HeapWriter();
        CODEC.write(frame, out, VERSION);
        byte[] body = out.toBytes();
        return ByteBuffer.allocate(FRAME_HEADER_BYTES + body.length)
                .putInt(body.length)
                .putInt(checksum(position, body))
                .put(body)
                .flip();
    }

    /** Passes on each intact frame, committed or not. Throws if none is committed. */
    static Ending read(Path file, Consumer<Frame> frames) throws IOException {
        try (var in = new BufferedInputStream(FileDescriptors.retrying(() -> Files.newInputStream(file)))) {
            long position = header().remaining();
            requireHeader(ByteBuffer.wrap(in.readNBytes((int) position)));
            CopyStamp stamp = null;
            long committedBytes = 0;
            for (byte[] body; (body = nextBody(in, position)) != null; ) {
                Frame frame = CODEC.read(ByteBuffer.wrap(body), VERSION);
                frames.accept(frame);
                position += FRAME_HEADER_BYTES + body.length;
                if (!frame.stamps().isEmpty()) {
                    stamp = frame.stamps().get(0);
                    committedBytes = position;
                }
            }
            if (stamp == null) {
                throw new IOException("it is damaged or cut short at byte " + position);
            }
            return new Ending(stamp, committedBytes == Files.size(file));
        }
    }

    private static void requireHeader(ByteBuffer found) throws IOException {
        if (found.remaining() != header().remaining()
                || !found.slice(0, MAGIC.length).equals(ByteBuffer.wrap(MAGIC))) {
            throw new IOException("it does not begin as a backup of Klamm does");
        }
        if (found.getShort(MAGIC.length) != VERSION) {
            throw new IOException("it is damaged, or was written by a newer Klamm");
        }
    }

    /** Null at the end of the file, and for a frame that is not intact. */
    private static byte @Nullable [] nextBody(InputStream in, long position) throws IOException {
        ByteBuffer header = ByteBuffer.wrap(in.readNBytes(FRAME_HEADER_BYTES));
        int length = header.remaining() < FRAME_HEADER_BYTES ? 0 : header.getInt();
        if (length <= 0 || length > MAX_FRAME_BYTES) {
            return null;
        }
        byte[] body = in.readNBytes(length);
        return body.length == length && header.getInt() == checksum(position, body) ? body : null;
    }

    private static int checksum(long position, byte[] body) {
        var crc = new CRC32C();
        crc.update(ByteBuffer.allocate(Long.BYTES).putLong(0, position));
        crc.update(body);
        return (int) crc.getValue();
    }
}
