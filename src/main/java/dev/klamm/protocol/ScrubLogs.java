package dev.klamm.protocol;

public final class ScrubLogs {
    private ScrubLogs() {}

    public record Request() {}

    public record Response(short errorCode) {}
}
