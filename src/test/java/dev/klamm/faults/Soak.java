package dev.klamm.faults;

import java.io.IOException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Queue;
import java.util.Random;
import java.util.concurrent.Callable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The command line of {@code bench/soak}. */
@Command(name = "bench/soak", description = "Injects random faults under load, and checks the data after each.")
public final class Soak implements Callable<Integer> {
    @Parameters(index = "0", arity = "0..1", paramLabel = "MINUTES", description = "How long to go on. Default: 10.")
    double minutes = 10;

    @Parameters(
            index = "1",
            arity = "0..1",
            paramLabel = "SEED",
            description = "Repeats the draws of an earlier run, though not its timing.")
    long seed = new Random().nextInt(1_000_000);

    @Option(
            names = "--faults",
            split = ",",
            paramLabel = "NAME",
            description = "Draws only from these: ${COMPLETION-CANDIDATES}.")
    FaultKind[] faults = FaultKind.values();

    @Option(names = "--help", usageHelp = true, description = "Shows this text.")
    boolean help;

    public static void main(String[] arguments) {
        System.exit(new CommandLine(new Soak())
                .setCaseInsensitiveEnumValuesAllowed(true)
                .execute(arguments));
    }

    @Override
    public Integer call() throws IOException {
        System.out.println("The seed is " + seed + ".");
        Random random = new Random(seed);
        long endNanos =
                System.nanoTime() + (long) (minutes * Duration.ofMinutes(1).toNanos());
        Queue<FaultKind> round = new ArrayDeque<>();
        int survived = 0;
        try (FaultRunner runner = new FaultRunner(seed)) {
            do {
                if (round.isEmpty()) {
                    round.addAll(drawRound(random));
                }
                FaultKind fault = round.remove();
                long startNanos = System.nanoTime();
                runner.runFault(fault);
                System.out.printf("%4d. %s: %.1f s%n", ++survived, fault, (System.nanoTime() - startNanos) / 1e9);
            } while (System.nanoTime() - endNanos < 0);
        } catch (AssertionError failure) {
            failure.printStackTrace();
            return 1;
        }
        System.out.println("After " + survived + " faults, nothing was lost, doubled or reordered.");
        return 0;
    }

    /** Each fault once, in random order, with those of one layout together so that they share a cluster. */
    private List<FaultKind> drawRound(Random random) {
        List<FaultKind> round = new ArrayList<>(List.of(faults));
        Collections.shuffle(round, random);
        FaultClusterLayout.Kind first = round.get(0).layout;
        round.sort(Comparator.comparing(fault -> fault.layout != first));
        return round;
    }
}
