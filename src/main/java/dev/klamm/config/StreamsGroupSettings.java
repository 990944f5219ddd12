package dev.klamm.config;

import static dev.klamm.config.ValueType.LIST;
import static dev.klamm.config.ValueType.intFrom;

import java.util.List;

/** Groups of Kafka Streams with {@code group.protocol=streams}. A part of {@link Settings}. */
interface StreamsGroupSettings {
    Setting<Integer> GROUP_STREAMS_SESSION_TIMEOUT_MS = Setting.of(
            "group.streams.session.timeout.ms",
            intFrom(1),
            45_000,
            "How long a member of a Streams group may stay silent.");
    Setting<Integer> GROUP_STREAMS_MIN_SESSION_TIMEOUT_MS = Setting.of(
            "group.streams.min.session.timeout.ms",
            intFrom(1),
            45_000,
            "The least that a group's streams.session.timeout.ms may be.");
    Setting<Integer> GROUP_STREAMS_MAX_SESSION_TIMEOUT_MS = Setting.of(
            "group.streams.max.session.timeout.ms",
            intFrom(1),
            60_000,
            "The most that a group's streams.session.timeout.ms may be.");
    Setting<Integer> GROUP_STREAMS_HEARTBEAT_INTERVAL_MS = Setting.of(
            "group.streams.heartbeat.interval.ms",
            intFrom(1),
            5000,
            "How often a member of a Streams group calls, and so how soon it hears of a change.");
    Setting<Integer> GROUP_STREAMS_MIN_HEARTBEAT_INTERVAL_MS = Setting.of(
            "group.streams.min.heartbeat.interval.ms",
            intFrom(1),
            5000,
            "The least that a group's streams.heartbeat.interval.ms may be.");
    Setting<Integer> GROUP_STREAMS_MAX_HEARTBEAT_INTERVAL_MS = Setting.of(
            "group.streams.max.heartbeat.interval.ms",
            intFrom(1),
            15_000,
            "The most that a group's streams.heartbeat.interval.ms may be.");
    Setting<Integer> GROUP_STREAMS_ASSIGNMENT_INTERVAL_MS = Setting.of(
            "group.streams.assignment.interval.ms",
            intFrom(0),
            1000,
            "The least time between two assignments of a Streams group.");
    Setting<Integer> GROUP_STREAMS_MIN_ASSIGNMENT_INTERVAL_MS = Setting.of(
            "group.streams.min.assignment.interval.ms",
            intFrom(0),
            0,
            "The least that a group's streams.assignment.interval.ms may be.");
    Setting<Integer> GROUP_STREAMS_MAX_ASSIGNMENT_INTERVAL_MS = Setting.of(
            "group.streams.max.assignment.interval.ms",
            intFrom(0),
            15_000,
            "The most that a group's streams.assignment.interval.ms may be.");
    Setting<Integer> GROUP_STREAMS_MAX_SIZE =
            Setting.of("group.streams.max.size", intFrom(1), Integer.MAX_VALUE, "The most members in a Streams group.");
    Setting<Integer> GROUP_STREAMS_NUM_STANDBY_REPLICAS = Setting.of(
            "group.streams.num.standby.replicas", intFrom(0), 0, "How many standby tasks each stateful task has.");
    Setting<Integer> GROUP_STREAMS_MAX_STANDBY_REPLICAS = Setting.of(
            "group.streams.max.standby.replicas",
            intFrom(0),
            2,
            "The most that a group's streams.num.standby.replicas may be.");
    Setting<Integer> GROUP_STREAMS_INITIAL_REBALANCE_DELAY_MS = Setting.of(
            "group.streams.initial.rebalance.delay.ms",
            intFrom(0),
            3000,
            "How long a new Streams group waits for more members.");
    Setting<List<String>> GROUP_STREAMS_RACK_AWARE_ASSIGNMENT_TAGS = Setting.of(
            "group.streams.rack.aware.assignment.tags",
            LIST,
            List.of(),
            "The client tags in which the standbys of a task should differ.");
}
