package dev.klamm.controller;

import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.kafka.common.protocol.Errors;

/** An {@link Inbox} for each type of request. */
final class Inboxes {
    private final Map<Short, Inbox<?, ?>> byKey = new TreeMap<>();

    @SuppressWarnings("unchecked") // Each is filed under its own type's key.
    <Q, R> Inbox<Q, R> of(ControllerApi<Q, R> type) {
        return (Inbox<Q, R>) byKey.computeIfAbsent(type.api().key(), key -> new Inbox<>(type.refusal()));
    }

    void refuseAll(Errors error) {
        List.copyOf(byKey.values()).forEach(inbox -> inbox.refuseAll(error));
    }
}
