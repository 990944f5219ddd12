package dev.klamm.group.common;

import java.util.Locale;

/** Who assigns a group's partitions: one of its members, or the coordinator. */
public enum GroupType {
    CLASSIC,
    CONSUMER;

    public String wireName() {
        return name().toLowerCase(Locale.ROOT);
    }
}
