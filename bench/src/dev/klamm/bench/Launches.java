package dev.klamm.bench;

import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** From the launch of one broker on an empty disk until it has acknowledged a record, and its memory at rest after that. */
record Launches(List<Product> products, Path directory, int rounds, Report report) {
    private static final Duration IDLE = Duration.ofSeconds(3);

    private record Launch(double seconds, double idleMegabytes) {}

    void run() throws Exception {
        Map<Product, Product> scripts = new LinkedHashMap<>();
        Map<Product, List<Map<Figure, Double>>> figures = new LinkedHashMap<>();
        for (Product product : products) {
            if (product instanceof Klamm klamm) {
                scripts.put(product, klamm.throughItsScript(directoryOf(product)));
            }
        }
        for (int round = 0; round < rounds; round++) {
            for (Product product : products) {
                Launch plain = launch(product, IDLE);
                Product script = scripts.get(product);
                Launch scripted = script == null ? plain : launch(script, Duration.ZERO);
                figures.computeIfAbsent(product, first -> new ArrayList<>())
                        .add(Map.of(
                                Figure.LAUNCH, plain.seconds(),
                                Figure.SCRIPTED_LAUNCH, scripted.seconds(),
                                Figure.IDLE_MEMORY, plain.idleMegabytes()));
            }
        }
        figures.forEach((product, each) -> report.add(product.name(), each));
    }

    private Launch launch(Product product, Duration idle) throws Exception {
        try (Cluster cluster = product.prepare(Files.createDirectories(directoryOf(product)), 1)) {
            long startNanos = System.nanoTime();
            cluster.launch();
            Topic.createByWriting(cluster);
            double seconds = (System.nanoTime() - startNanos) / 1e9;
            Thread.sleep(idle.toMillis());
            return new Launch(seconds, Usage.of(cluster).residentBytes() / 1e6);
        }
    }

    private Path directoryOf(Product product) {
        return product.directoryIn(directory).resolve("launch");
    }
}
