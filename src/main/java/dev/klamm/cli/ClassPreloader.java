package dev.klamm.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;

/**
 * Loads and verifies, on a spare core, the classes that the build saw a start need. It initialises none, so it can change
 * nothing but the time that the start takes.
 */
final class ClassPreloader implements Runnable {
    /** The main thread is at these already, and the two would only wait for each other. */
    private static final int HEAD_START = 250;

    private ClassPreloader() {}

    static void start() {
        if (Runtime.getRuntime().availableProcessors() > 1) {
            var thread = new Thread(new ClassPreloader(), "klamm-classes");
            thread.setDaemon(true);
            thread.start();
        }
    }

    @Override
    public void run() {
        String[] names = listedClasses();
        for (int i = HEAD_START; i < names.length; i++) {
            try {
                // Reflection makes the JVM link the class.
                var unused = Class.forName(names[i], false, getClass().getClassLoader())
                        .getConstructors();
            } catch (ClassNotFoundException | LinkageError e) {
                // The list may come from another JDK or system. A class that is needed fails again where it is used.
            }
        }
    }

    private String[] listedClasses() {
        try (InputStream list = getClass().getResourceAsStream("start-classes.txt")) {
            return list == null ? new String[0] : new String(list.readAllBytes(), UTF_8).split("\n", -1);
        } catch (IOException e) {
            return new String[0];
        }
    }
}
