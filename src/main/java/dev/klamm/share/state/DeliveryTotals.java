package dev.klamm.share.state;

/** What has happened in a share partition since its state was initialized, in records. */
public record DeliveryTotals(long redelivered, long deadLettered) {
    public static final DeliveryTotals NONE = new DeliveryTotals(0, 0);
}
