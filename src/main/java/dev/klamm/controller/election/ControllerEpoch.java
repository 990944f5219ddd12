package dev.klamm.controller.election;

/**
 * Identifies one term of one controller.
 *
 * @param epoch what brokers compare, to reject earlier controllers
 * @param epochVersion the version of {@code /controller_epoch}, which every write checks
 */
public record ControllerEpoch(int brokerId, int epoch, int epochVersion) {}
