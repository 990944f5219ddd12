package dev.klamm.zookeeper.server;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.apache.zookeeper.server.quorum.QuorumPeer.ACCEPTED_EPOCH_FILENAME;
import static org.apache.zookeeper.server.quorum.QuorumPeer.CURRENT_EPOCH_FILENAME;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import org.apache.zookeeper.common.AtomicFileOutputStream;

/**
 * A member's two epochs. ZooKeeper keeps each as bare digits, where one flipped bit could let a stale member win the
 * next election. So they are written to the {@link FlushedState} first, which decides when the data is loaded.
 */
record EpochFiles(Path database, FlushedStateFile flushed) {
    void beforeAccepting(long epoch) throws IOException {
        flushed.updateDurably(state -> state.withEpochs(epoch, state.currentEpoch()));
    }

    void beforeSettingCurrent(long epoch) throws IOException {
        flushed.updateDurably(state -> state.withEpochs(state.acceptedEpoch(), epoch));
    }

    /** Gives ZooKeeper's files the right epochs, before it reads them. */
    void repair(long epochOfData) throws IOException {
        FlushedState known = flushed.state();
        // Data of an epoch that it never accepted comes from a release that does not keep this state.
        boolean decides = known.acceptedEpoch() >= epochOfData;
        long accepted = decides ? known.acceptedEpoch() : parse(ACCEPTED_EPOCH_FILENAME, epochOfData);
        // A follower stores the leader's data first and its epoch afterwards, and after a crash in between ZooKeeper
        // refuses to start. Data of an epoch includes all that was committed before it, so the member may claim it.
        long current =
                Math.max(epochOfData, decides ? known.currentEpoch() : parse(CURRENT_EPOCH_FILENAME, epochOfData));
        if (accepted < current) {
            throw new DamagedDataException("it has accepted epoch " + accepted + ", yet is in epoch " + current, null);
        }
        flushed.update(state -> state.withEpochs(accepted, current));
        write(ACCEPTED_EPOCH_FILENAME, accepted);
        write(CURRENT_EPOCH_FILENAME, current);
    }

    private long parse(String name, long ifMissing) throws IOException {
        try {
            return read(name).map(Long::parseLong).orElse(ifMissing);
        } catch (NumberFormatException e) {
            throw new DamagedDataException("its file " + name + " holds no number", e);
        }
    }

    private Optional<String> read(String name) throws IOException {
        Path file = database.resolve(name);
        return Files.exists(file)
                ? Optional.of(Files.readString(file, ISO_8859_1).strip())
                : Optional.empty();
    }

    private void write(String name, long epoch) throws IOException {
        String digits = Long.toString(epoch);
        if (!read(name).equals(Optional.of(digits))) {
            try (var out = new AtomicFileOutputStream(database.resolve(name).toFile())) {
                out.write(digits.getBytes(ISO_8859_1));
            }
        }
    }
}
