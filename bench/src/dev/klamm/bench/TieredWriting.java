package dev.klamm.bench;

import java.time.Duration;
import java.util.Map;

/** What uploads cost a producer. A round fills a plain topic and then a tiered one, however long that takes. */
record TieredWriting(Tiering tiering) implements Load {
    @Override
    public Map<Figure, Double> round(Duration duration) throws Exception {
        Topic plain = tiering.create(false);
        double plainRate = tiering.fill(plain).megabytesPerSecond();
        plain.delete();

        Topic tiered = tiering.create(true);
        Cost writing = tiering.fill(tiered);
        long startNanos = System.nanoTime() - (long) (writing.seconds() * 1e9);
        long uploadedBytes = tiering.awaitUploads(tiered) * Tiering.SHAPE.valueBytes();
        double uploadRate = Tiering.megabytesPerSecond(uploadedBytes, startNanos);
        tiering.delete(tiered);
        return Map.of(
                Figure.UNTIERED_WRITE_RATE,
                plainRate,
                Figure.TIERED_WRITE_RATE,
                writing.megabytesPerSecond(),
                Figure.TIERED_WRITE_SHARE,
                100 * writing.megabytesPerSecond() / plainRate,
                Figure.UPLOAD_RATE,
                uploadRate);
    }

    @Override
    public void cleanUp() {}
}
