package dev.klamm.config;

import static dev.klamm.config.ValueType.intBetween;
import static dev.klamm.config.ValueType.intFrom;

/** The members of share groups, and the delivery of records to them. A part of {@link Settings}. */
interface ShareGroupSettings {
    Setting<Integer> GROUP_SHARE_SESSION_TIMEOUT_MS = Setting.of(
            "group.share.session.timeout.ms",
            intFrom(1),
            45_000,
            "How long a member of a share group may stay silent.");
    Setting<Integer> GROUP_SHARE_MIN_SESSION_TIMEOUT_MS = Setting.of(
            "group.share.min.session.timeout.ms",
            intFrom(1),
            45_000,
            "The least that a group's share.session.timeout.ms may be.");
    Setting<Integer> GROUP_SHARE_MAX_SESSION_TIMEOUT_MS = Setting.of(
            "group.share.max.session.timeout.ms",
            intFrom(1),
            60_000,
            "The most that a group's share.session.timeout.ms may be.");
    Setting<Integer> GROUP_SHARE_HEARTBEAT_INTERVAL_MS = Setting.of(
            "group.share.heartbeat.interval.ms",
            intFrom(1),
            5000,
            "How often a member of a share group calls, and so how soon it hears of a change.");
    Setting<Integer> GROUP_SHARE_MIN_HEARTBEAT_INTERVAL_MS = Setting.of(
            "group.share.min.heartbeat.interval.ms",
            intFrom(1),
            5000,
            "The least that a group's share.heartbeat.interval.ms may be.");
    Setting<Integer> GROUP_SHARE_MAX_HEARTBEAT_INTERVAL_MS = Setting.of(
            "group.share.max.heartbeat.interval.ms",
            intFrom(1),
            15_000,
            "The most that a group's share.heartbeat.interval.ms may be.");
    Setting<Integer> GROUP_SHARE_ASSIGNMENT_INTERVAL_MS = Setting.of(
            "group.share.assignment.interval.ms",
            intFrom(0),
            1000,
            "The least time between two assignments of a share group.");
    Setting<Integer> GROUP_SHARE_MIN_ASSIGNMENT_INTERVAL_MS = Setting.of(
            "group.share.min.assignment.interval.ms",
            intFrom(0),
            0,
            "The least that a group's share.assignment.interval.ms may be.");
    Setting<Integer> GROUP_SHARE_MAX_ASSIGNMENT_INTERVAL_MS = Setting.of(
            "group.share.max.assignment.interval.ms",
            intFrom(0),
            15_000,
            "The most that a group's share.assignment.interval.ms may be.");
    Setting<Integer> GROUP_SHARE_MAX_SIZE =
            Setting.of("group.share.max.size", intBetween(1, 1000), 200, "The most members in a share group.");
    Setting<Integer> GROUP_SHARE_RECORD_LOCK_DURATION_MS = Setting.of(
            "group.share.record.lock.duration.ms",
            intBetween(1000, 3_600_000),
            30_000,
            "How long a member holds a record before it is delivered again.");
    Setting<Integer> GROUP_SHARE_MIN_RECORD_LOCK_DURATION_MS = Setting.of(
            "group.share.min.record.lock.duration.ms",
            intBetween(1000, 30_000),
            15_000,
            "The least that a group's share.record.lock.duration.ms may be.");
    Setting<Integer> GROUP_SHARE_MAX_RECORD_LOCK_DURATION_MS = Setting.of(
            "group.share.max.record.lock.duration.ms",
            intBetween(30_000, 3_600_000),
            60_000,
            "The most that a group's share.record.lock.duration.ms may be.");
    Setting<Integer> GROUP_SHARE_DELIVERY_COUNT_LIMIT = Setting.of(
            "group.share.delivery.count.limit",
            intBetween(2, 10),
            5,
            "How often a record is delivered before it is given up.");
    Setting<Integer> GROUP_SHARE_MIN_DELIVERY_COUNT_LIMIT = Setting.of(
            "group.share.min.delivery.count.limit",
            intBetween(2, 5),
            2,
            "The least that a group's share.delivery.count.limit may be.");
    Setting<Integer> GROUP_SHARE_MAX_DELIVERY_COUNT_LIMIT = Setting.of(
            "group.share.max.delivery.count.limit",
            intBetween(5, 25),
            10,
            "The most that a group's share.delivery.count.limit may be.");
    Setting<Integer> GROUP_SHARE_PARTITION_MAX_RECORD_LOCKS = Setting.of(
            "group.share.partition.max.record.locks",
            intBetween(100, 10_000),
            2000,
            "How far deliveries in a partition may run ahead of its oldest unfinished record.");
    Setting<Integer> GROUP_SHARE_MIN_PARTITION_MAX_RECORD_LOCKS = Setting.of(
            "group.share.min.partition.max.record.locks",
            intBetween(100, 2000),
            100,
            "The least that a group's share.partition.max.record.locks may be.");
    Setting<Integer> GROUP_SHARE_MAX_PARTITION_MAX_RECORD_LOCKS = Setting.of(
            "group.share.max.partition.max.record.locks",
            intBetween(2000, 10_000),
            4000,
            "The most that a group's share.partition.max.record.locks may be.");
    Setting<Integer> GROUP_SHARE_MAX_SHARE_SESSIONS = Setting.of(
            "group.share.max.share.sessions",
            intFrom(1),
            2000,
            "The most share consumers that fetch from this broker.");
}
