package dev.klamm.monitor;

/** Records and bytes per second. {@code bytesOut} counts consumers only, and no followers. */
public record TrafficRates(double recordsIn, double bytesIn, double bytesOut) {
    public static final TrafficRates ZERO = new TrafficRates(0, 0, 0);

    public TrafficRates plus(TrafficRates other) {
        return new TrafficRates(recordsIn + other.recordsIn, bytesIn + other.bytesIn, bytesOut + other.bytesOut);
    }
}
