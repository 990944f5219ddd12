package dev.klamm.fuzz;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** The entry points for Jazzer. It finds these methods by their names, so the build does not depend on it. */
public final class Fuzzer {
    private static FuzzTarget target;

    private Fuzzer() {}

    /** Takes the class of the target, and the folder to put its seeds in. */
    public static void fuzzerInitialize(String[] arguments) throws ReflectiveOperationException, IOException {
        var constructor =
                Class.forName(arguments[0]).asSubclass(FuzzTarget.class).getDeclaredConstructor();
        constructor.setAccessible(true);
        target = constructor.newInstance();
        List<byte[]> seeds = target.seeds();
        for (int i = 0; i < seeds.size(); i++) {
            Files.write(Path.of(arguments[1], "seed-" + i), seeds.get(i));
        }
    }

    public static void fuzzerTestOneInput(byte[] input) throws IOException {
        target.run(input);
    }
}
