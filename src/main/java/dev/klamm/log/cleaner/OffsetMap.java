package dev.klamm.log.cleaner;

import java.nio.ByteBuffer;
import java.security.DigestException;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.security.SecureRandom;

/**
 * The latest offset of each key in a range of a log, in a fixed amount of memory.
 *
 * <p>A slot is two longs: 96 bits of the key's SHA-256, and the offset within the range plus one (0 if the slot is
 * free). A hash collision would lose a record. With a billion keys against a full table of 128 MB, the chance of that
 * is about 10<sup>-13</sup>, and the salt keeps a client from constructing one.
 */
final class OffsetMap {
    private static final int SLOT_BYTES = 16;
    private static final int MAX_SLOTS = 1 << 29;
    private static final double MAX_LOAD = 0.8;
    private static final long OFFSET_MASK = 0xffffffffL;

    private final MessageDigest sha256;
    private final byte[] salt = new byte[16];
    private final ByteBuffer hash = ByteBuffer.allocate(32);
    private final long[] slots;
    private final long firstOffset;
    private int freeCount;

    /** Allocates no more than the range of offsets can need. */
    OffsetMap(long firstOffset, long endOffset, long maxBytes) {
        long neededSlots = (long) (Math.min(MAX_SLOTS, Math.max(0, endOffset - firstOffset)) / MAX_LOAD) + 2;
        int slotCount = (int) Math.max(2, Math.min(neededSlots, Math.min(MAX_SLOTS, maxBytes / SLOT_BYTES)));
        this.slots = new long[2 * slotCount];
        this.freeCount = (int) (slotCount * MAX_LOAD);
        this.firstOffset = firstOffset;
        new SecureRandom().nextBytes(salt);
        try {
            sha256 = MessageDigest.getInstance("SHA-256");
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException("Every Java runtime has SHA-256.", e);
        }
    }

    /** Offsets must rise. Returns false, and stores nothing, if there is no room for the key or the offset. */
    boolean put(ByteBuffer key, long offset) {
        int at = find(key);
        boolean isNew = slots[at + 1] == 0;
        if ((isNew && freeCount == 0) || offset - firstOffset >= OFFSET_MASK) {
            return false;
        }
        freeCount -= isNew ? 1 : 0;
        slots[at] = hash.getLong(0);
        slots[at + 1] = (hash.getLong(Long.BYTES) & ~OFFSET_MASK) | (offset - firstOffset + 1);
        return true;
    }

    /** Whether the key was put with a later offset. */
    boolean hasLater(ByteBuffer key, long offset) {
        long relativeOffsetPlusOne = slots[find(key) + 1] & OFFSET_MASK;
        return relativeOffsetPlusOne != 0 && firstOffset + relativeOffsetPlusOne - 1 > offset;
    }

    /** The key's slot, or the free one that it would take. It leaves the key's hash in {@link #hash}. */
    private int find(ByteBuffer key) {
        sha256.update(salt);
        sha256.update(key.duplicate());
        try {
            sha256.digest(hash.array(), 0, hash.capacity());
        } catch (DigestException e) {
            throw new IllegalStateException("A SHA-256 is 32 bytes.", e);
        }
        long high = hash.getLong(0);
        long low = hash.getLong(Long.BYTES);
        int at = 2 * Math.floorMod(high, slots.length / 2);
        while (slots[at + 1] != 0 && (slots[at] != high || ((slots[at + 1] ^ low) & ~OFFSET_MASK) != 0)) {
            at = at + 2 == slots.length ? 0 : at + 2;
        }
        return at;
    }
}
