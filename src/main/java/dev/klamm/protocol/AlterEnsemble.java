package dev.klamm.protocol;

public final class AlterEnsemble {
    private AlterEnsemble() {}

    public record Request() {}

    public record Response(short errorCode) {}
}
