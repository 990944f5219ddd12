package dev.klamm.ops;

/** What POLICY_VIOLATION means in a response to DeleteRecords, which carries no message. */
public final class CompactedTopics {
    public static final String FIX =
            "Write a tombstone for each key that shall go, or set cleanup.policy=compact,delete,"
                    + " under which retention deletes records too.";

    private CompactedTopics() {}

    public static String refusal(String topic) {
        return "Nothing was deleted: the cleanup.policy of " + topic
                + " lacks \"delete\", so only compaction removes its records.";
    }
}
