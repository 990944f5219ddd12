package dev.klamm.log.io;

import org.apache.kafka.common.errors.KafkaStorageException;

/** A write was refused for want of space. Its directory stays online, and the write may be repeated. */
public final class DiskFullException extends KafkaStorageException {
    private static final long serialVersionUID = 1;

    DiskFullException(String message) {
        super(message);
    }
}
