package dev.klamm.tier;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.zip.CRC32C;
import org.apache.kafka.common.errors.CorruptRecordException;

/** A byte range of an object with its CRC-32C, which is stored outside that object. Every read is checked by one. */
record ChecksummedRange(String key, int position, int sizeBytes, int crc) {
    /** Blocks. */
    static ChecksummedRange put(ObjectStore store, String key, byte[] content) throws IOException {
        store.put(key, content);
        return new ChecksummedRange(key, 0, content.length, crcOf(content, content.length));
    }

    static int crcOf(byte[] bytes, int sizeBytes) {
        var crc = new CRC32C();
        crc.update(bytes, 0, sizeBytes);
        return (int) crc.getValue();
    }

    /** Blocks. */
    ByteBuffer get(ObjectStore store) throws IOException {
        return verify(store.get(key, position, sizeBytes));
    }

    boolean follows(ChecksummedRange other) {
        return key.equals(other.key) && position == other.position + other.sizeBytes;
    }

    ByteBuffer verify(byte[] bytes) {
        if (bytes.length != sizeBytes || crcOf(bytes, sizeBytes) != crc) {
            throw new CorruptRecordException("The remote object " + key + " is damaged within the " + sizeBytes
                    + " bytes from byte " + position + ". Restore it from a backup.");
        }
        return ByteBuffer.wrap(bytes);
    }

    /** Blocks. For an object that begins with the version of its format, which is skipped. */
    ByteBuffer get(ObjectStore store, short version) throws IOException {
        ByteBuffer bytes = get(store);
        if (bytes.getShort() != version) {
            throw new IOException(key + " was written by a newer Klamm. Upgrade this broker.");
        }
        return bytes;
    }
}
