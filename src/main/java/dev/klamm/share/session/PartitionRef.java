package dev.klamm.share.session;

import org.apache.kafka.common.Uuid;

/** A partition as the requests of share consumers name it. */
public record PartitionRef(Uuid topicId, int index) {}
