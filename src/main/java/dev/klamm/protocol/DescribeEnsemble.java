package dev.klamm.protocol;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** Asks any broker for the state of its ZooKeeper. It is answered without ZooKeeper's help. */
public final class DescribeEnsemble {
    private DescribeEnsemble() {}

    public record Request() {}

    /** The fields are those of {@code EnsembleStatus}, with the names of its constants. */
    public record Response(short errorCode, String kind, String servers, boolean connected, List<Member> members) {}

    public record Member(
            int id, String entry, String state, @Nullable String reason) {}
}
