package dev.klamm.broker;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.klamm.config.BrokerConfig;
import dev.klamm.config.DirectoryLock;
import dev.klamm.config.StartupException;
import dev.klamm.log.dir.LogManager;
import dev.klamm.log.dir.MetaProperties;
import dev.klamm.testing.LocalCluster;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class ZooKeeperFolderTest {
    private static final String THREE_MEMBERS = "1@127.0.0.1:2181,2@127.0.0.1:2184,3@127.0.0.1:2187";
    private static final int STEPS_UNTIL_COPIED = 2;
    private static final int STEPS_UNTIL_RETIRED = 3;

    private final Map<String, String> settings = new HashMap<>(Map.of("broker.id", "1"));
    private Path a;
    private Path b;
    private Path outside;

    @BeforeEach
    void nameDirectories(@TempDir Path root) {
        a = root.resolve("a");
        b = root.resolve("b");
        outside = root.resolve("a-zookeeper");
        settings.put("log.dirs", a + "," + b);
    }

    @Test
    void newDataGoesIntoTheFirstDirectoryAndIsFoundInAnyOrder() throws IOException {
        assertThat(locateData()).contains(a.resolve("zookeeper"));
        writeData(a.resolve("zookeeper"), "data");
        stamp(a, b);

        settings.put("log.dirs", b + "," + a);

        assertThat(locateData()).contains(a.resolve("zookeeper"));
        assertThat(LogManager.inspect(BrokerConfig.of(settings)).hasLogs()).isFalse();
    }

    @ParameterizedTest
    @ValueSource(strings = {"b/zookeeper", "a-zookeeper", "b-zookeeper"})
    void twoFoldersAreRefusedByName(String name) throws IOException {
        Path second = a.resolveSibling(name);
        writeData(a.resolve("zookeeper"), "one");
        writeData(second, "two");
        stamp(a, b);

        assertThatThrownBy(this::locateData).hasMessageContainingAll(a.resolve("zookeeper") + " ", second + ".");
        assertHolds(a.resolve("zookeeper"), "one");
        assertHolds(second, "two");
    }

    @Test
    void aMissingDirectoryNeverLeadsToASecondCluster() throws IOException {
        stamp(b);

        assertThatThrownBy(this::locateData).hasMessageContainingAll("belongs to cluster c", "has no data");
        assertThat(a).doesNotExist();
        assertThat(b.resolve("zookeeper")).doesNotExist();
    }

    @Test
    void anUnreadableDirectoryStopsALoneBrokerAndOnlyTheMemberOfAnother() throws IOException {
        Files.createFile(b);

        assertThatThrownBy(this::locateData).hasMessageContaining(b + " cannot be used");

        settings.put("zookeeper.embedded.servers", THREE_MEMBERS);
        assertThat(locateData()).isEmpty();

        writeData(a.resolve("zookeeper"), "data");
        assertThat(locateData()).contains(a.resolve("zookeeper"));
    }

    @Test
    void aBrokerWithNoServerOrWithADirectoryOfItsOwnMovesNothing() throws IOException {
        writeData(outside, "data");
        stamp(a, b);

        settings.put("zookeeper.embedded.dir", outside.toString());
        assertThat(locateData()).contains(outside);

        settings.remove("zookeeper.embedded.dir");
        settings.put("zookeeper.embedded.servers", "2@127.0.0.1:2181");
        assertThat(locateData()).isEmpty();

        settings.remove("zookeeper.embedded.servers");
        settings.put("zookeeper.connect", "127.0.0.1:2181");
        assertThat(locateData()).isEmpty();

        assertHolds(outside, "data");
        assertThat(a).isDirectoryNotContaining("glob:**/zookeeper*");
    }

    static IntStream crashPoints() {
        return IntStream.rangeClosed(
                0, new ZooKeeperFolderMove(Path.of(""), Path.of("")).steps().size());
    }

    @ParameterizedTest
    @MethodSource("crashPoints")
    void aMoveThatCrashedAfterAnyStepIsFinished(int stepsDone) throws IOException {
        moveUntil(stepsDone);

        assertMovedTo(a, "data");
    }

    @ParameterizedTest
    @MethodSource("crashPoints")
    void theSameHoldsIfTheDirectoriesAreReorderedMeanwhile(int stepsDone) throws IOException {
        moveUntil(stepsDone);
        settings.put("log.dirs", b + "," + a);

        assertMovedTo(stepsDone < STEPS_UNTIL_RETIRED ? b : a, "data");
    }

    @Test
    void aCopyThatWasCutShortIsMadeAgain() throws IOException {
        moveUntil(STEPS_UNTIL_COPIED - 1);
        Files.writeString(a.resolve("zookeeper.copying/version-2/log.1"), "da");

        assertMovedTo(a, "data");
    }

    @Test
    void aCopyThatWasCutShortIsNeverUsed() throws IOException {
        moveUntil(STEPS_UNTIL_COPIED - 1);
        LocalCluster.delete(outside);

        assertThatThrownBy(this::locateData).hasMessageContaining("has no data");
    }

    @Test
    void aDeletionThatWasCutShortIsFinished() throws IOException {
        moveUntil(STEPS_UNTIL_RETIRED + 1);
        Files.delete(outside.resolve("myid"));
        Files.delete(outside.resolve("version-2.moved/log.1"));

        assertMovedTo(a, "data");
    }

    @Test
    void aSourceThatWasUsedAfterTheCrashWinsOverItsCopy() throws IOException {
        moveUntil(STEPS_UNTIL_COPIED);
        writeData(outside, "later");

        assertMovedTo(a, "later");
    }

    @Test
    void aWholeCopyServesIfTheSourceVanishedWithItsContainer() throws IOException {
        moveUntil(STEPS_UNTIL_COPIED);
        LocalCluster.delete(outside);

        assertMovedTo(a, "data");
    }

    @ParameterizedTest
    @ValueSource(strings = {"a", "a-zookeeper"})
    void nothingMovesWhileAnotherHoldsALock(String name) throws IOException {
        moveUntil(0);
        Path locked = a.resolveSibling(name);

        DirectoryLock lock = DirectoryLock.tryAcquire(locked).orElseThrow();
        try (lock) {
            assertThatThrownBy(this::locateData)
                    .isInstanceOf(StartupException.class)
                    .hasMessageContaining(locked + " is in use");
            assertHolds(outside, "data");
            assertThat(a).isDirectoryNotContaining("glob:**/zookeeper*");
        }

        assertMovedTo(a, "data");
    }

    @Test
    void dataNeverMovesIntoAMountPointWhoseVolumeIsMissing() throws IOException {
        writeData(outside, "data");
        Files.createDirectory(a);

        assertThat(locateData()).contains(outside);
        assertThat(a).isEmptyDirectory();
    }

    @Test
    void aSourceBehindALinkMovesAndFilesOfTheOperatorStay() throws IOException {
        Path elsewhere = a.resolveSibling("elsewhere");
        writeData(elsewhere, "data");
        Files.writeString(elsewhere.resolve("notes"), "mine");
        Files.createSymbolicLink(outside, elsewhere);
        stamp(a, b);

        assertMovedTo(a, "data");
        assertThat(elsewhere.toFile().list()).containsExactly("notes");
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "version-2"})
    void aFolderThatWasClosedToOtherUsersStaysSo(String name) throws IOException {
        var ownerOnly = PosixFilePermissions.fromString("rwx------");
        moveUntil(0);
        Files.setPosixFilePermissions(outside.resolve(name), ownerOnly);

        assertMovedTo(a, "data");
        assertThat(Files.getPosixFilePermissions(a.resolve("zookeeper").resolve(name)))
                .isEqualTo(ownerOnly);
    }

    private Optional<Path> locateData() {
        return ZooKeeperFolder.locate(BrokerConfig.of(settings));
    }

    private void moveUntil(int stepsDone) throws IOException {
        writeData(outside, "data");
        stamp(a, b);
        for (var step : new ZooKeeperFolderMove(outside, a).steps().subList(0, stepsDone)) {
            step.run();
        }
    }

    private void assertMovedTo(Path logDir, String content) {
        for (int start = 0; start < 2; start++) {
            assertThat(locateData()).contains(logDir.resolve("zookeeper"));
            assertHolds(logDir.resolve("zookeeper"), content);
        }
        assertThat(outside).doesNotExist();
        assertThat(List.of(a, b)).allSatisfy(each -> assertThat(each).isDirectoryNotContaining("glob:**/zookeeper.*"));
    }

    private static void assertHolds(Path folder, String content) {
        assertThat(folder.resolve("myid")).hasContent("1");
        assertThat(folder.resolve("version-2/snapshot.0")).hasContent(content);
        assertThat(folder.resolve("version-2/log.1")).hasContent(content);
    }

    private static void writeData(Path folder, String content) throws IOException {
        Path database = Files.createDirectories(folder.resolve("version-2"));
        Files.writeString(folder.resolve("myid"), "1");
        Files.writeString(database.resolve("snapshot.0"), content);
        Files.writeString(database.resolve("log.1"), content);
    }

    private static void stamp(Path... logDirs) throws IOException {
        for (Path logDir : logDirs) {
            new MetaProperties("c", 1, "d").write(Files.createDirectories(logDir));
        }
    }
}
