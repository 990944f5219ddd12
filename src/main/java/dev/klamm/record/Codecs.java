package dev.klamm.record;

import dev.klamm.config.TopicConfig;
import dev.klamm.loop.FaultLog;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.compress.Compression;
import org.apache.kafka.common.errors.KafkaStorageException;
import org.apache.kafka.common.errors.RecordTooLargeException;
import org.apache.kafka.common.record.internal.CompressionType;
import org.apache.kafka.common.utils.internals.BufferSupplier;
import org.apache.kafka.common.utils.internals.ByteBufferOutputStream;
import org.apache.kafka.common.utils.internals.ByteUtils;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Compresses and decompresses batches. They come from clients, so the sizes that they declare are not trusted. */
public final class Codecs {
    static final int NONE = 0;
    static final int GZIP = 1;
    static final int SNAPPY = 2;
    static final int LZ4 = 3;
    static final int ZSTD = 4;

    private static final Logger LOG = LoggerFactory.getLogger(Codecs.class);
    private static final FaultLog FAULTS = new FaultLog(LOG);
    private static final Set<Integer> LOADED_LIBRARIES = ConcurrentHashMap.newKeySet();
    private static final long XERIAL_MAGIC = 0x82534e4150505900L;
    private static final int XERIAL_HEADER_BYTES = 16;
    /** Snappy's densest element turns 3 bytes into 64. */
    private static final int SNAPPY_MAX_RATIO = 22;

    private static final int COPY_BYTES = 16 * 1024;
    private static final ThreadLocal<BufferSupplier> BUFFERS = ThreadLocal.withInitial(BufferSupplier::create);

    private Codecs() {}

    public static boolean exists(int codec) {
        return codec >= NONE && codec <= ZSTD;
    }

    /** For bytes that are no batch. Null if they come to more than {@code maxBytes}. Throws if they are malformed. */
    public static byte @Nullable [] decompressAll(int codec, ByteBuffer body, int maxBytes) throws IOException {
        requireLibrary(codec);
        try (InputStream in = decompress(codec, body.duplicate(), Batches.CURRENT_MAGIC, maxBytes)) {
            byte[] bytes = in.readNBytes(maxBytes);
            return in.read() < 0 ? bytes : null;
        } catch (RecordCursor.OverBudget tooLarge) {
            return null;
        } catch (RuntimeException | Error e) {
            // Snappy throws Errors, and empty gzip members can overflow the stack of the JDK's reader.
            throw new IOException("The bytes cannot be decompressed with the codec that they name.", e);
        }
    }

    static int of(ByteBuffer batch) {
        return Batches.attributes(batch) & Batches.CODEC_MASK;
    }

    /** The codec in which the topic stores this batch. */
    static int wantedFor(ByteBuffer batch, TopicConfig config) {
        return switch (config.compressionType()) {
            case "uncompressed" -> NONE;
            case "gzip" -> GZIP;
            case "snappy" -> SNAPPY;
            case "lz4" -> LZ4;
            case "zstd" -> ZSTD;
            default -> of(batch);
        };
    }

    static InputStream decompress(ByteBuffer batch, int budgetBytes) throws IOException {
        return decompress(of(batch), Batches.body(batch), Batches.CURRENT_MAGIC, budgetBytes);
    }

    static InputStream decompress(int codec, ByteBuffer body, byte format, int budgetBytes) throws IOException {
        requireLibrary(codec);
        if (codec == SNAPPY && snappyDeclaredBytes(body.duplicate()) > budgetBytes) {
            throw new RecordCursor.OverBudget();
        }
        return Compression.of(CompressionType.forId(codec)).build().wrapForInput(body, format, BUFFERS.get());
    }

