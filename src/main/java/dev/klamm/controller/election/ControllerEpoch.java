package dev.klamm.controller.election;

/**
 * The right to act as the controller.
 *
 * @param epoch what brokers compare, to refuse earlier controllers
 * @param epochVersion the version of {@code /controller_epoch}, which every write checks
 */
public record ControllerEpoch(int brokerId, int epoch, int epochVersion) {}
