package dev.klamm.doctor;

import static dev.klamm.monitor.Severity.CRITICAL;
import static dev.klamm.monitor.Severity.WARNING;
import static java.util.Objects.requireNonNullElse;

import dev.klamm.monitor.GroupTroubles.NotReady;
import dev.klamm.monitor.GroupTroubles.ShareTrouble;
import dev.klamm.ops.Quantities;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Findings about share groups and Streams groups. A reason from a broker may name any topic, so not all may read it. */
final class StalledGroupRules {
    private StalledGroupRules() {}

    static void shareGroups(ClusterFacts facts, Consumer<Finding> findings) {
        List<ShareTrouble> all = facts.groupTroubles().stream()
                .flatMap(troubles -> requireNonNullElse(troubles.shares(), List.<ShareTrouble>of()).stream())
                .toList();
        Arrays.stream(ShareTrouble.Kind.values())
                .flatMap(
                        kind -> all.stream().filter(each -> each.kind() == kind).limit(Words.MAX_LISTED))
                .forEach(each -> findings.accept(new ShareFinding(each, facts.viewer()).build()));
    }

    static void streamsGroups(ClusterFacts facts, Consumer<Finding> findings) {
        facts.groupTroubles().stream()
                .flatMap(troubles -> requireNonNullElse(troubles.notReady(), List.<NotReady>of()).stream())
                .limit(Words.MAX_LISTED)
                .forEach(each -> findings.accept(describe(each, facts.viewer())));
    }

    private static Finding describe(NotReady found, Viewer viewer) {
        boolean named = viewer.seesGroup(found.group());
        return Finding.of(
                        WARNING,
                        "streamsGroupNotReady",
                        (named ? "The Streams group " + found.group() : "A Streams group") + " runs no tasks.",
                        viewer.seesEveryName()
                                ? found.reason()
                                : "A topic is missing, or has the wrong number of partitions.")
                .group(named ? found.group() : null)
                .fix(
                        "Create its source topics, give topics that it joins the same number of partitions, and allow its user to create the internal topics. It then starts by itself.",
                        named ? "klamm groups describe " + Words.nameArgument(found.group()) : null);
    }

    private record ShareFinding(ShareTrouble found, Viewer viewer) {
        Finding build() {
            String records = Quantities.count(found.records(), "record");
            return switch (found.kind()) {
                case STATE_MISSING ->
                    about(
                                    Finding.of(
                                            CRITICAL,
                                            "shareStateMissing",
                                            group() + " gets no records from " + partition() + ".",
                                            "Its state is missing from __share_group_state, which was deleted or has lost records."))
                            .fix(
                                    "Stop its consumers and reset its offsets. From the start, it gets finished records again.",
                                    resetCommand());
                case STATE_UNAVAILABLE ->
                    about(Finding.of(
                                    CRITICAL,
                                    "shareStateUnavailable",
                                    group() + " cannot store its progress in " + partition() + ", and waits.",
                                    reasonOr("Its share coordinator does not answer, or refuses the state.")))
                            .fix(
                                    "Bring the replicas of __share_group_state back in sync, or raise max.share.state.bytes if that is the cause.",
                                    "klamm topics describe __share_group_state");
                case DEAD_LETTERS_FAILING ->
                    about(Finding.of(
                                    CRITICAL,
                                    "deadLettersFailing",
                                    group() + " cannot write its dead letters, and stops at " + partition()
                                            + " once its window is full.",
                                    reasonOr("Its dead-letter topic is missing, or refuses them.")))
                            .evidence("It keeps " + records + " for that topic.")
                            .fix(
                                    "Create or mend that topic, with errors.deadletterqueue.group.enable=true. To drop such records instead, unset the group's errors.deadletterqueue.topic.name.",
                                    onGroup("klamm configs describe", ""));
                case WINDOW_FULL ->
                    about(
                                    Finding.of(
                                            WARNING,
                                            "shareWindowFull",
                                            group() + " is held up by an old record of " + partition() + ", with "
                                                    + records + " waiting.",
                                            "Offset " + found.startOffset()
                                                    + " has stayed unfinished for over a minute, and the window after it is full."))
                            .fix(
                                    "Find the consumer that holds, renews or keeps releasing that record, and have it accept or reject it. A larger share.partition.max.record.locks lets the others go further.",
                                    onGroup("klamm configs describe --all", ""));
                case DELETED ->
                    about(Finding.of(
                                    CRITICAL,
                                    "deletedUndelivered",
                                    group() + " has missed " + records + " of " + partition() + ".",
                                    "Retention or a deletion of records removed them while they waited."))
                            .fix("They are gone. Add consumers, or raise the topic's retention.");
                case EXHAUSTED ->
                    about(Finding.of(
                                    WARNING,
                                    "recordsGivenUp",
                                    group() + " has given up " + records + " of " + partition() + ".",
                                    "They reached share.delivery.count.limit, and the group has no dead-letter topic."))
                            .fix(
                                    "See in its consumers' logs why they fail. To keep such records, create a topic with errors.deadletterqueue.group.enable=true, and name it in the group's settings.",
                                    onGroup("klamm configs set", " errors.deadletterqueue.topic.name=dlq.NAME"));
            };
        }

        private Finding.Builder about(Finding.Builder finding) {
            if (found.partitions() > 1) {
                finding.evidence("It is the worst of " + found.partitions() + " partitions.");
            }
            return finding.group(namesGroup() ? found.group() : null).topic(namesTopic() ? found.topic() : null);
        }

        private String group() {
            return namesGroup() ? "The share group " + found.group() : "A share group";
        }

        private String partition() {
            return namesTopic() ? found.topic() + "-" + found.partition() : "a partition";
        }

        private String reasonOr(String general) {
            return viewer.seesEveryName() ? requireNonNullElse(found.reason(), general) : general;
        }

        private @Nullable String resetCommand() {
            return namesGroup() && namesTopic()
                    ? "klamm groups reset-offsets --to start --topic=" + found.topic() + " -p " + found.partition()
                            + " " + Words.nameArgument(found.group())
                    : null;
        }

        private @Nullable String onGroup(String command, String rest) {
            return namesGroup() ? command + " --group=" + Words.shellWord(found.group()) + rest : null;
        }

        private boolean namesGroup() {
            return viewer.seesGroup(found.group());
        }

        private boolean namesTopic() {
            return viewer.seesTopic(found.topic());
        }
    }
}
