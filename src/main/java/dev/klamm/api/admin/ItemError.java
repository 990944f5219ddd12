package dev.klamm.api.admin;

import dev.klamm.loop.FaultLog;
import java.util.Objects;
import org.apache.kafka.common.errors.ApiException;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The failure of one item of a request, as its response carries it. */
record ItemError(short code, @Nullable String message) {
    static final ItemError NONE = new ItemError(Errors.NONE.code(), null);

    private static final Logger LOG = LoggerFactory.getLogger(ItemError.class);
    private static final FaultLog FAULTS = new FaultLog(LOG);

    /** A message may quote the client's text, and must still fit a string of the protocol. */
    private static final int MAX_MESSAGE_CHARS = 1000;

    static ItemError of(Errors error) {
        return new ItemError(error.code(), error.message());
    }

    static ItemError of(Throwable failure) {
        if (!(failure instanceof ApiException)) {
            FAULTS.error(failure.getClass(), "An administrative request failed.", failure);
        }
        Errors error = Errors.forException(failure);
        String message = Objects.toString(failure.getMessage(), error.name());
        return new ItemError(error.code(), message.substring(0, Math.min(message.length(), MAX_MESSAGE_CHARS)));
    }
}
