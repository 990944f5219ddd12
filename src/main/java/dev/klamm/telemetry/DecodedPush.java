package dev.klamm.telemetry;

import java.util.List;

/**
 * The series of one push that were asked for and are within the bounds.
 *
 * @param group the consumer's group, or empty
 * @param series distinct, in {@link PushedSeries#ORDER}
 * @param omitted how many more were asked for
 */
record DecodedPush(String group, List<PushedSeries> series, int omitted) {}
