package dev.klamm.protocol;

public final class DescribeEnsemble {
    private DescribeEnsemble() {}

    public record Request() {}

    public record Response(short errorCode) {}
}
