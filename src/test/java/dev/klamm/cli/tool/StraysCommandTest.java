package dev.klamm.cli.tool;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class StraysCommandTest {
    private static final String SEGMENT = "00000000000000000000.log";

    /** The command reaches no broker. */
    private final CommandRunner shell = new CommandRunner("127.0.0.1:0");

    @TempDir
    Path root;

    private Path logs;
    private Path first;
    private Path second;
    private String broker;

    @BeforeEach
    void makeDirectory() throws IOException {
        logs = root.resolve("logs");
        first = folder(logs.resolve("a-0.0f-stray"));
        second = folder(logs.resolve("b.c-1.1f-stray"));
        broker = " --override log.dirs=" + logs;
    }

    @Test
    void listsTheFoldersOfTheBrokersFile() throws IOException {
        Path file = Files.writeString(root.resolve("server.properties"), "log.dirs=" + logs);
        folder(logs.resolve("a-0"));

        assertThat(shell.rows("strays list " + file))
                .map(row -> row.getString("partition") + " " + row.getLong("bytes") + " " + row.getString("folder"))
                .containsExactly("a-0 5 " + first, "b.c-1 5 " + second);
    }

    @Test
    void removesOnlyWhatIsChosenAndOnlyOnceTheUserAgrees() {
        String remove = "strays remove --folder " + first.getFileName() + broker;
        shell.fails(2, "strays remove --yes" + broker);
        assertThat(shell.fails(2, remove)).contains("1 stray folder with 5 B", "--yes");
        shell.onTerminal().withInput("n\n").fails(1, remove);
        shell.ok(remove + " --dry-run");
        assertThat(first.resolve(SEGMENT)).exists();

        shell.onTerminal().withInput("y\n").ok(remove);

        assertThat(first).doesNotExist();
        assertThat(second.resolve(SEGMENT)).exists();
    }

    @Test
    void neverRemovesAnythingElse() throws IOException {
        Path partition = folder(logs.resolve("a-0"));
        List<Path> others = List.of(
                partition,
                folder(logs.resolve("a-0.2f-stray-0")),
                folder(logs.resolve("a-0.3f-future")),
                folder(root.resolve("a-0.4f-stray")),
                Files.createSymbolicLink(logs.resolve("a-0.5f-stray"), partition));
        Files.createSymbolicLink(first.resolve("link"), partition);

        for (Path other : others) {
            shell.fails(4, "strays remove --yes --folder " + second + " --folder " + other + broker);
        }
        assertThat(second).exists();
        shell.ok("strays remove --all --yes" + broker);

        assertThat(List.of(first, second)).noneMatch(Files::exists);
        assertThat(others).allMatch(other -> Files.exists(other.resolve(SEGMENT)));
    }

    @Test
    void aMissingDirectoryDoesNotPassForAnEmptyOne() {
        Path missing = root.resolve("missing");

        assertThat(shell.fails(4, "strays list --override log.dirs=" + missing)).contains(missing.toString());
        assertThat(shell.rows("strays list" + broker + "," + missing)).hasSize(2);
        assertThat(missing).doesNotExist();
    }

    private static Path folder(Path path) throws IOException {
        Files.write(Files.createDirectories(path).resolve(SEGMENT), new byte[5]);
        return path;
    }
}
