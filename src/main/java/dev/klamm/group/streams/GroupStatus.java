package dev.klamm.group.streams;

import static java.util.stream.Collectors.joining;

import java.util.Collection;
import org.apache.kafka.common.message.StreamsGroupHeartbeatResponseData.Status;

/** What a heartbeat's response can tell a member besides its tasks. */
enum GroupStatus {
    STALE_TOPOLOGY(0),
    MISSING_SOURCE_TOPICS(1),
    INCORRECTLY_PARTITIONED_TOPICS(2),
    MISSING_INTERNAL_TOPICS(3),
    SHUTDOWN_APPLICATION(4),
    ASSIGNMENT_DELAYED(5),
    MISSING_CLIENT_TAGS(6);

    private static final int MAX_DETAIL_CHARS = 2000;
    private static final int MAX_NAMES = 3;

    private final byte code;

    GroupStatus(int code) {
        this.code = (byte) code;
    }

    /** The detail may quote a client's text, and must still fit a string of the protocol. */
    Status with(String detail) {
        return new Status()
                .setStatusCode(code)
                .setStatusDetail(detail.substring(0, Math.min(detail.length(), MAX_DETAIL_CHARS)));
    }

    /** The first few, for a detail. */
    static String some(Collection<String> names) {
        String first = names.stream().limit(MAX_NAMES).collect(joining(", "));
        return names.size() <= MAX_NAMES ? first : first + " and " + (names.size() - MAX_NAMES) + " more";
    }
}
