package dev.klamm.group.consumer;

import java.util.function.Predicate;

/**
 * The topics that a member may know of, which are all that its pattern can match.
 *
 * @param edition changes when any member's sight may have
 */
public record Sight(long edition, Predicate<String> shows) {
    public static final Sight EVERYTHING = new Sight(0, topic -> true);
}
