package dev.klamm.group.consumer;

import dev.klamm.group.rebalance.MemberName;
import dev.klamm.protocol.codec.Field;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A member's metadata from its requests. The components are also the fields of its stored record.
 *
 * @param regex null or empty for none
 * @param classic null unless the member speaks the classic protocol
 */
public record MemberProfile(
        @Nullable String instanceId,
        @Nullable String rackId,
        String clientId,
        String clientHost,
        List<String> topics,
        @Nullable String regex,
        int rebalanceTimeoutMs,
        @Nullable String assignor,
        @Field(tag = 0) @Nullable Classic classic) {
    /** {@code present} is the byte with which a nullable struct starts on the wire. */
    public record Classic(boolean present, int sessionTimeoutMs, List<Protocol> protocols) {
        public boolean supports(String protocol) {
            return protocols.stream().anyMatch(offered -> offered.name().equals(protocol));
        }
    }

    @SuppressWarnings("ArrayRecordComponent") // Compared by identity, so a member that rejoins is stored again.
    public record Protocol(String name, byte[] metadata) {}

    MemberName name() {
        return MemberName.of(clientId, clientHost, instanceId);
    }

    String pattern() {
        return regex == null ? "" : regex;
    }

    boolean wantsAllTopicsOf(MemberProfile other) {
        return Set.copyOf(topics).containsAll(other.topics) && pattern().equals(other.pattern());
    }

    boolean wantsSameAs(MemberProfile other) {
        return topics.equals(other.topics)
                && pattern().equals(other.pattern())
                && Objects.equals(assignor, other.assignor);
    }
}