    /** Copies a validated batch into the topic's codec. The copy stops once it exceeds {@code max.message.bytes}. */
    static ByteBuffer recompress(ByteBuffer batch, TopicConfig config) throws IOException {
        int codec = wantedFor(batch, config);
        ByteBufferOutputStream copy = new ByteBufferOutputStream(batch.remaining());
        copy.write(batch.slice(batch.position(), Batches.HEADER_BYTES));
        try (InputStream in = decompress(batch, Integer.MAX_VALUE);
                OutputStream out = compression(codec, config).wrapForOutput(copy, Batches.CURRENT_MAGIC)) {
            byte[] chunk = new byte[COPY_BYTES];
            for (int read; copy.position() <= config.maxMessageBytes() && (read = in.read(chunk)) >= 0; ) {
                out.write(chunk, 0, read);
            }
        }
        ByteBuffer result = copy.buffer().flip();
        Batches.resize(result);
        Batches.amend(result, (Batches.attributes(batch) & ~Batches.CODEC_MASK) | codec, Batches.maxTimestamp(batch));
        return result;
    }

    /** A batch's contents decide how much its codec allocates, so an OutOfMemoryError rejects only that batch. */
    public static RecordTooLargeException tooLargeForHeap() {
        return new RecordTooLargeException(
                "The broker has too little heap to decompress the batch. Send smaller batches or raise its -Xmx.");
    }

    static Compression compression(int codec, TopicConfig config) {
        requireLibrary(codec);
        return switch (codec) {
            case GZIP -> Compression.gzip().level(config.compressionGzipLevel()).build();
            case SNAPPY -> Compression.snappy().build();
            case LZ4 -> Compression.lz4().level(config.compressionLz4Level()).build();
            case ZSTD -> Compression.zstd().level(config.compressionZstdLevel()).build();
            default -> Compression.NONE;
        };
    }

    /**
     * Throws {@link KafkaStorageException}, which clients retry, if the codec's native library does not load. Snappy
     * and zstd unpack theirs into java.io.tmpdir at their first use. kafka-clients reports a failure of that like a
     * malformed batch, so each is first tried on one byte.
     */
    static void requireLibrary(int codec) {
        if ((codec != SNAPPY && codec != ZSTD) || LOADED_LIBRARIES.contains(codec)) {
            return;
        }
        CompressionType type = CompressionType.forId(codec);
        var sink = new ByteBufferOutputStream(0);
        try (OutputStream out = Compression.of(type).build().wrapForOutput(sink, Batches.CURRENT_MAGIC)) {
            out.write(0);
        } catch (IOException | KafkaException | LinkageError e) {
            FAULTS.error(
                    type,
                    "The native library of {} cannot be loaded, so its batches are refused. It is"
                            + " unpacked into java.io.tmpdir, which is {}. Restart with -Djava.io.tmpdir set to a"
                            + " directory that this user may write to, with free space and not mounted noexec.",
                    type,
                    System.getProperty("java.io.tmpdir"),
                    e);
            throw new KafkaStorageException("The broker cannot load its " + type + " library. Its log says why.", e);
        }
        LOADED_LIBRARIES.add(codec);
        FAULTS.ended(type, "The native library of {} is loaded.", type);
    }

    /** Snappy allocates the size that a block declares, so the sizes are summed first, in raw or Xerial framing. */
    private static long snappyDeclaredBytes(ByteBuffer body) throws IOException {
        if (!atXerialHeader(body)) {
            return blockDeclaredBytes(body);
        }
        long totalBytes = 0;
        while (body.hasRemaining()) {
            if (atXerialHeader(body)) {
                body.position(body.position() + XERIAL_HEADER_BYTES);
                continue;
            }
            int blockBytes = body.getInt();
            totalBytes += blockDeclaredBytes(body.slice(body.position(), blockBytes));
            body.position(body.position() + blockBytes);
        }
        return totalBytes;
    }

    private static boolean atXerialHeader(ByteBuffer body) {
        return body.remaining() >= XERIAL_HEADER_BYTES && body.getLong(body.position()) == XERIAL_MAGIC;
    }

    private static long blockDeclaredBytes(ByteBuffer block) throws IOException {
        long declaredBytes = Integer.toUnsignedLong(ByteUtils.readUnsignedVarint(block));
        if (declaredBytes > (long) SNAPPY_MAX_RATIO * block.remaining()) {
            throw new IOException("a snappy block claims more bytes than it can hold");
        }
        return declaredBytes;
    }
}
