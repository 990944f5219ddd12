package dev.klamm.partition;

import dev.klamm.log.Log;

/** What a follower tells its leader about its log. */
public record LogPosition(long startOffset, long endOffset, int lastBatchEpoch) {
    static LogPosition of(Log log) {
        return new LogPosition(log.startOffset(), log.endOffset(), log.lastBatchEpoch());
    }
}
