package dev.klamm.log.io;

import org.apache.kafka.common.errors.KafkaStorageException;

/** A write was refused because the disk is full. The directory stays online, and the write may be retried. */
public final class DiskFullException extends KafkaStorageException {
    private static final long serialVersionUID = 1;

    DiskFullException(String message) {
        super(message);
    }
}
