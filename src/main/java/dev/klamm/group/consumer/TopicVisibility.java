package dev.klamm.group.consumer;

import java.util.function.Predicate;

/**
 * The topics that a member may describe, which are the only ones that its pattern can match.
 *
 * @param edition changes whenever the visible topics of any member may have changed
 */
public record TopicVisibility(long edition, Predicate<String> shows) {
    public static final TopicVisibility EVERYTHING = new TopicVisibility(0, topic -> true);
}
