package dev.klamm.protocol;

import java.util.List;

/** Version 3 of the request by which a broker asks the controller to move its leaders away. */
public final class ControlledShutdown {
    private ControlledShutdown() {}

    public record Request(int brokerId, long brokerEpoch) {}

    public record Response(short errorCode, List<Partition> remaining) {}

    public record Partition(String topic, int index) {}
}
