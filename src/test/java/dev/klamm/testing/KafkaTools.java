package dev.klamm.testing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.IOException;
import java.io.PrintStream;
import java.io.UncheckedIOException;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/**
 * Kafka's own command-line tools, unchanged, for tests with the tag {@code external}. They run inside this process, in
 * one class loader for each release, so only the first call is slow. One runs at a time, since they share its output.
 */
public final class KafkaTools {
    /** What a tool printed, and its exit status. A tool that throws has the status 1. */
    public record Outcome(int status, String out, String err) {}

    private static final String TOOLS = "org.apache.kafka.tools.";

    /** The main class for each of Kafka's script names. Where two are listed, each release has one of them. */
    private static final Map<String, List<String>> MAIN_CLASSES = Map.ofEntries(
            Map.entry("acls", List.of(TOOLS + "AclCommand", "kafka.admin.AclCommand")),
            Map.entry("configs", List.of(TOOLS + "ConfigCommand", "kafka.admin.ConfigCommand")),
            Map.entry("console-share-consumer", List.of(TOOLS + "consumer.ConsoleShareConsumer")),
            Map.entry("consumer-groups", List.of(TOOLS + "consumer.group.ConsumerGroupCommand")),
            Map.entry("consumer-perf-test", List.of(TOOLS + "ConsumerPerformance")),
            Map.entry("delete-records", List.of(TOOLS + "DeleteRecordsCommand")),
            Map.entry("dump-log", List.of(TOOLS + "DumpLogSegments", "kafka.tools.DumpLogSegments")),
            Map.entry("get-offsets", List.of(TOOLS + "GetOffsetShell")),
            Map.entry("leader-election", List.of(TOOLS + "LeaderElectionCommand")),
            Map.entry("log-dirs", List.of(TOOLS + "LogDirsCommand")),
            Map.entry("producer-perf-test", List.of(TOOLS + "ProducerPerformance")),
            Map.entry("reassign-partitions", List.of(TOOLS + "reassign.ReassignPartitionsCommand")),
            Map.entry("share-groups", List.of(TOOLS + "consumer.group.ShareGroupCommand")),
            Map.entry("topics", List.of(TOOLS + "TopicCommand")),
            Map.entry("transactions", List.of(TOOLS + "TransactionsCommand")));

    private static final Map<KafkaRelease, KafkaTools> LOADED = new HashMap<>();

    private final ClassLoader loader;
    private final List<Integer> exits = new ArrayList<>();

    // The same streams serve every call, because Scala caches System.out and System.err at their first use.
    private final ByteArrayOutputStream outBytes = new ByteArrayOutputStream();
    private final ByteArrayOutputStream errBytes = new ByteArrayOutputStream();
    private final PrintStream out = new PrintStream(outBytes, true, UTF_8);
    private final PrintStream err = new PrintStream(errBytes, true, UTF_8);

    private KafkaTools(KafkaRelease release) {
        System.setProperty("org.slf4j.simpleLogger.defaultLogLevel", "warn");
        try {
            List<URL> jars = new ArrayList<>();
            for (String jar : release.classPath().split(File.pathSeparator, -1)) {
                jars.add(Path.of(jar).toUri().toURL());
            }
            loader = new URLClassLoader(jars.toArray(URL[]::new), ClassLoader.getPlatformClassLoader());
            interceptExits();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException("The tools of Kafka " + release.version() + " would end this process.", e);
        }
    }

    public static synchronized KafkaTools of(KafkaRelease release) {
        return LOADED.computeIfAbsent(release, KafkaTools::new);
    }

    /** Runs a tool that has to succeed, as in {@code run("topics", "--list", ...)}, and returns its standard output. */
    public String run(String tool, String... arguments) {
        Outcome outcome = attempt(tool, arguments);
        assertThat(outcome.status())
                .as("%s %s:%n%s%n%s", tool, String.join(" ", arguments), outcome.out(), outcome.err())
                .isZero();
        return outcome.out();
    }

    public Outcome attempt(String tool, String... arguments) {
        synchronized (KafkaTools.class) {
            Thread thread = Thread.currentThread();
            ClassLoader ownLoader = thread.getContextClassLoader();
            PrintStream ownOut = System.out;
            PrintStream ownErr = System.err;
            outBytes.reset();
            errBytes.reset();
            exits.clear();
            thread.setContextClassLoader(loader);
            System.setOut(out);
            System.setErr(err);
            try {
                callMain(tool, arguments);
            } finally {
                System.setOut(ownOut);
                System.setErr(ownErr);
                thread.setContextClassLoader(ownLoader);
            }
            return new Outcome(exits.isEmpty() ? 0 : exits.get(0), outBytes.toString(UTF_8), errBytes.toString(UTF_8));
        }
    }

    private void callMain(String tool, String[] arguments) {
        try {
            firstOf(Objects.requireNonNull(MAIN_CLASSES.get(tool), tool))
                    .getMethod("main", String[].class)
                    .invoke(null, (Object) arguments);
        } catch (InvocationTargetException thrown) {
            if (exits.isEmpty()) {
                exits.add(1);
                thrown.getCause().printStackTrace(err);
            }
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException("This release has no tool " + tool, e);
        }
    }

    /** Every tool ends through Kafka's {@code Exit}, which takes a replacement for {@code System.exit}. */
    private void interceptExits() throws ReflectiveOperationException {
        Class<?> exit =
                firstOf(List.of("org.apache.kafka.common.utils.internals.Exit", "org.apache.kafka.common.utils.Exit"));
        Class<?> procedure = loader.loadClass(exit.getName() + "$Procedure");
        Object unwind = Proxy.newProxyInstance(loader, new Class<?>[] {procedure}, (proxy, method, statusAndText) -> {
            exits.add((Integer) statusAndText[0]);
            throw new IllegalStateException("The tool has ended.");
        });
        exit.getMethod("setExitProcedure", procedure).invoke(null, unwind);
        exit.getMethod("setHaltProcedure", procedure).invoke(null, unwind);
    }

    private Class<?> firstOf(List<String> classNames) throws ClassNotFoundException {
        for (String name : classNames) {
            if (loader.getResource(name.replace('.', '/') + ".class") != null) {
                return loader.loadClass(name);
            }
        }
        throw new ClassNotFoundException(classNames.toString());
    }
}
