package dev.klamm.differential;

import dev.klamm.differential.ScriptRun.Step;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/** Runs scripts against both brokers, and records the differences and the request versions that were sent. */
final class Comparison {
    private record Transcript(List<Step> steps, RuntimeException failure) {}

    private final ComparedBroker kafka;
    private final ComparedBroker klamm;
    private final SharedVersions versions;
    private final long seed;
    private final List<Difference> differences = new ArrayList<>();
    private final List<String> failures = new ArrayList<>();
    private final Set<String> sent = new HashSet<>();
    private int runs;
    private int responses;

    Comparison(ComparedBroker kafka, ComparedBroker klamm, SharedVersions versions, long seed) {
        this.kafka = kafka;
        this.klamm = klamm;
        this.versions = versions;
        this.seed = seed;
    }

    /** Compares the responses on which this release of Kafka is the authority. */
    void play(Consumer<ScriptRun> script) {
        play(script, step -> versions.isAuthorityOn(step.api(), step.version()));
    }

    /** Compares every response, for a script about a feature that Kafka 3.9 lacks. */
    void playNewFeature(Consumer<ScriptRun> script) {
        play(script, step -> true);
    }

    /** Runs as many rounds as it takes to send each of the script's requests in every version. */
    private void play(Consumer<ScriptRun> script, Predicate<Step> isCompared) {
        int rounds = 1;
        for (int round = 0; round < rounds; round++) {
            int number = ++runs;
            CompletableFuture<Transcript> pending = start(script, kafka, number, round);
            Transcript ours = start(script, klamm, number, round).join();
            Transcript theirs = pending.join();
            compare(theirs.steps, ours.steps, isCompared);
            noteFailure("Kafka", theirs);
            noteFailure("Klamm", ours);
            // After a round in which nothing is compared, only older versions would follow.
            if (theirs.failure != null
                    || ours.failure != null
                    || theirs.steps.stream().noneMatch(isCompared)) {
                return;
            }
            for (Step step : theirs.steps) {
                rounds = Math.max(rounds, versions.shared().get(step.api()).count());
            }
        }
    }

    List<Difference> differences() {
        return differences;
    }

    /** The script runs that failed before their end. */
    List<String> failures() {
        return failures;
    }

    Set<String> notServed() {
        return versions.notServed();
    }

    int responses() {
        return responses;
    }

    /** The versions that are compared, and that no script sent, such as {@code Fetch v3}. */
    List<String> unsent() {
        return versions.shared().entrySet().stream()
                .flatMap(api -> IntStream.rangeClosed(
                                api.getValue().oldest(), api.getValue().latest())
                        .filter(version -> versions.isAuthorityOn(api.getKey(), version))
                        .mapToObj(version -> api.getKey() + " v" + version))
                .filter(version -> !sent.contains(version))
                .toList();
    }

    private CompletableFuture<Transcript> start(
            Consumer<ScriptRun> script, ComparedBroker comparedBroker, int number, int round) {
        return CompletableFuture.supplyAsync(
                () -> {
                    var run = new ScriptRun(comparedBroker, versions, number, round, seed);
                    try (run) {
                        script.accept(run);
                        return new Transcript(run.steps(), null);
                    } catch (RuntimeException e) {
                        return new Transcript(run.steps(), e);
                    }
                },
                task -> new Thread(task).start());
    }

    /** Which requests a script sends never depends on the responses, so the two lists line up. */
    private void compare(List<Step> theirs, List<Step> ours, Predicate<Step> isCompared) {
        for (int i = 0; i < Math.min(theirs.size(), ours.size()); i++) {
            Step step = theirs.get(i);
            sent.add(step.api() + " v" + step.version());
            if (isCompared.test(step)) {
                differences.addAll(Difference.between(step, ours.get(i)));
                responses++;
            }
        }
    }

    private void noteFailure(String broker, Transcript transcript) {
        if (transcript.failure != null) {
            List<Step> steps = transcript.steps;
            Object last = steps.isEmpty() ? "the start" : steps.get(steps.size() - 1);
            failures.add("With " + broker + " after " + last + ": " + transcript.failure);
        }
    }
}
