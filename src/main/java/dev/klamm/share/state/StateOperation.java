package dev.klamm.share.state;

/** What a share coordinator is asked to do with one key. {@link ShareStateStore} says what each means. */
public sealed interface StateOperation {
    record Initialize(int stateEpoch, long startOffset) implements StateOperation {}

    record Read(int leaderEpoch) implements StateOperation {}

    record Write(ShareUpdate update) implements StateOperation {}

    record Summarize() implements StateOperation {}

    record Delete(long belowEpoch) implements StateOperation {
        static final Delete ANY = new Delete(Long.MAX_VALUE);
    }

    /** Stands for a part of a request that cannot be decoded, and is always refused. */
    record Malformed(String reason) implements StateOperation {}
}
