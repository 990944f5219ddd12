package dev.klamm.api.data;

import dev.klamm.metadata.ClusterImage;
import dev.klamm.metadata.TopicInfo;
import dev.klamm.partition.ReadRequest;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.message.FetchRequestData;
import org.jspecify.annotations.Nullable;

/** One partition of a fetch session: what the client last asked for, and what it was last told. */
final class FetchCursor implements ReadRequest.Watcher {
    static final short FIRST_VERSION_WITH_TOPIC_IDS = 13;

    /** A request gives the topic's name or its id, and leaves the other empty. */
    record Key(String topic, Uuid topicId, int index) {}

    private final FetchSession session;
    private final Key key;
    private FetchRequestData.FetchPartition requested;
    /** The current read. Results of an earlier read may still arrive, and are discarded. */
    private @Nullable ReadRequest read;

    private boolean awaitsFirstResult;
    private long sentHighWatermark = -1;
    private long sentLastStableOffset = -1;
    private long sentLogStartOffset = -1;

    FetchCursor(FetchSession session, Key key, FetchRequestData.FetchPartition requested) {
        this.session = session;
        this.key = key;
        this.requested = requested;
    }

    static boolean usesTopicIds(short version) {
        return version >= FIRST_VERSION_WITH_TOPIC_IDS;
    }

    Key key() {
        return key;
    }

    int maxBytes() {
        return Math.max(0, requested.partitionMaxBytes());
    }

    @Nullable
    ReadRequest read() {
        return read;
    }

    void moveTo(FetchRequestData.FetchPartition next) {
        if (next.currentLeaderEpoch() != requested.currentLeaderEpoch()) {
            sentHighWatermark = -1; // The client may have discarded what it was told in the old epoch.
        }
        requested = next;
    }

    /** Creates the next read, or returns null for an unknown topic id. A negative {@code maxBytes} reads no records. */
    @Nullable
    ReadRequest beginRead(ReadRequest.Reader reader, int maxBytes, ClusterImage image) {
        String name = key.topic;
        if (name.isEmpty()) {
            TopicInfo topic = image.topic(key.topicId);
            if (topic == null) {
                return null;
            }
            name = topic.name();
        }
        var partition = new TopicPartition(name, key.index);
        read = new ReadRequest(
                reader,
                partition,
                key.topicId,
                requested.fetchOffset(),
                requested.logStartOffset(),
                requested.currentLeaderEpoch(),
                requested.lastFetchedEpoch(),
                Math.min(maxBytes, maxBytes()),
                this);
        awaitsFirstResult = true;
        return read;
    }

    @SuppressWarnings("ReferenceEquality") // A repeated read is equal to the first, but has its own results.
    boolean isReading(ReadRequest candidate) {
        return read == candidate;
    }

    /** Records that a result has arrived, and returns whether it is the first one of the current read. */
    boolean noteResult() {
        boolean first = awaitsFirstResult;
        awaitsFirstResult = false;
        return first;
    }

    void forgetRead() {
        read = null;
    }

    /** Records the offsets as sent, and returns whether they differ from those sent last. */
    boolean updateSentOffsets(ReadRequest.Result result) {
        boolean changed = result.highWatermark() != sentHighWatermark
                || result.lastStableOffset() != sentLastStableOffset
                || result.logStartOffset() != sentLogStartOffset;
        sentHighWatermark = result.highWatermark();
        sentLastStableOffset = result.lastStableOffset();
        sentLogStartOffset = result.logStartOffset();
        return changed;
    }

    long nowMs() {
        return session.loop().nowMs();
    }

    boolean isNewHighWatermark(long highWatermark) {
        return highWatermark != sentHighWatermark;
    }

    @Override
    public boolean isWaiting() {
        return session.isWaiting();
    }

    @Override
    public void onResult(ReadRequest completed, ReadRequest.Result result) {
        session.loop().execute(() -> session.onResult(this, completed, result));
    }

    @Override
    public void onStale(ReadRequest stale) {
        session.loop().execute(() -> session.onStale(this, stale));
    }
}
