package dev.klamm.group.common;

import java.util.Locale;

/** The protocol by which the members of a group get their work. */
public enum GroupType {
    CLASSIC,
    CONSUMER,
    SHARE,
    STREAMS;

    public String wireName() {
        return name().toLowerCase(Locale.ROOT);
    }
}
