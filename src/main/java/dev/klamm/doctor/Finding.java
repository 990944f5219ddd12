package dev.klamm.doctor;

import dev.klamm.monitor.PartitionSnapshot;
import dev.klamm.monitor.Severity;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One thing that is wrong or at risk. At the level OK, it explains what might look like a fault and is none.
 *
 * @param rule names the kind of finding, for programs
 * @param command carries out the fix or is its first step; null if Klamm has none for it
 * @param brokerId the broker to look at, as {@code topic} and {@code group} are the topic and the group
 * @param partitionState the state in which the partitions are that it is about
 */
public record Finding(
        Severity level,
        String rule,
        String message,
        String cause,
        List<String> evidence,
        String fix,
        @Nullable String command,
        @Nullable Integer brokerId,
        @Nullable String topic,
        @Nullable String group,
        PartitionSnapshot.@Nullable State partitionState) {

    static Builder of(Severity level, String rule, String message, String cause) {
        return new Builder(level, rule, message, cause);
    }

    /** Ends with {@link #fix}, so that no finding lacks one. */
    static final class Builder {
        private final Severity level;
        private final String rule;
        private final String message;
        private final String cause;
        private final List<String> evidence = new ArrayList<>();
        private @Nullable Integer brokerId;
        private @Nullable String topic;
        private @Nullable String group;
        private PartitionSnapshot.@Nullable State partitionState;

        private Builder(Severity level, String rule, String message, String cause) {
            this.level = level;
            this.rule = rule;
            this.message = message;
            this.cause = cause;
        }

        Builder evidence(String line) {
            evidence.add(line);
            return this;
        }

        /** Adds the first few lines. */
        Builder evidence(Stream<String> lines) {
            lines.limit(Words.MAX_LISTED).forEach(evidence::add);
            return this;
        }

        Builder broker(@Nullable Integer id) {
            brokerId = id;
            return this;
        }

        Builder topic(@Nullable String name) {
            topic = name;
            return this;
        }

        Builder group(@Nullable String id) {
            group = id;
            return this;
        }

        Builder partitions(PartitionSnapshot.State state) {
            partitionState = state;
            return this;
        }

        Finding fix(String advice) {
            return fix(advice, null);
        }

        /** Pass a name that a client has chosen through {@link Words#nameArgument}. */
        Finding fix(String advice, @Nullable String command) {
            return new Finding(
                    level,
                    rule,
                    message,
                    cause,
                    List.copyOf(evidence),
                    advice,
                    command,
                    brokerId,
                    topic,
                    group,
                    partitionState);
        }
    }
}
