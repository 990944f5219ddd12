package dev.klamm.log.files;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.klamm.log.io.DamagedLogException;
import dev.klamm.log.io.FileDescriptors;
import dev.klamm.log.io.FileOps;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.jspecify.annotations.Nullable;

/** The name of a partition's folder, and the file in it that holds its topic's id. */
public final class PartitionFolder {
    private static final String METADATA = "partition.metadata";
    private static final String DELETE = "-delete";
    private static final String FUTURE = "-future";
    private static final String STRAY = "-stray";
    private static final String ARRIVING = ".klamm-arriving";
    private static final int MAX_NAME_LENGTH = 255;
    private static final int MAX_PARTITION = 999_999_999;

    private static final Pattern SUFFIXED_NAME = Pattern.compile(".+-[0-9]+\\.[0-9a-f]+-(delete|future|stray)");
    private static final Pattern TOPIC_ID = Pattern.compile("version: 0\\s+topic_id: ([A-Za-z0-9_-]{22})\\s*");

    private PartitionFolder() {}

    /** Refuses a topic whose name could lead out of the directory. */
    public static Path of(Path directory, TopicPartition partition) {
        if (!hasOnlyLegalCharacters(partition.topic())
                || partition.partition() < 0
                || partition.partition() > MAX_PARTITION) {
            throw new IllegalArgumentException("No folder can be named after this partition.");
        }
        return directory.resolve(partition.topic() + "-" + partition.partition());
    }

    public static @Nullable TopicPartition partitionOf(String name) {
        int dash = name.lastIndexOf('-');
        String topic = name.substring(0, Math.max(0, dash));
        String digits = name.substring(dash + 1);
        try {
            int index = Integer.parseInt(digits);
            boolean isCanonical = digits.equals(Integer.toString(index)); // Not 007, nor +7.
            return hasOnlyLegalCharacters(topic) && isCanonical && index <= MAX_PARTITION
                    ? new TopicPartition(topic, index)
                    : null;
        } catch (NumberFormatException e) {
            return null;
        }
    }

    public static boolean isDeleted(String name) {
        return SUFFIXED_NAME.matcher(name).matches() && name.endsWith(DELETE);
    }

    public static boolean isStray(String name) {
        return SUFFIXED_NAME.matcher(name).matches() && name.endsWith(STRAY);
    }

    public static boolean isFuture(String name) {
        return SUFFIXED_NAME.matcher(name).matches() && name.endsWith(FUTURE);
    }

    /** Whether the topic name in a future folder's name may have been cut short, and so may match several topics. */
    public static boolean mayBeShortened(String name) {
        return name.length() == MAX_NAME_LENGTH;
    }

    /** The partition in a future folder's name, which is the wrong one if its topic was shortened. */
    public static @Nullable TopicPartition partitionOfFuture(String name) {
        return partitionOf(name.substring(0, name.lastIndexOf('.')));
    }

    public static Path topicIdFile(Path folder) {
        return folder.resolve(METADATA);
    }

    public static String deletedName(TopicPartition partition) {
        return suffixedName(partition, DELETE);
    }

    public static String strayName(TopicPartition partition) {
        return suffixedName(partition, STRAY);
    }

    public static String futureName(TopicPartition partition) {
        return suffixedName(partition, FUTURE);
    }

    /** Whether the folder is the complete copy of a move between directories, whose original may still exist. */
    public static boolean isArriving(Path folder) {
        return Files.exists(folder.resolve(ARRIVING));
    }

    public static void markAsArriving(Path folder) throws IOException {
        FileOps.makeEmpty(folder.resolve(ARRIVING));
        FileOps.sync(folder);
    }

    public static void markAsArrived(Path folder) throws IOException {
        Files.delete(folder.resolve(ARRIVING));
        FileOps.sync(folder);
    }

    private static boolean hasOnlyLegalCharacters(String topic) {
        for (int i = 0; i < topic.length(); i++) {
            char c = topic.charAt(i);
            if (!(c >= 'a' && c <= 'z') && !(c >= 'A' && c <= 'Z') && !(c >= '0' && c <= '9') && "._-".indexOf(c) < 0) {
                return false;
            }
        }
        return !topic.isEmpty();
    }

    private static String suffixedName(TopicPartition partition, String kind) {
        String suffix =
                "-" + partition.partition() + "." + UUID.randomUUID().toString().replace("-", "") + kind;
        String topic = partition.topic();
        return topic.substring(0, Math.min(topic.length(), MAX_NAME_LENGTH - suffix.length())) + suffix;
    }

    public static Uuid readTopicId(Path folder) throws IOException {
        Path file = folder.resolve(METADATA);
        byte[] content = FileOps.readIfPresent(file);
        if (content == null) {
            return Uuid.ZERO_UUID;
        }
        String text = new String(content, ISO_8859_1);
        if (text.trim().isEmpty()) {
            Files.delete(file); // The power failed before the log's first flush.
            return Uuid.ZERO_UUID;
        }
        Matcher id = TOPIC_ID.matcher(text);
        if (!id.matches()) {
            throw garbledTopicId(folder);
        }
        return Uuid.fromString(id.group(1));
    }

    public static DamagedLogException garbledTopicId(Path folder) {
        return new DamagedLogException(
                folder.resolve(METADATA) + " is garbled.",
                "Once another replica leads, the log is set aside and copied from there. If there is none, copy the"
                        + " file from another partition of the topic, or delete it if this is surely the present topic.");
    }

    /** For a new log, whose first flush makes it durable. */
    public static void writeTopicId(Path folder, Uuid topicId) throws IOException {
        if (!topicId.equals(Uuid.ZERO_UUID)) {
            FileDescriptors.retrying(() -> Files.write(folder.resolve(METADATA), content(topicId)));
        }
    }

    static void replaceTopicId(Path folder, Uuid topicId) throws IOException {
        FileOps.replace(folder.resolve(METADATA), ByteBuffer.wrap(content(topicId)));
    }

    public static void syncTopicId(Path folder) throws IOException {
        if (Files.exists(folder.resolve(METADATA))) {
            FileOps.sync(folder.resolve(METADATA));
        }
    }

    private static byte[] content(Uuid topicId) {
        return ("version: 0\ntopic_id: " + topicId).getBytes(ISO_8859_1);
    }
}
