package dev.klamm.packaging;

import java.io.IOException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * Rewrites klamm.jar in place: dynamic calls become plain code, and the classes that a start loads are listed and left
 * uncompressed. What the jar does never depends on that list.
 */
public final class QuickJar {
    /** The folders and classes in which a start meets its dynamic calls. */
    static final List<String> REWRITTEN = List.of(
            "ch/qos/logback",
            "dev/klamm",
            "io/netty/channel",
            "io/vertx/core",
            "org/apache/kafka/common/TopicPartition.class",
            "org/apache/kafka/common/protocol",
            "org/apache/zookeeper");

    /** Read by {@code dev.klamm.cli.ClassPreloader}. */
    private static final String LIST = "dev/klamm/cli/start-classes.txt";

    private static final String CLASS = ".class";

    private QuickJar() {}

    public static void main(String[] args) throws IOException, InterruptedException {
        Path jar = Path.of(args[0]);
        try (FileSystem files = FileSystems.newFileSystem(jar)) {
            for (String place : REWRITTEN) {
                replaceCallsIn(files.getPath(place));
            }
        }
        List<String> classes = TrialStart.classesLoadedBy(jar);
        try (FileSystem uncompressed = FileSystems.newFileSystem(jar, Map.of("noCompression", true))) {
            for (String name : classes) {
                writeAgain(uncompressed.getPath(name.replace('.', '/') + CLASS));
            }
            Files.writeString(uncompressed.getPath(LIST), String.join("\n", classes));
        }
    }

    private static void replaceCallsIn(Path place) throws IOException {
        List<Path> hosts;
        try (Stream<Path> all = Files.walk(place)) {
            hosts = all.filter(file -> file.toString().endsWith(CLASS)).sorted().toList();
        }
        for (Path host : hosts) {
            for (var made : DynamicCalls.rewrite(Files.readAllBytes(host)).entrySet()) {
                Files.write(place.getFileSystem().getPath(made.getKey() + CLASS), made.getValue());
            }
        }
    }

    /** The JDK's own classes are not in the jar. */
    private static void writeAgain(Path file) throws IOException {
        if (Files.exists(file)) {
            byte[] content = Files.readAllBytes(file);
            Files.delete(file);
            Files.write(file, content);
        }
    }
}
