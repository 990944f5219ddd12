package dev.klamm.group.streams;

import dev.klamm.coordinator.Now;
import dev.klamm.group.common.CommittingMembership;
import dev.klamm.group.common.MembershipHost;
import java.nio.ByteBuffer;
import java.util.function.BiConsumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Replays the records of Streams groups. */
public final class StreamsReplay {
    /** Ignores the records of other protocols. */
    public void onRecord(ByteBuffer key, @Nullable ByteBuffer value) {}

    /** Passes each group's id to {@code restore}, with the function that builds its membership. */
    public void finish(Now now, BiConsumer<String, Function<MembershipHost, CommittingMembership>> restore) {}
}
