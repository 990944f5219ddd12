package dev.klamm.protocol;

public final class BackUpMetadata {
    private BackUpMetadata() {}

    public record Request() {}

    public record Response(short errorCode) {}
}
