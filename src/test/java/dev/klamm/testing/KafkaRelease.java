package dev.klamm.testing;

import static java.util.stream.Collectors.joining;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;

/** A release of Apache Kafka with its tools, fetched by Maven on first use, to run in processes of its own. */
public record KafkaRelease(String version) {
    /** The last release that runs on ZooKeeper, whose formats Klamm keeps. */
    public static final KafkaRelease V3_9 = new KafkaRelease("3.9.2");

    public static final KafkaRelease V4_4 = new KafkaRelease("4.4.0");

    private static final String POM = """
            <project>
              <modelVersion>4.0.0</modelVersion>
              <groupId>dev.klamm</groupId><artifactId>kafka-release</artifactId><version>1</version>
              <dependencies>%s</dependencies>
            </project>
            """;
    private static final List<String> OTHER_LOGGERS = List.of("log4j-slf4j", "slf4j-reload4j", "logback");

    /** JVM flags that minimise start-up cost, since a test's Kafka runs for only seconds on shared cores. */
    public static List<String> cheapStartWith(String... moreFlags) {
        List<String> flags = new ArrayList<>(List.of(
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                "-XX:+UnlockDiagnosticVMOptions",
                "-XX:-BytecodeVerificationRemote"));
        flags.addAll(List.of(moreFlags));
        return flags;
    }

    /** The command that runs one of the release's main classes, such as {@code kafka.tools.DumpLogSegments}. */
    public List<String> command(List<String> jvmFlags, String mainClass, String... arguments) {
        List<String> command = new ArrayList<>(List.of(ChildProcess.JAVA));
        command.addAll(jvmFlags);
        command.addAll(List.of("-Dorg.slf4j.simpleLogger.defaultLogLevel=warn", "-cp", classPath(), mainClass));
        command.addAll(List.of(arguments));
        return command;
    }

    public boolean runsOnZooKeeper() {
        return version.startsWith("3.");
    }

    public String classPath() {
        return resolve("kafka", List.of("kafka_2.13", "kafka-tools"));
    }

    /** For other parts of the release, such as {@code kafka-streams}, without the broker. */
    public String classPathOf(String... artifacts) {
        return resolve(String.join("+", artifacts), List.of(artifacts));
    }

    private String resolve(String name, List<String> artifacts) {
        Path listing = Path.of("target", name + "-" + version, "classpath").toAbsolutePath();
        try {
            resolveOnce(listing, artifacts);
            return jarsIn(listing)
                    .filter(jar -> OTHER_LOGGERS.stream().noneMatch(jar::contains))
                    .collect(joining(File.pathSeparator));
        } catch (IOException e) {
            throw new UncheckedIOException("Cannot fetch Kafka " + version, e);
        }
    }

    private static Stream<String> jarsIn(Path listing) throws IOException {
        return Arrays.stream(Files.readString(listing).strip().split(File.pathSeparator));
    }

    private void resolveOnce(Path listing, List<String> artifacts) throws IOException {
        CacheLock.whileHeld(listing.getParent(), () -> {
            if (!Files.exists(listing) || !jarsIn(listing).allMatch(jar -> Files.exists(Path.of(jar)))) {
                resolveInto(listing, artifacts);
            }
        });
    }

    private void resolveInto(Path listing, List<String> artifacts) throws IOException {
        Path pom = listing.resolveSibling("pom.xml");
        Files.writeString(
                pom,
                POM.formatted(artifacts.stream()
                                .map(artifact -> dependency("org.apache.kafka", artifact, version))
                                .collect(joining())
                        + dependency("org.slf4j", "slf4j-api", "1.7.36")
                        + dependency("org.slf4j", "slf4j-simple", "1.7.36")));
        String goal = "org.apache.maven.plugins:maven-dependency-plugin:3.9.0:build-classpath";
        new ChildProcess(
                        List.of("mvn", "-q", "-B", "-f", pom.toString(), goal, "-Dmdep.outputFile=" + listing),
                        listing.resolveSibling("maven.log"))
                .runToEnd();
    }

    private static String dependency(String group, String artifact, String version) {
        return "<dependency><groupId>%s</groupId><artifactId>%s</artifactId><version>%s</version></dependency>"
                .formatted(group, artifact, version);
    }
}
