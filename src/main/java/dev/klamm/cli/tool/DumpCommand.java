package dev.klamm.cli.tool;

import dev.klamm.cli.tool.CommandFailure.Kind;
import dev.klamm.log.segment.SegmentFileScan;
import dev.klamm.log.segment.SegmentNames;
import dev.klamm.ops.Quantities;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "dump",
        description = {
            "Print the batches of a segment, or the entries of an index.",
            "It reads Klamm's and Kafka's files, changes nothing, and needs no broker, though one may be running."
                    + " It goes on after damage, and then exits with 1."
        })
final class DumpCommand implements Callable<Integer> {
    /** Such as 00000000000000000042.log, also with a further suffix such as .deleted. */
    private static final Pattern NAME = Pattern.compile("(0\\d{19})(\\.[a-z]+).*");

    /** Any other file would only show as damage. A .bytes file holds what recovery has cut from a segment. */
    private static final Pattern READABLE = Pattern.compile("(?s).*\\.(log|index|timeindex|txnindex|bytes)(\\.[^/]*)?");

    /** A partition's folder, also one that is set aside, being moved or deleted. */
    private static final Pattern FOLDER = Pattern.compile("(.+)-\\d+(\\.\\w+-(stray|future|delete))?");

    private record File(Path path, long bytes) {}

    private final CommandSession session;

    @Parameters(
            paramLabel = "SEGMENT",
            arity = "1..*",
            description = "A .log file, or an .index, .timeindex or .txnindex file.")
    List<Path> files = new ArrayList<>();

    @Option(names = "--records", description = "Also print each batch's records and transaction markers.")
    boolean records;

    private int skippedCount;

    DumpCommand(CommandSession session) {
        this.session = session;
    }

    @Override
    public Integer call() throws InterruptedException {
        files.forEach(DumpCommand::requireSegment);
        var output = new DumpOutput(session);
        for (Path file : files) {
            try (FileChannel channel = FileChannel.open(file, StandardOpenOption.READ)) {
                output.line("file", new File(file, channel.size()));
                print(file, channel, output);
            } catch (IOException e) {
                output.flush();
                throw new CommandFailure(
                        Kind.FAILED,
                        "Cannot read " + file + ": " + e + ".",
                        e instanceof AccessDeniedException ? "Run this as the broker's user." : "");
            }
        }
        output.flush();
        if (output.damageCount() > 0) {
            session.note("Found damage in " + Quantities.count(output.damageCount(), "place") + ".");
        }
        if (skippedCount > 0) {
            session.note("Some records are left out. Give the command more heap, as with KLAMM_TOOL_OPTS=-Xmx8g.");
        }
        return output.damageCount() + skippedCount == 0 ? 0 : Kind.FAILED.exitCode;
    }

    private void print(Path file, FileChannel channel, DumpOutput output) throws IOException, InterruptedException {
        String name = String.valueOf(file.getFileName());
        Matcher parts = NAME.matcher(name);
        long baseOffset = parts.matches() ? Math.max(0, SegmentNames.offsetOf(parts.group(1), "")) : 0;
        Optional<String> index = SegmentNames.INDEXES.stream()
                .filter(suffix -> parts.matches() ? parts.group(2).equals(suffix) : name.endsWith(suffix))
                .findAny();
        if (index.isPresent()) {
            new IndexDump(output, index.get(), baseOffset)
                    .print(new BufferedInputStream(Channels.newInputStream(channel)));
            return;
        }
        Path folder = file.toRealPath().resolveSibling(".").normalize();
        Matcher partition = FOLDER.matcher(String.valueOf(folder.getFileName()));
        var dump = new SegmentDump(output, records, partition.matches() ? partition.group(1) : "");
        new SegmentFileScan(channel, baseOffset, !hasSegmentAfter(baseOffset, folder), dump).run();
        skippedCount += dump.skippedCount();
    }

    private static boolean hasSegmentAfter(long baseOffset, Path folder) {
        String[] names = folder.toFile().list();
        return names != null
                && Stream.of(names).anyMatch(name -> SegmentNames.offsetOf(name, SegmentNames.LOG) > baseOffset);
    }

    private static void requireSegment(Path file) {
        if (Files.notExists(file)) {
            throw new CommandFailure(Kind.NOT_FOUND, "There is no file " + file + ".", "");
        }
        if (Files.isDirectory(file)) {
            throw new CommandFailure(
                    Kind.USAGE, file + " is a directory.", "Name its segments, as in: klamm dump " + file + "/*.log");
        }
        boolean isOtherFile = Files.exists(file) && !Files.isRegularFile(file);
        if (isOtherFile
                || !READABLE.matcher(file.toString()).matches()
                || file.toFile().length() > Integer.MAX_VALUE) {
            throw new CommandFailure(
                    Kind.USAGE,
                    file + " is not a segment or an index.",
                    "Name a .log, .index, .timeindex or .txnindex file.");
        }
    }
}
