package dev.klamm.packaging;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.InputStream;
import java.io.Serializable;
import java.io.UncheckedIOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.DoubleSupplier;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.function.IntToLongFunction;
import java.util.function.LongConsumer;
import java.util.function.Supplier;
import java.util.function.ToIntFunction;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.InvokeDynamicInsnNode;

/** The JVM's own dynamic calls are the model: the same source must give the same results with ours. */
class DynamicCallsTest {
    @Test
    void lambdasBehaveAsTheJvmsOwn() throws Exception {
        assertThat(rewritten(Sample.class).get()).isEqualTo(new Sample().get());
    }

    @Test
    void onlySerializableLambdasAreLeftToTheJvm() throws Exception {
        assertThat(new Hidden().get()).containsExactly(true, true);
        assertThat(rewritten(Hidden.class).get()).containsExactly(false, true);
    }

    @Test
    void aClassWithoutDynamicCallsIsLeftAlone() {
        assertThat(DynamicCalls.rewrite(classFile(Base.class.getName()))).isEmpty();
    }

    @Test
    void recordsCompareAndHashAsTheJvmsOwn() throws Exception {
        assertThat(callsLeftIn(classFile(Records.All.class.getName()))).containsExactly("toString");
        assertThat(rewritten(Records.class).get())
                .isEqualTo(new Records().get())
                .contains(true, false);
    }

    /** The build's compiler joins strings without a dynamic call, so this sample has a compiler of its own. */
    @Test
    void stringsJoinAsTheJvmsOwn(@TempDir Path dir) throws Exception {
        Path source = Files.writeString(dir.resolve("Joins.java"), """
                public class Joins implements java.util.function.Supplier<String> {
                    public String get() {
                        return Joiner.join(true, 'c', (byte) -1, (short) 2, 3, 1L << 40, 0.5f, -0.0, null, 7);
                    }
                    interface Joiner {
                        static String join(boolean z, char c, byte b, short s, int i, long j, float f, double d,
                                String none, Integer boxed) {
                            return z + "\\1" + c + b + " " + s + i + "\\2 and \\n" + j + f + d + none + boxed + "end";
                        }
                    }
                }
                """);
        assertThat(ToolProvider.getSystemJavaCompiler().run(null, null, null, source.toString()))
                .isZero();
        byte[] joiner = Files.readAllBytes(dir.resolve("Joins$Joiner.class"));
        String expected = joinWith(dir);
        Files.write(
                dir.resolve("Joins$Joiner.class"), DynamicCalls.rewrite(joiner).get("Joins$Joiner"));

        assertThat(callsLeftIn(joiner)).isEmpty();
        assertThat(joinWith(dir)).isEqualTo(expected).startsWith("true\1c-1 23\2");
    }

    public static class Records implements Supplier<List<Object>> {
        private record None() {}

        private record All(
                boolean z, char c, byte b, short s, int i, long j, float f, double d, String text, List<String> list) {}

        @Override
        public List<Object> get() {
            List<Object> records = new ArrayList<>(List.of(new None(), new None(), "no record"));
            for (int changed = -2; changed < 10; changed++) {
                records.add(new All(
                        changed == 0,
                        changed == 1 ? 'a' : 'b',
                        (byte) (changed == 2 ? -1 : 1),
                        (short) (changed == 3 ? -1 : 1),
                        changed == 4 ? -1 : 1,
                        changed == 5 ? 1L << 40 : 0,
                        changed == 6 ? 1 : Float.NaN,
                        changed == 7 ? -0.0 : 0.0,
                        changed == 8 ? null : "text",
                        changed == 9 ? List.of() : List.of("one")));
            }
            List<Object> results = new ArrayList<>();
            for (Object one : records) {
                results.add(one.hashCode());
                records.forEach(other -> results.add(one.equals(other)));
            }
            return results;
        }
    }

    public interface Greeting {
        default Supplier<String> greeting() {
            return () -> "hello from " + secret();
        }

        private String secret() {
            return "an interface";
        }
    }

    public static class Base {
        protected String name() {
            return "base";
        }
    }

