package dev.klamm.admin;

import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.errors.TimeoutException;

/** The caller's time ran out after its topic was stored, and before the partitions had leaders. */
public final class TopicCreationTimeoutException extends TimeoutException {
    private static final long serialVersionUID = 1L;

    private final transient Uuid topicId;

    TopicCreationTimeoutException(TopicPlan plan) {
        super("Topic '" + plan.name() + "' is being created and has no leaders yet.");
        this.topicId = plan.id();
    }

    public Uuid topicId() {
        return topicId;
    }
}
