package dev.klamm.network;

import dev.klamm.log.io.LogSlice;
import java.util.stream.Stream;
import org.apache.kafka.common.message.FetchResponseData;
import org.apache.kafka.common.message.ShareFetchResponseData;
import org.apache.kafka.common.record.internal.BaseRecords;
import org.apache.kafka.common.record.internal.RecordsSend;

/**
 * The first bytes of a slice, as the records of a response. The connection takes the slice over with the response, and
 * releases it whether or not it could be sent.
 */
public record SliceRecords(LogSlice slice, int sizeInBytes) implements BaseRecords {
    @Override
    public RecordsSend<? extends BaseRecords> toSend() {
        throw new UnsupportedOperationException("Slices are sent by Klamm's own network layer");
    }

    /** Releases the slices of a response that will not be sent, except the first {@code skipCount}. */
    static void releaseAllIn(Object response, int skipCount) {
        recordsIn(response)
                .filter(SliceRecords.class::isInstance)
                .skip(skipCount)
                .forEach(records -> ((SliceRecords) records).slice.release());
    }

    /** In the order in which they are written. */
    static Stream<BaseRecords> recordsIn(Object response) {
        if (response instanceof FetchResponseData fetch) {
            return fetch.responses().stream()
                    .flatMap(topic -> topic.partitions().stream())
                    .map(FetchResponseData.PartitionData::records);
        }
        if (response instanceof ShareFetchResponseData fetch) {
            return fetch.responses().stream()
                    .flatMap(topic -> topic.partitions().stream())
                    .map(ShareFetchResponseData.PartitionData::records);
        }
        return Stream.empty();
    }
}
