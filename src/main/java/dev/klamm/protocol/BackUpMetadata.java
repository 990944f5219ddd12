package dev.klamm.protocol;

import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;

/** The request by which {@code klamm backup} downloads a broker's copy of the metadata, a part at a time. */
public final class BackUpMetadata {
    private BackUpMetadata() {}

    /** In place of a file id: the broker brings its copy up to date, and responds with the first part. */
    public static final long NEW_DOWNLOAD = 0;

    public record Request(long fileId, long position) {}

    /**
     * A part of the file. Its first {@code sizeBytes} are a whole copy, and stay the same for as long as it has its id.
     * Once it has been replaced, the error is {@code SNAPSHOT_NOT_FOUND}, and the download must begin again.
     */
    @SuppressWarnings("ArrayRecordComponent") // Parts are sent, never compared.
    public record Response(short errorCode, @Nullable String errorMessage, long fileId, long sizeBytes, byte[] part) {
        public static Response refusal(Errors error, String message) {
            return new Response(error.code(), message, NEW_DOWNLOAD, 0, new byte[0]);
        }
    }
}
