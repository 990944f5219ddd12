package dev.klamm.group.consumer;

import java.util.function.Predicate;

/**
 * The topics that a member may know of, which are all that its pattern can match.
 *
 * @param edition changes when any member's sight may have
 */
public record TopicVisibility(long edition, Predicate<String> shows) {
    public static final TopicVisibility EVERYTHING = new TopicVisibility(0, topic -> true);
}