    public static class Sample extends Base implements Greeting, Supplier<List<Object>> {
        private record Pair(long wide, String text) {}

        @Override
        protected String name() {
            return "sample";
        }

        @Override
        @SuppressWarnings("unchecked") // To call a lambda with the wrong type.
        public List<Object> get() {
            long wide = 1L << 40;
            double half = 0.5;
            List<Object> results = new ArrayList<>();
            results.add(((Function<Integer, String>) number -> name() + wide + half + number).apply(3));
            results.add(((Supplier<String>) super::name).get());
            results.add(((Supplier<String>) this::name).get());
            results.add(((IntToLongFunction) this::twice).applyAsLong(Integer.MAX_VALUE));
            results.add(((Function<Character, Object>) this::twice).apply('a'));
            results.add(((ToLongFunction<List<Integer>>) List::size).applyAsLong(List.of(7)));
            results.add(((ToIntFunction<Supplier<Short>>) Supplier::get).applyAsInt(() -> (short) 2));
            results.add(((DoubleSupplier) List.of(7).iterator()::next).getAsDouble());
            results.add(((BiFunction<Integer, String, Pair>) Pair::new)
                    .apply(1, "one")
                    .toString());
            results.add(((IntFunction<int[]>) int[]::new).apply(4).length);
            results.add(greeting().get());
            Object first = constant();
            results.add(first.equals(constant()));
            ((LongConsumer) results::add).accept(wide);
            ((Consumer<Long>) this::twice).accept(wide);
            try {
                Function<String, Object> typed = String::valueOf;
                results.add(((Function<Object, Object>) (Function<?, ?>) typed).apply(1));
            } catch (ClassCastException e) {
                results.add("refused");
            }
            return results;
        }

        private long twice(long value) {
            return 2 * value;
        }

        private static Object constant() {
            return (Runnable) () -> {};
        }
    }

    public static class Hidden implements Supplier<List<Object>> {
        @Override
        public List<Object> get() {
            Runnable plain = () -> {};
            Runnable serializable = (Runnable & Serializable) () -> {};
            return List.of(plain.getClass().isHidden(), serializable.getClass().isHidden());
        }
    }

    private static String joinWith(Path classes) throws Exception {
        try (var loader = new URLClassLoader(new URL[] {classes.toUri().toURL()}, null)) {
            return (String) instanceOf(loader.loadClass("Joins")).get();
        }
    }

    /** The names of the dynamic calls that are left after the rewriting, which must change the class. */
    private static List<String> callsLeftIn(byte[] classFile) {
        var reader = new ClassReader(classFile);
        var rewritten = new ClassNode();
        new ClassReader(DynamicCalls.rewrite(classFile).get(reader.getClassName())).accept(rewritten, 0);
        return rewritten.methods.stream()
                .flatMap(method -> Stream.of(method.instructions.toArray()))
                .filter(InvokeDynamicInsnNode.class::isInstance)
                .map(site -> ((InvokeDynamicInsnNode) site).name)
                .toList();
    }

    private static Supplier<?> instanceOf(Class<?> type) throws ReflectiveOperationException {
        return (Supplier<?>) type.getConstructor().newInstance();
    }

    private static Supplier<List<Object>> rewritten(Class<?> sample) throws ReflectiveOperationException {
        Supplier<?> instance = instanceOf(new RewritingLoader().loadClass(sample.getName()));
        return () -> List.copyOf((List<?>) instance.get());
    }

    private static byte[] classFile(String name) {
        try (InputStream in = DynamicCallsTest.class.getResourceAsStream("/" + name.replace('.', '/') + ".class")) {
            return in.readAllBytes();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static final class RewritingLoader extends ClassLoader {
        private final Map<String, byte[]> made = new HashMap<>();

        RewritingLoader() {
            super(getPlatformClassLoader());
        }

        @Override
        protected Class<?> findClass(String name) {
            String internal = name.replace('.', '/');
            if (!made.containsKey(internal)) {
                made.put(internal, classFile(name));
                made.putAll(DynamicCalls.rewrite(made.get(internal)));
            }
            return defineClass(name, made.get(internal), 0, made.get(internal).length);
        }
    }
}
