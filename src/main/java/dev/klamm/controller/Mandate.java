package dev.klamm.controller;

/**
 * The right to act as the controller.
 *
 * @param epoch what brokers compare, to refuse earlier controllers
 * @param epochVersion the version of {@code /controller_epoch}, which every write checks
 */
record Mandate(int brokerId, int epoch, int epochVersion) {}
