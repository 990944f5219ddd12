package dev.klamm.cli.tool;

import static java.util.stream.Collectors.joining;

import dev.klamm.cli.tool.CommandFailure.Kind;
import dev.klamm.doctor.ClusterHealth;
import dev.klamm.doctor.Finding;
import dev.klamm.json.JsonMapper;
import dev.klamm.loop.Backoff;
import dev.klamm.monitor.Severity;
import dev.klamm.protocol.Apis;
import dev.klamm.protocol.DescribeHealth;
import dev.klamm.protocol.DescribeHealth.Unreachable;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.json.JsonObject;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.Node;
import org.apache.kafka.common.message.ApiVersionsRequestData;
import org.apache.kafka.common.message.DescribeClusterRequestData;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.utils.Time;
import org.apache.kafka.common.utils.Timer;
import org.apache.kafka.common.utils.Utils;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "doctor",
        description = {
            "List what is wrong or at risk, the worst first, each with its cause, its evidence and its fix.",
            "Exits with 7 if there are only warnings, and with 8 if anything is critical."
        })
final class DoctorCommand implements Callable<Integer> {
    private static final int PROBE_TIMEOUT_MS = 5000;
    private static final int MAX_PARALLEL_PROBES = 64;

    @Option(
            names = "--bundle",
            paramLabel = "FILE",
            description =
                    "Also write a zip archive for a bug report. It holds names and addresses, and no secret or record.")
    @Nullable
    Path bundle;

    private final CommandSession session;

    DoctorCommand(CommandSession session) {
        this.session = session;
    }

    @Override
    public Integer call() throws InterruptedException {
        if (bundle != null && Files.exists(bundle, LinkOption.NOFOLLOW_LINKS)) {
            throw new CommandFailure(Kind.USAGE, bundle + " exists.", "Name another file.");
        }
        DescribeHealth.Response response = ask(new DescribeHealth.Request(probeAdvertisedAddresses(), bundle != null));
        var json = new JsonObject(Buffer.buffer(response.health()));
        ClusterHealth health = JsonMapper.read(json, ClusterHealth.class);
        session.write(session.json ? OutputFormat.json(health) : textOf(health));
        if (bundle != null) {
            new SupportBundle(session).write(bundle, json, response.details());
        }
        return switch (health.level()) {
            case OK -> 0;
            case WARNING -> 7;
            case CRITICAL -> 8;
        };
    }

    /** Only bootstrap servers are asked, since the fault may be that no advertised address works. */
    private DescribeHealth.Response ask(DescribeHealth.Request request) throws InterruptedException {
        Timer timer = Time.SYSTEM.timer(session.connection.timeout);
        var backoff = new Backoff(100, 1000);
        while (true) {
            DescribeHealth.Response response =
                    BrokerConnection.askBootstrapServers(session, Apis.DESCRIBE_HEALTH, request);
            if (response.errorCode() != Errors.BROKER_NOT_AVAILABLE.code()) {
                Errors.forCode(response.errorCode()).maybeThrow();
                return response;
            }
            timer.update();
            if (timer.isExpired()) {
                throw new CommandFailure(
                        Kind.UNREACHABLE,
                        "The broker is still starting.",
                        "See its log, or ask another with --bootstrap-server.");
            }
            Thread.sleep(backoff.nextMs());
        }
    }

    private List<Unreachable> probeAdvertisedAddresses() {
        List<Node> brokers = BrokerConnection.askBootstrapServers(
                        session, Apis.DESCRIBE_CLUSTER, new DescribeClusterRequestData())
                .brokers()
                .stream()
                .map(broker -> new Node(broker.brokerId(), broker.host(), broker.port()))
                .toList();
        ExecutorService threads = Executors.newFixedThreadPool(MAX_PARALLEL_PROBES);
        try {
            List<CompletableFuture<Optional<Unreachable>>> probes = brokers.stream()
                    .map(broker -> CompletableFuture.supplyAsync(() -> probe(broker), threads))
                    .toList();
            return probes.stream().flatMap(probe -> probe.join().stream()).toList();
        } finally {
            threads.shutdownNow();
        }
    }

    private Optional<Unreachable> probe(Node broker) {
        try (var connection = BrokerConnection.open(session, broker, PROBE_TIMEOUT_MS)) {
            // A proxy with nothing behind it accepts connections too. Every broker answers version 0.
            connection.send(Apis.API_VERSIONS, (short) 0, new ApiVersionsRequestData());
            return Optional.empty();
        } catch (KafkaException | CommandFailure failure) {
            return Optional.of(new Unreachable(
                    broker.id(),
                    Utils.formatAddress(broker.host(), broker.port()),
                    String.valueOf(failure.getMessage())));
        }
    }

    private static String textOf(ClusterHealth health) {
        List<String> lines = new ArrayList<>();
        if (health.findings().isEmpty()) {
            lines.add(health.summary());
        }
        for (Finding finding : health.findings()) {
            if (!lines.isEmpty()) {
                lines.add("");
            }
            lines.add(labelled(
                    finding.level() == Severity.OK ? "NOTE" : finding.level().name(), finding.message()));
            lines.add(labelled("  Cause", finding.cause()));
            for (int i = 0; i < finding.evidence().size(); i++) {
                lines.add(
                        labelled(i == 0 ? "  Evidence" : "", finding.evidence().get(i)));
            }
            lines.add(labelled("  Fix", finding.fix()));
            if (finding.command() != null) {
                lines.add(labelled("  Run", finding.command()));
            }
        }
        return lines.stream().map(line -> Terminal.escape(line) + "\n").collect(joining());
    }

    private static String labelled(String label, String text) {
        return "%-11s %s".formatted(label, text);
    }
}
