package dev.klamm.doctor;

import static dev.klamm.monitor.Severity.CRITICAL;
import static dev.klamm.monitor.Severity.WARNING;

import dev.klamm.group.rebalance.MemberName;
import dev.klamm.group.rebalance.RebalanceCause;
import dev.klamm.group.rebalance.RepeatedRebalances;
import dev.klamm.monitor.ExpiringRecords;
import dev.klamm.monitor.GroupTroubles.Behind;
import dev.klamm.monitor.GroupTroubles.Rebalancing;
import dev.klamm.ops.Quantities;
import java.util.Comparator;
import java.util.function.Consumer;

/** Findings about consumer groups. */
final class GroupRules {
    private static final String POLL_SOONER =
            "Lower its max.poll.records, raise its max.poll.interval.ms, or find what blocks it between polls.";

    private record Explanation(String deed, String fix) {}

    private GroupRules() {}

    static void rebalancing(ClusterFacts facts, Consumer<Finding> findings) {
        facts.groupTroubles().stream()
                .flatMap(troubles -> troubles.rebalancing().stream())
                .sorted(Comparator.comparing((Rebalancing each) -> -each.run().count())
                        .thenComparing(Rebalancing::group))
                .limit(Words.MAX_LISTED)
                .forEach(each -> findings.accept(describe(each, facts.viewer())));
    }

    /** In a mirrored topic, a consumer group with no members here has the source's offsets, and reads there. */
    static void retention(ClusterFacts facts, Consumer<Finding> findings) {
        facts.groupTroubles().stream()
                .flatMap(troubles -> troubles.behind().stream())
                .filter(each -> Boolean.TRUE.equals(each.hasMembers())
                        || Boolean.TRUE.equals(each.isShareGroup())
                        || !facts.isMirrored().test(each.topic()))
                .sorted(Behind.WORST_FIRST)
                .limit(Words.MAX_LISTED)
                .forEach(each -> findings.accept(describe(each, facts.viewer())));
    }

    /** A client id often holds its group's id, so the member of a hidden group is not named either. */
    private static Finding describe(Rebalancing found, Viewer viewer) {
        RepeatedRebalances run = found.run();
        boolean named = viewer.seesGroup(found.group());
        Explanation explanation = explain(run.cause());
        return Finding.of(
                        WARNING,
                        "groupRebalancing",
                        (named ? "The group " + found.group() : "A group") + " keeps rebalancing.",
                        (named ? nameOf(run.member()) : "A member") + " " + explanation.deed() + ".")
                .evidence("It has happened " + run.count() + " times in "
                        + Quantities.duration(run.lastMs() - run.firstMs())
                        + (run.byMember() == run.count() ? ", always" : ", " + run.byMember() + " of them")
                        + " with that member.")
                .group(named ? found.group() : null)
                .fix(explanation.fix(), named ? "klamm groups describe " + Words.nameArgument(found.group()) : null);
    }

    private static String nameOf(MemberName member) {
        return "The client " + member.clientId() + " at " + member.host()
                + (member.instanceId() == null ? "" : " (instance " + member.instanceId() + ")");
    }

    private static Explanation explain(RebalanceCause cause) {
        return switch (cause) {
            case LEFT ->
                new Explanation(
                        "leaves soon after it has joined",
                        "See its log: it restarts, closes its consumer, or exceeds max.poll.interval.ms.");
            case POLL_TIMEOUT -> new Explanation("takes longer than max.poll.interval.ms between polls", POLL_SOONER);
            case LEFT_AND_RETURNED ->
                new Explanation(
                        "leaves and comes back without a restart, as it does after max.poll.interval.ms", POLL_SOONER);
            case SESSION_TIMEOUT ->
                new Explanation(
                        "stops sending heartbeats until its session times out",
                        "See whether it crashes, pauses or loses its network.");
            case REBALANCE_TIMEOUT -> new Explanation("does not take its part in a rebalance in time", POLL_SOONER);
            case SUBSCRIPTION ->
                new Explanation("keeps changing its subscription", "Have it subscribe once, or narrow its pattern.");
            case REQUESTED ->
                new Explanation(
                        "keeps asking for a rebalance",
                        "See its log for the reason, such as topics that keep changing, or enforceRebalance.");
        };
    }

    private static Finding describe(Behind found, Viewer viewer) {
        boolean namesGroup = viewer.seesGroup(found.group());
        boolean namesTopic = viewer.seesTopic(found.topic());
        String group = namesGroup ? "the group " + found.group() : "a group";
        String records = Quantities.count(found.records(), "record") + (namesTopic ? " of " + found.topic() : "");
        String pace = found.active() ? "The group does not catch up" : "No member of the group reads them";
        ExpiringRecords expiring = found.expiring();
        Finding.Builder finding = expiring == null
                ? Finding.of(
                        found.active() ? CRITICAL : WARNING,
                        "deletedUnread",
                        records + (found.records() == 1 ? " was" : " were") + " deleted before " + group
                                + " read them.",
                        pace + ", and retention or a deletion of records has passed it.")
                : Finding.of(
                        WARNING,
                        "retentionNearGroup",
                        "Retention will soon delete " + records + " that " + group + " has not read.",
                        pace + ", and they have used over " + Math.round(100 * ExpiringRecords.SHARE) + "% of "
                                + (viewer.seesSettings() ? limitOf(expiring) : keyOf(expiring)) + ".");
        finding.evidence("In " + (namesTopic ? found.topic() + "-" + found.partition() : "one partition")
                        + " the group is at offset " + found.offset() + ", and "
                        + (expiring == null ? "the log starts at " : "those records end at ") + found.safeOffset() + "."
                        + (found.partitions() == 1 ? "" : " It is the worst of " + found.partitions() + "."))
                .group(namesGroup ? found.group() : null)
                .topic(namesTopic ? found.topic() : null);
        if (expiring != null) {
            return finding.fix(
                    "Start or add consumers, and keep the records longer until they have caught up. Delete a group that is no longer used.",
                    namesTopic
                            ? "klamm configs set --topic=" + found.topic() + " " + keyOf(expiring) + "="
                                    + (viewer.seesSettings() ? Long.toString(2 * expiring.limit()) : "VALUE")
                            : null);
        }
        if (Boolean.TRUE.equals(found.isShareGroup())) {
            return finding.fix(
                    "They are gone. Start its consumers, which go on at the oldest record that is left, or delete a group that is no longer used.");
        }
        return finding.fix(
                "They are gone. Stop its consumers and move the group to the oldest record that is left, or they go on where auto.offset.reset says. Delete a group that is no longer used.",
                namesGroup && namesTopic
                        ? "klamm groups reset-offsets --to start --topic=" + found.topic() + " -p " + found.partition()
                                + " " + Words.nameArgument(found.group())
                        : null);
    }

    private static String limitOf(ExpiringRecords expiring) {
        return keyOf(expiring) + " ("
                + (expiring.bySize() ? Quantities.size(expiring.limit()) : Quantities.duration(expiring.limit())) + ")";
    }

    private static String keyOf(ExpiringRecords expiring) {
        return expiring.bySize() ? "retention.bytes" : "retention.ms";
    }
}
