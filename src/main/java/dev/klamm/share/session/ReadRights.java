package dev.klamm.share.session;

import java.util.function.Predicate;

/**
 * Which topics the client of a request may read.
 *
 * @param version the same as long as the answers are
 */
public record ReadRights(long version, Predicate<String> allowsTopic) {
    public static final ReadRights ALL = new ReadRights(0, topic -> true);
}
