package dev.klamm.protocol;

public final class ReadReplica {
    private ReadReplica() {}

    public record Request() {}

    public record Response(short errorCode) {}
}
