package dev.klamm.testing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A broker as a process of its own, run from {@code target/klamm.jar}. With {@code -Dklamm.test.classes=true} it runs
 * from the test's own class path instead, which saves packaging while a test is being written.
 */
public final class BrokerProcess implements AutoCloseable {
    private static final Path JAR = Path.of("target", "klamm.jar").toAbsolutePath();
    private static final String LAST_LINE_OF_BANNER = "\n  data ";

    private final Process process;
    private final Path outputFile;

    private BrokerProcess(Process process, Path outputFile) {
        this.process = process;
        this.outputFile = outputFile;
    }

    /** Returns at once. {@link ClusterPlan} makes settings. */
    public static BrokerProcess launch(Map<String, String> settings) {
        List<String> arguments = new ArrayList<>();
        settings.forEach((key, value) -> arguments.addAll(List.of("--override", key + "=" + value)));
        return launch(Path.of(""), Map.of(), arguments);
    }

    public static BrokerProcess launch(Path workingDir, Map<String, String> environment, List<String> arguments) {
        return launch(List.of(), workingDir, environment, arguments);
    }

    /** The launcher is a command, such as {@code setpriv}, that restricts its process and then executes the JVM in it. */
    public static BrokerProcess launch(
            List<String> launcher, Path workingDir, Map<String, String> environment, List<String> arguments) {
        List<String> command = new ArrayList<>(launcher);
        command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        // Several brokers share the machine, and none runs long enough to repay the optimising compiler.
        command.addAll(List.of("-Xmx512m", "-XX:TieredStopAtLevel=1"));
        command.addAll(program());
        command.addAll(arguments);
        try {
            Path output = Files.createTempFile("klamm-broker", ".log");
            var builder = new ProcessBuilder(command)
                    .directory(workingDir.toAbsolutePath().toFile())
                    .redirectErrorStream(true)
                    .redirectOutput(output.toFile());
            builder.environment().keySet().removeIf(name -> name.startsWith("KLAMM_") || name.startsWith("AWS_"));
            builder.environment().putAll(environment);
            builder.environment().put("AWS_EC2_METADATA_DISABLED", "true");
            return new BrokerProcess(builder.start(), output);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** The arguments with which {@code java} runs Klamm. */
    public static List<String> program() {
        return Boolean.getBoolean("klamm.test.classes")
                ? List.of("-cp", absoluteClassPath(), "dev.klamm.cli.Main")
                : List.of("-jar", JAR.toString());
    }

    /** Waits until the broker serves. If it does not, the process is ended and the failure shows its output. */
    public BrokerProcess awaitBanner() {
        try {
            await().atMost(Clients.PATIENCE)
                    .pollInterval(Duration.ofMillis(20))
                    .until(() -> output().contains(LAST_LINE_OF_BANNER) || !process.isAlive());
            assertThat(output()).contains(LAST_LINE_OF_BANNER);
            return this;
        } catch (RuntimeException | AssertionError e) {
            kill();
            throw new AssertionError("The broker did not start:\n" + output(), e);
        }
    }

    public String bootstrapServers() {
        return inBanner("clients +\\w+://([^,\\s]+)");
    }

    public URI dashboard() {
        return URI.create(inBanner("dashboard +(\\S+)"));
    }

    public String zooKeeperConnect() {
        return inBanner("zookeeper +(\\S+)");
    }

    /** Standard output and standard error so far. */
    public String output() {
        try {
            return new String(Files.readAllBytes(outputFile), UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public boolean isAlive() {
        return process.isAlive();
    }

    public long pid() {
        return process.pid();
    }

    /** Gives the exit status. */
    public int awaitExit() {
        return process.onExit()
                .orTimeout(Clients.PATIENCE.toSeconds(), TimeUnit.SECONDS)
                .join()
                .exitValue();
    }

    /** Sends SIGTERM, and gives the exit status. */
    public int terminate() {
        process.destroy();
        return awaitExit();
    }

    /** Sends SIGKILL, and waits for the end. */
    public void kill() {
        process.destroyForcibly();
        awaitExit();
    }

    public void freeze() {
        signal("STOP");
    }

    public void thaw() {
        signal("CONT");
    }

    @Override
    public void close() {
        kill();
        outputFile.toFile().deleteOnExit();
    }

    private void signal(String name) {
        try {
            Process kill = new ProcessBuilder("sh", "-c", "kill -" + name + " " + process.pid()).start();
            assertThat(kill.onExit().join().exitValue()).isZero();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private String inBanner(String pattern) {
        Matcher line = Pattern.compile("\n  " + pattern).matcher(output());
        assertThat(line.find()).as("a banner in:%n%s", output()).isTrue();
        return line.group(1);
    }

    private static String absoluteClassPath() {
        return Stream.of(System.getProperty("java.class.path").split(File.pathSeparator, -1))
                .map(entry -> Path.of(entry).toAbsolutePath().toString())
                .collect(Collectors.joining(File.pathSeparator));
    }
}
