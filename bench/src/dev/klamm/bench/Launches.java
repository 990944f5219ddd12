package dev.klamm.bench;

import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** From the launch of one broker on an empty disk until it has acknowledged a record, and its memory at rest after that. */
record Launches(Product product, Path directory, int rounds) {
    private static final Duration IDLE = Duration.ofSeconds(3);

    private record Launch(double seconds, double idleMegabytes) {}

    List<Map<Figure, Double>> run() throws Exception {
        Product scripted = product instanceof Klamm klamm ? klamm.throughItsScript(directory) : null;
        List<Map<Figure, Double>> figures = new ArrayList<>();
        while (figures.size() < rounds) {
            Launch plain = launch(product, IDLE);
            figures.add(Map.of(
                    Figure.LAUNCH, plain.seconds(),
                    Figure.SCRIPTED_LAUNCH,
                            scripted == null
                                    ? plain.seconds()
                                    : launch(scripted, Duration.ZERO).seconds(),
                    Figure.IDLE_MEMORY, plain.idleMegabytes()));
        }
        return figures;
    }

    private Launch launch(Product system, Duration idle) throws Exception {
        try (Cluster cluster = system.prepare(Files.createDirectories(directory), 1)) {
            long startNanos = System.nanoTime();
            cluster.launch();
            Topic.createByWriting(cluster);
            double seconds = (System.nanoTime() - startNanos) / 1e9;
            Thread.sleep(idle.toMillis());
            return new Launch(seconds, cluster.usage().residentBytes() / 1e6);
        }
    }
}
