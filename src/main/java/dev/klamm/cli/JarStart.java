package dev.klamm.cli;

/** The former name of the jar's main class. */
public final class JarStart {
    private JarStart() {}

    public static void main(String[] args) {
        Main.main(args);
    }
}
