package dev.klamm.dashboard.http;

/** What a route reads or changes, in the terms of Kafka's ACLs. The {@link Gate} decides by this alone. */
public enum Access {
    /** Needs no login. */
    OPEN(false),
    DESCRIBE_CLUSTER(false),
    DESCRIBE_CLUSTER_SETTINGS(false),
    ALTER_CLUSTER(true),
    ALTER_CLUSTER_SETTINGS(true),
    DESCRIBE_TOPIC(false),
    DESCRIBE_TOPIC_SETTINGS(false),
    READ_TOPIC(false),
    WRITE_TOPIC(true),
    CREATE_TOPIC(true),
    ALTER_TOPIC(true),
    ALTER_TOPIC_SETTINGS(true),
    DELETE_TOPIC(true),
    DESCRIBE_GROUP(false),
    /** Kafka calls this reading the group. */
    COMMIT_OFFSETS(true),
    DELETE_GROUP(true),
    DESCRIBE_TRANSACTION(false);

    private final boolean changes;

    Access(boolean changes) {
        this.changes = changes;
    }

    public boolean changes() {
        return changes;
    }
}
