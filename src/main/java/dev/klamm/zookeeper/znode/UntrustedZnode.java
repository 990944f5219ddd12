package dev.klamm.zookeeper.znode;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Arrays;

/** The mark of a broker that registered without proof that its logs are complete. */
public enum UntrustedZnode {
    /** No loss is visible, but the stop was unclean. A disk restored from a copy taken mid-run looks the same. */
    CRASHED,
    /** The broker may have lost records: its disks are new or older, or their page cache is gone. */
    MAY_HAVE_LOST;

    /** Unknown content counts as {@link #MAY_HAVE_LOST}, the safer assumption. */
    public static UntrustedZnode parse(byte[] data) {
        return Arrays.equals(data, CRASHED.toBytes()) ? CRASHED : MAY_HAVE_LOST;
    }

    public byte[] toBytes() {
        return this == CRASHED ? "crashed".getBytes(UTF_8) : new byte[0];
    }
}
