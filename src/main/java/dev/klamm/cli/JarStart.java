package dev.klamm.cli;

import java.lang.reflect.InvocationTargetException;

/** What {@code java -jar} runs: {@link Main}, with the quickest way to its classes. */
public final class JarStart {
    /** Set by bin/klamm. Only the JVM's own loader takes classes from an archive without reading the jar. */
    private static final String ARCHIVED = "klamm.archived";

    private JarStart() {}

    public static void main(String[] args) throws Throwable {
        if (Boolean.getBoolean(ARCHIVED)) {
            Main.main(args);
            return;
        }
        ClassLoader loader = JarClassLoader.forJarOf(JarStart.class);
        Thread.currentThread().setContextClassLoader(loader);
        try {
            loader.loadClass("dev.klamm.cli.Main")
                    .getMethod("main", String[].class)
                    .invoke(null, (Object) args);
        } catch (InvocationTargetException e) {
            throw e.getTargetException();
        }
    }
}
