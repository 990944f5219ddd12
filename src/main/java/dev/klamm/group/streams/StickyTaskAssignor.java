package dev.klamm.group.streams;

import static java.util.Comparator.comparingLong;

import dev.klamm.group.streams.AssignedProcess.Slot;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

/**
 * Assigns active tasks so that any two members differ by one at most, and then standbys. A task stays where it is if
 * balance allows, and otherwise goes where its state is. The same input always gives the same result.
 */
final class StickyTaskAssignor {
    static final String NAME = "sticky";

    /** {@code localState} has the changelog offsets of the tasks whose state the member found on its disk. */
    record Candidate(String memberId, StreamsProfile profile, TaskSet previous, Map<TaskId, Long> localState) {}

    /** {@code tags} are the keys of the client tags in which the copies of a task should differ. */
    record Options(int standbys, List<String> tags) {}

    private record Claim(Slot slot, long strength) {}

    private static final long WAS_ACTIVE = Long.MAX_VALUE;
    private static final long WAS_STANDBY = Long.MAX_VALUE - 1;

    private StickyTaskAssignor() {}

    /** {@code tasks} must be in order. */
    static Map<String, TaskSet> assign(
            List<Candidate> candidates, List<TaskId> tasks, Predicate<TaskId> isStateful, Options options) {
        if (candidates.isEmpty()) {
            return Map.of();
        }
        Map<String, AssignedProcess> byId = new LinkedHashMap<>();
        Map<String, Integer> codes = new HashMap<>();
        Map<TaskId, List<Claim>> claims = new HashMap<>();
        for (Candidate candidate : candidates) {
            int index = byId.size();
            AssignedProcess process = byId.computeIfAbsent(
                    candidate.profile().processId(),
                    id -> new AssignedProcess(index, locationOf(candidate.profile(), options.tags(), codes)));
            var slot = new Slot(candidate.memberId(), process, candidate.previous());
            process.threads.add(slot);
            Map<TaskId, Long> strengths = new HashMap<>(candidate.localState());
            strengths.replaceAll((task, offset) -> Math.min(offset, WAS_STANDBY - 1));
            candidate.previous().standby().forEach(task -> strengths.put(task, WAS_STANDBY));
            candidate.previous().active().forEach(task -> strengths.put(task, WAS_ACTIVE));
            strengths.forEach((task, strength) ->
                    claims.computeIfAbsent(task, id -> new ArrayList<>()).add(new Claim(slot, strength)));
        }
        Map<TaskId, List<Slot>> holders = new LinkedHashMap<>();
        tasks.forEach(task -> holders.put(
                task,
                claims.getOrDefault(task, List.of()).stream()
                        .sorted(comparingLong(Claim::strength).reversed())
                        .map(Claim::slot)
                        .toList()));

        List<AssignedProcess> processes = List.copyOf(byId.values());
        new ActivePlacement(processes, holders).run();
        holders.keySet().removeIf(isStateful.negate());
        new StandbyPlacement(processes, holders, Math.min(options.standbys(), processes.size() - 1)).run();
        Map<String, TaskSet> targets = new HashMap<>();
        processes.forEach(process ->
                process.threads.forEach(slot -> targets.put(slot.memberId, new TaskSet(slot.active, slot.standby))));
        return targets;
    }

    /** The rack, and then the tags. */
    private static int[] locationOf(StreamsProfile profile, List<String> tags, Map<String, Integer> codes) {
        var location = new int[1 + tags.size()];
        for (int i = 0; i < location.length; i++) {
            String value = i == 0 ? profile.rackId() : profile.tag(tags.get(i - 1));
            int next = codes.size();
            location[i] = value == null ? -1 : codes.computeIfAbsent(value, text -> next);
        }
        return location;
    }
}
