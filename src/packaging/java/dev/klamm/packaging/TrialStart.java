package dev.klamm.packaging;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.StringSerializer;
import org.apache.kafka.common.utils.Utils;

/** Starts a jar's broker on loopback, in a temporary directory and with none of the user's settings, and writes to it. */
final class TrialStart {
    /** The JVM's line for a class that came from a file, and neither from its own archive nor from a generator. */
    private static final Pattern LOADED = Pattern.compile("(\\S+) source: (file|jrt):.*");

    private TrialStart() {}

    /** The names of the classes that the broker had loaded when it acknowledged the record, in that order. */
    static List<String> classesLoadedBy(Path jar) throws IOException, InterruptedException {
        Path directory = Files.createTempDirectory("klamm-trial");
        try {
            String address = "127.0.0.1:" + freePort();
            Process broker = launch(jar, directory, address);
            try {
                writeTo(address);
            } catch (ExecutionException e) {
                throw new IOException(
                        "The jar's broker took no record:\n" + Files.readString(directory.resolve("output")), e);
            } finally {
                broker.destroyForcibly().waitFor();
            }
            return Files.readAllLines(directory.resolve("classes")).stream()
                    .map(LOADED::matcher)
                    .filter(Matcher::matches)
                    .map(line -> line.group(1))
                    .toList();
        } finally {
            Utils.delete(directory.toFile());
        }
    }

    private static Process launch(Path jar, Path directory, String address) throws IOException {
        var process = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-Xlog:class+load:file=classes:none",
                        "-jar",
                        jar.toAbsolutePath().toString())
                .directory(directory.toFile())
                .redirectErrorStream(true)
                .redirectOutput(directory.resolve("output").toFile());
        process.environment().keySet().removeIf(name -> name.startsWith("KLAMM_"));
        for (String setting : List.of(
                "listeners=PLAINTEXT://" + address, "log.dirs=logs", "dashboard.port=0", "zookeeper.embedded.port=0")) {
            process.command().addAll(List.of("--override", setting));
        }
        return process.start();
    }

    /** It is prompt, or the list would take in what a broker loads at leisure after its start. */
    private static void writeTo(String address) throws ExecutionException, InterruptedException {
        Map<String, Object> settings =
                Map.of("bootstrap.servers", address, "reconnect.backoff.max.ms", 50, "retry.backoff.max.ms", 100);
        try (var producer = new KafkaProducer<>(settings, new StringSerializer(), new StringSerializer())) {
            producer.send(new ProducerRecord<>("trial", "record")).get();
        }
    }

    private static int freePort() throws IOException {
        try (var socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            return socket.getLocalPort();
        }
    }
}
