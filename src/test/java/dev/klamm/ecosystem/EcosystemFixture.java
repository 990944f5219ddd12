package dev.klamm.ecosystem;

import static org.assertj.core.api.Assertions.assertThat;

import dev.klamm.testing.ChildProcess;
import dev.klamm.testing.ClassArchive;
import dev.klamm.testing.KafkaRelease;
import dev.klamm.testing.KlammSystem;
import dev.klamm.testing.ProcessCluster;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import javax.tools.ToolProvider;

/** Three brokers and the programs around them, each with its log in one directory. Closing kills them all. */
public final class EcosystemFixture implements AutoCloseable {
    static final List<String> SMALL_JVM = KafkaRelease.cheapStartWith("-Xmx384m");

    /** The file connector of 3.9 asks this class for its version, and kafka-clients 4.4 no longer has it. */
    private static final String CONNECTOR_VERSION = """
            package org.apache.kafka.common.utils;
            public class AppInfoParser { public static String getVersion() { return "3.9.2"; } }
            """;

    private final ProcessCluster cluster;
    private final List<ChildProcess> others = new ArrayList<>();

    public EcosystemFixture(Path directory, String... moreSettings) {
        List<String> settings = new ArrayList<>(List.of(
                "offsets.topic.num.partitions=3",
                "transaction.state.log.num.partitions=3",
                "group.initial.rebalance.delay.ms=0"));
        settings.addAll(List.of(moreSettings));
        List<String> flags = new ArrayList<>(SMALL_JVM);
        flags.addAll(ClassArchive.jvmFlags());
        cluster = new KlammSystem(flags, settings).prepare(directory, 3);
        cluster.launch();
    }

    public ProcessCluster cluster() {
        return cluster;
    }

    ChildProcess start(String name, String classPath, String... arguments) {
        List<String> command = new ArrayList<>(List.of(ChildProcess.JAVA));
        command.addAll(SMALL_JVM);
        command.addAll(List.of("-Dorg.slf4j.simpleLogger.defaultLogLevel=warn", "-cp", classPath));
        command.addAll(List.of(arguments));
        var process = new ChildProcess(command, cluster.directory().resolve(name + ".log"));
        others.add(process);
        process.start();
        return process;
    }

    /** Starts one of Connect's main classes. That of Kafka 3.9 uses transactions v1. */
    ChildProcess startConnect(KafkaRelease release, String name, String mainClass, String settings) throws IOException {
        Path file = Files.writeString(cluster.directory().resolve(name + ".properties"), settings);
        return start(name, connectClassPath(release), mainClass, file.toString());
    }

    /** Maven Central has the runtime of Connect 4.4 but not its connectors, so that runs the file connector of 3.9. */
    private String connectClassPath(KafkaRelease release) throws IOException {
        String of39 = KafkaRelease.V3_9.classPathOf("connect-runtime", "connect-file", "connect-mirror");
        if (release.equals(KafkaRelease.V3_9)) {
            return of39;
        }
        String connector = Stream.of(of39.split(File.pathSeparator))
                .filter(jar -> jar.endsWith("connect-file-" + KafkaRelease.V3_9.version() + ".jar"))
                .findAny()
                .orElseThrow();
        Path classes = Files.createTempDirectory(cluster.directory(), "classes");
        Path source = Files.writeString(classes.resolve("AppInfoParser.java"), CONNECTOR_VERSION);
        assertThat(ToolProvider.getSystemJavaCompiler()
                        .run(null, null, null, "-proc:none", "-d", classes.toString(), source.toString()))
                .isZero();
        return String.join(File.pathSeparator, release.classPathOf("connect-runtime"), connector, classes.toString());
    }

    /** Fails at once if the program that was started last has ended. */
    void await(String what, Callable<Boolean> condition) {
        cluster.await(what, Duration.ofMillis(50), () -> {
            if (!others.isEmpty()) {
                ChildProcess latest = others.get(others.size() - 1);
                assertThat(latest.isAlive())
                        .as("the program that writes %s runs", latest.log())
                        .isTrue();
            }
            return condition.call();
        });
    }

    @Override
    public void close() {
        others.forEach(ChildProcess::kill);
        cluster.kill();
    }
}
