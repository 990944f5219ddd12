package dev.klamm.dashboard.live;

/** Records and bytes in a second. The bytes out are those to consumers. */
public record Rates(double recordsIn, double bytesIn, double bytesOut) {
    public static final Rates ZERO = new Rates(0, 0, 0);

    public Rates plus(Rates other) {
        return new Rates(recordsIn + other.recordsIn, bytesIn + other.bytesIn, bytesOut + other.bytesOut);
    }
}
