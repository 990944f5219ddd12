package dev.klamm.record;

import dev.klamm.loop.FaultLog;
import java.io.IOException;
import java.io.OutputStream;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.compress.Compression;
import org.apache.kafka.common.errors.KafkaStorageException;
import org.apache.kafka.common.record.internal.CompressionType;
import org.apache.kafka.common.utils.internals.ByteBufferOutputStream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Checks that the native libraries of snappy and zstd load. Each is unpacked into java.io.tmpdir at its first use, and
 * kafka-clients reports a failure of that like a malformed batch, so each codec is first tried on one byte. Any thread
 * may use it.
 */
final class NativeCodecs {
    private static final Logger LOG = LoggerFactory.getLogger(NativeCodecs.class);
    private static final FaultLog FAULTS = new FaultLog(LOG);

    private static final Library SNAPPY = new Library(CompressionType.SNAPPY);
    private static final Library ZSTD = new Library(CompressionType.ZSTD);

    private NativeCodecs() {}

    /** Throws {@link KafkaStorageException}, which clients retry, if this process cannot run the codec. */
    static void require(int codec) {
        if (codec == Codecs.SNAPPY) {
            SNAPPY.require();
        } else if (codec == Codecs.ZSTD) {
            ZSTD.require();
        }
    }

    private static final class Library {
        private final CompressionType type;
        private volatile boolean loaded;

        Library(CompressionType type) {
            this.type = type;
        }

        void require() {
            if (loaded) {
                return;
            }
            var sink = new ByteBufferOutputStream(0);
            try (OutputStream out = Compression.of(type).build().wrapForOutput(sink, Batches.CURRENT_MAGIC)) {
                out.write(0);
            } catch (IOException | KafkaException | LinkageError e) {
                report(e);
                throw new KafkaStorageException(
                        "The broker cannot load its " + type + " library. Its log says why.", e);
            }
            loaded = true;
            FAULTS.ended(type, "The native library of {} is loaded.", type);
        }

        private void report(Throwable failure) {
            FAULTS.error(
                    type,
                    "The native library of {} cannot be loaded, so its batches are refused. It is"
                            + " unpacked into java.io.tmpdir, which is {}. Restart with -Djava.io.tmpdir set to a"
                            + " directory that this user may write to, with free space and not mounted noexec.",
                    type,
                    System.getProperty("java.io.tmpdir"),
                    failure);
        }
    }
}
