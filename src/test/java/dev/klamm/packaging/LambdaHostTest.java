package dev.klamm.packaging;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.InputStream;
import java.io.Serializable;
import java.io.UncheckedIOException;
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
import org.junit.jupiter.api.Test;

/** The JVM's own lambdas are the model: the same source must give the same results with ours. */
class LambdaHostTest {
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
    void aClassWithoutLambdasIsLeftAlone() {
        assertThat(LambdaHost.rewrite(classFile(Base.class.getName()))).isEmpty();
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

    private static Supplier<?> instanceOf(Class<?> type) throws ReflectiveOperationException {
        return (Supplier<?>) type.getConstructor().newInstance();
    }

    private static Supplier<List<Object>> rewritten(Class<?> sample) throws ReflectiveOperationException {
        Supplier<?> instance = instanceOf(new RewritingLoader().loadClass(sample.getName()));
        return () -> List.copyOf((List<?>) instance.get());
    }

    private static byte[] classFile(String name) {
        try (InputStream in = LambdaHostTest.class.getResourceAsStream("/" + name.replace('.', '/') + ".class")) {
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
                made.putAll(LambdaHost.rewrite(made.get(internal)));
            }
            return defineClass(name, made.get(internal), 0, made.get(internal).length);
        }
    }
}
