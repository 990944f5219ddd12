package dev.klamm.testing;

import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Random;

/** The ways in which a disk or a file system can spoil a file without a word. */
public enum FileFault {
    /** One bit changes. */
    FLIP,
    /** Up to a block becomes random bytes. */
    GARBLE,
    /** Up to a block becomes zeros. */
    ZERO,
    /** The end is lost. */
    CUT,
    DELETE;

    private static final int BLOCK_BYTES = 4096;

    /** The file must not be empty. It keeps its inode, so a process that has it open sees the change. */
    public void apply(Path file, Random random) throws IOException {
        int position = random.nextInt((int) Files.size(file));
        apply(file, this == FLIP || this == CUT ? position : position - position % BLOCK_BYTES, random);
    }

    public void apply(Path file, int position, Random random) throws IOException {
        if (this == DELETE) {
            Files.delete(file);
            return;
        }
        try (var bytes = new RandomAccessFile(file.toFile(), "rw")) {
            var block = new byte[this == FLIP ? 1 : (int) Math.min(BLOCK_BYTES, bytes.length() - position)];
            bytes.seek(position);
            switch (this) {
                case FLIP -> block[0] = (byte) (bytes.read() ^ (1 << random.nextInt(Byte.SIZE)));
                case GARBLE -> random.nextBytes(block);
                default -> {}
            }
            bytes.seek(position);
            bytes.write(block);
            bytes.setLength(this == CUT ? position : bytes.length());
        }
    }
}
