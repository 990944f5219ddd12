package dev.klamm.cli.tool;

import dev.klamm.cli.tool.GroupsCommand.Member;
import dev.klamm.monitor.ShareFigures;
import dev.klamm.ops.Quantities;
import dev.klamm.protocol.Apis;
import dev.klamm.protocol.RequestProbe;
import dev.klamm.protocol.ShareProgress;
import dev.klamm.protocol.ShareProgress.Partition;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Predicate;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;

/** {@code klamm groups describe} for a share group. A figure that is unknown is null. */
record ShareGroupOutput(CommandSession session, FoundGroup group) {
    record Details(
            String group,
            String type,
            String state,
            int coordinator,
            @Nullable Long lag,
            @Nullable Long waiting,
            @Nullable Long inFlight,
            @Nullable Long redelivered,
            @Nullable Long deadLettered,
            @Nullable Long oldestAgeSeconds,
            List<Row> partitions,
            List<Member> members) {}

    record Row(
            String topic,
            int partition,
            @Nullable Long startOffset,
            @Nullable Long lag,
            @Nullable Long waiting,
            @Nullable Long inFlight,
            @Nullable Long redelivered,
            @Nullable Long deadLettered,
            @Nullable Long oldestAgeSeconds) {}

    private record Found(TopicPartition id, @Nullable Long startOffset, ShareFigures figures) {
        static Found of(Partition progress) {
            return new Found(
                    progress.id(), ShareFigures.known(progress.state().startOffset()), ShareFigures.of(progress));
        }

        Row row(long nowMs) {
            return new Row(
                    id.topic(),
                    id.partition(),
                    startOffset,
                    figures.lag(),
                    figures.waiting(),
                    figures.inFlight(),
                    figures.redelivered(),
                    figures.deadLettered(),
                    figures.oldestAgeSeconds(nowMs));
        }
    }

    void print() {
        Optional<List<Partition>> progress = new ControllerCalls(session).retried(this::askCoordinator);
        List<Found> found =
                progress.map(all -> all.stream().map(Found::of).toList()).orElseGet(this::askAsKafka);
        ShareFigures total = ShareFigures.sum(found.stream().map(Found::figures).toList());
        long nowMs = System.currentTimeMillis();
        session.print(new Details(
                group.id(),
                group.type().toString(),
                group.state().toString(),
                group.coordinator().id(),
                total.lag(),
                total.waiting(),
                total.inFlight(),
                total.redelivered(),
                total.deadLettered(),
                total.oldestAgeSeconds(nowMs),
                found.stream().map(each -> each.row(nowMs)).toList(),
                group.members().stream()
                        .map(each -> Member.of(each, each.partitions().size()))
                        .toList()));
        if (!session.json) {
            progress.ifPresentOrElse(this::explain, () -> session.note("Kafka reports only start offsets and lag."));
        }
    }

    /** Empty if the coordinator does not know the request. */
    private Optional<List<Partition>> askCoordinator() {
        RequestProbe probe = ShareProgress.PROBE;
        FoundGroup now = Objects.requireNonNullElse(FoundGroup.find(session.admin(), group.id()), group);
        try (var connection = BrokerConnection.open(session, now.coordinator())) {
            if (!probe.isIn(connection.send(Apis.API_VERSIONS, RequestProbe.VERSION, probe.request()))) {
                return Optional.empty();
            }
            var response = connection.send(Apis.DESCRIBE_SHARE_PROGRESS, new ShareProgress.Describe(group.id()));
            Errors.forCode(response.errorCode()).maybeThrow();
            return Optional.of(response.partitions());
        }
    }

    private List<Found> askAsKafka() {
        return FoundGroup.shareOffsets(session.admin(), group.id()).entrySet().stream()
                .map(entry -> new Found(
                        entry.getKey(),
                        entry.getValue().startOffset(),
                        new ShareFigures(entry.getValue().lag().orElse(null), null, null, null, null, null)))
                .toList();
    }

    private void explain(List<Partition> all) {
        noteIfAny(
                all,
                each -> each.state().missing() || each.state().failure() != null,
                "The group's state is missing or unavailable in %s. " + CommandFailure.SEE_DOCTOR);
        noteIfAny(
                all,
                each -> each.delivery().deadLetterFailure() != null,
                "The dead letters of %s cannot be written. " + CommandFailure.SEE_DOCTOR);
        noteIfAny(
                all,
                each -> each.records().endOffset() == ShareProgress.UNKNOWN,
                "No leader answers for %s. " + CommandFailure.SEE_DOCTOR);
        noteIfAny(
                all,
                each -> each.state().epoch() >= 0 && each.state().startOffset() == ShareProgress.UNKNOWN,
                "The group has not begun in %s. Its share.auto.offset.reset chooses where.");
        noteIfAny(
                all,
                each -> each.state().startOffset() >= 0
                        && each.state().startOffset() < each.records().logStartOffset(),
                "Records of %s were deleted while they waited. They count as waiting until a member fetches.");
    }

    private void noteIfAny(List<Partition> all, Predicate<Partition> condition, String sentence) {
        long count = all.stream().filter(condition).count();
        if (count > 0) {
            session.note(sentence.replace("%s", Quantities.count(count, "partition")));
        }
    }
}
