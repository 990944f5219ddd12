package dev.klamm.differential;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.klamm.testing.KafkaRelease;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;

/** The layout of one request or response in all its versions, as a release of kafka-clients has it in its jar. */
record MessageSpec(String name, int key, Versions valid, Versions flexible, List<Field> fields) {
    /** @param members those of a struct, or of each struct in an array; else empty */
    record Field(
            String name,
            String type,
            Versions versions,
            Versions nullable,
            Versions flexible,
            Integer tag,
            String byDefault,
            List<Field> members) {}

    record Versions(int oldest, int latest) {
        static Versions parse(Object text) {
            if (text == null || text.equals("none")) {
                return new Versions(0, -1);
            }
            String[] ends = text.toString().replace("+", "-" + Short.MAX_VALUE).split("-", -1);
            return new Versions(Integer.parseInt(ends[0]), Integer.parseInt(ends[ends.length - 1]));
        }

        boolean has(int version) {
            return oldest <= version && version <= latest;
        }

        int count() {
            return Math.max(0, latest - oldest + 1);
        }

        Versions sharedWith(Versions other) {
            return new Versions(Math.max(oldest, other.oldest), Math.min(latest, other.latest));
        }
    }

    /** By names such as {@code FetchRequest}. */
    static Map<String, MessageSpec> allOf(KafkaRelease release) {
        String jar = Stream.of(release.classPath().split(File.pathSeparator, -1))
                .filter(path -> path.endsWith("kafka-clients-" + release.version() + ".jar"))
                .findFirst()
                .orElseThrow();
        Map<String, MessageSpec> specs = new HashMap<>();
        try (var zip = new ZipFile(jar)) {
            for (ZipEntry entry : Collections.list(zip.entries())) {
                if (entry.getName().matches("common/message/\\w+(Request|Response)\\.json")) {
                    MessageSpec spec = of(LenientJson.parse(
                            new String(zip.getInputStream(entry).readAllBytes(), UTF_8)));
                    specs.put(spec.name, spec);
                }
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return specs;
    }

    String api() {
        return name.replaceFirst("(Request|Response)$", "");
    }

    private static MessageSpec of(Map<?, ?> message) {
        return new MessageSpec(
                (String) message.get("name"),
                (Integer) message.get("apiKey"),
                Versions.parse(message.get("validVersions")),
                Versions.parse(message.get("flexibleVersions")),
                fieldsOf(message, message));
    }

    private static List<Field> fieldsOf(Map<?, ?> struct, Map<?, ?> message) {
        return objectsIn(struct.get("fields"))
                .map(field -> field(field, message))
                .toList();
    }

    private static Field field(Map<?, ?> field, Map<?, ?> message) {
        String type = (String) field.get("type");
        Map<?, ?> struct = objectsIn(message.get("commonStructs"))
                .filter(common -> type.replace("[]", "").equals(common.get("name")))
                .findFirst()
                .orElse(field);
        return new Field(
                (String) field.get("name"),
                type,
                Versions.parse(field.get("versions")),
                Versions.parse(field.get("nullableVersions")),
                Versions.parse((field.containsKey("flexibleVersions") ? field : message).get("flexibleVersions")),
                field.containsKey("tag") ? Integer.valueOf(field.get("tag").toString()) : null,
                field.containsKey("default") ? field.get("default").toString() : "",
                fieldsOf(struct, message));
    }

    private static Stream<Map<?, ?>> objectsIn(Object list) {
        return list == null ? Stream.empty() : ((List<?>) list).stream().map(element -> (Map<?, ?>) element);
    }
}
