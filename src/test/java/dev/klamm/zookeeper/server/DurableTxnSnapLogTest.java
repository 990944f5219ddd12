package dev.klamm.zookeeper.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import org.apache.zookeeper.ZooDefs;
import org.apache.zookeeper.server.Request;
import org.apache.zookeeper.server.ZKDatabase;
import org.apache.zookeeper.txn.CreateTxn;
import org.apache.zookeeper.txn.TxnHeader;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DurableTxnSnapLogTest {
    @TempDir
    Path root;

    private final ServerFailure failure = new ServerFailure(() -> {});
    private DurableTxnSnapLog files;

    @BeforeEach
    void open() throws IOException {
        files = new DurableTxnSnapLog(root.toFile(), failure);
        new ZKDatabase(files).loadDataBase();
    }

    @Test
    void afterAFailedFlushExactlyWhatWasFlushedBeforeRemains() throws IOException {
        append(1);
        files.rollLog();
        append(2);
        append(3);
        files.commit();
        append(4);
        files.rollLog();
        append(5);

        Thread.currentThread().interrupt(); // Makes the next fsync fail, with the bytes in the page cache.
        assertThatIOException().isThrownBy(files::commit);
        assertThat(Thread.interrupted()).isTrue();
        assertThatIOException().isThrownBy(() -> append(6));
        files.discardUnfinished();

        assertThat(reload()).containsExactlyInAnyOrder("zookeeper", "n1", "n2", "n3");
    }

    @Test
    void nothingIsFlushedOrReadBackAfterAFailureElsewhere() throws IOException {
        append(1);

        failure.report("a thread has died");

        assertThatIOException().isThrownBy(files::commit);
        assertThatIOException().isThrownBy(() -> new ZKDatabase(files).loadDataBase());
        files.discardUnfinished();
        assertThat(reload()).containsExactly("zookeeper");
    }

    @Test
    void aTornSnapshotIsDeleted() throws IOException {
        append(1);
        files.commit();
        Path torn = Files.write(root.resolve("version-2/snapshot.1"), new byte[4096]);

        files.discardUnfinished();

        assertThat(torn).doesNotExist();
        assertThat(reload()).containsExactlyInAnyOrder("zookeeper", "n1");
    }

    /** After a truncation, a follower applies what its leader sends without logging it, and takes a snapshot. */
    @Test
    void theLogsDoNotStandInForTheSnapshotAfterATruncation() throws IOException {
        append(1);
        append(2);
        files.commit();
        var database = new ZKDatabase(files);
        database.truncateLog(1);
        assertThat(reload()).containsExactlyInAnyOrder("zookeeper", "n1");
        database.setlastProcessedZxid(5);

        Files.delete(files.save(database.getDataTree(), database.getSessionWithTimeOuts(), false)
                .toPath());

        assertThatThrownBy(this::reload)
                .isInstanceOf(DamagedDataException.class)
                .hasMessage("the snapshot of 0x5 is missing or damaged");
    }

    /** A leader takes a snapshot of all that it has logged, also of what no other member ever receives. */
    @Test
    void aTruncationAlsoUndoesWhatASnapshotHolds() throws IOException {
        append(1);
        append(2);
        files.commit();
        var database = new ZKDatabase(files);
        database.loadDataBase();
        files.save(database.getDataTree(), database.getSessionWithTimeOuts(), false);

        database.truncateLog(1);

        assertThat(database.getNode("/n2")).isNull();
        assertThat(reload()).containsExactlyInAnyOrder("zookeeper", "n1");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aTruncationAtATransactionThatOnlyASnapshotHoldsCutsTheNext(boolean hasEarlierLog) throws IOException {
        var database = new ZKDatabase(files);
        database.loadDataBase();
        if (hasEarlierLog) {
            append(1);
        }
        database.setlastProcessedZxid(5);
        files.commit();
        files.save(database.getDataTree(), database.getSessionWithTimeOuts(), true);
        append(6);
        files.commit();

        assertThat(database.truncateLog(5)).isTrue();

        assertThat(reload()).containsExactly("zookeeper");
    }

    @Test
    void aTransactionThatAPowerCutHasTornIsCutOffUnlessItWasAcknowledged() throws IOException {
        Path flushed = root.resolve("version-2").resolve(FlushedStateFile.NAME);
        Path log = root.resolve("version-2/log.1");
        append(1);
        files.commit();
        byte[] beforeFlush = Files.readAllBytes(flushed);
        append(2);
        files.commit();
        files.close();
        try (var file = new RandomAccessFile(log.toFile(), "rw")) {
            file.seek(350); // Within the data of the second.
            file.write(1);
        }

        assertThatThrownBy(this::reload).isInstanceOf(DamagedDataException.class);
        Files.delete(flushed);
        assertThatThrownBy(this::reload).isInstanceOf(DamagedDataException.class);
        Files.write(flushed, beforeFlush);

        assertThat(reload()).containsExactlyInAnyOrder("zookeeper", "n1");
        assertThat(log.resolveSibling("damaged-log.1")).exists();
        assertThat(reload()).containsExactlyInAnyOrder("zookeeper", "n1");
    }

    private void append(int zxid) throws IOException {
        var header = new TxnHeader(1, zxid, zxid, 0, ZooDefs.OpCode.create);
        var create =
                new CreateTxn("/n" + zxid, new byte[100 * zxid], List.copyOf(ZooDefs.Ids.OPEN_ACL_UNSAFE), false, zxid);
        files.append(new Request(1, zxid, ZooDefs.OpCode.create, header, create, zxid));
    }

    private Set<String> reload() throws IOException {
        var database = new ZKDatabase(new DurableTxnSnapLog(root.toFile(), new ServerFailure(() -> {})));
        database.loadDataBase();
        database.close();
        return Set.copyOf(database.getNode("/").getChildren().stream()
                .filter(name -> !name.isEmpty())
                .toList());
    }
}
