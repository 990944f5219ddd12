package dev.klamm.protocol;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.klamm.protocol.codec.Field;
import java.util.Comparator;
import java.util.Optional;
import org.apache.kafka.common.protocol.Message;
import org.apache.kafka.common.protocol.types.RawTaggedField;

/**
 * Klamm's tagged fields in DescribeAcls. They let the dashboard and the command line query a broker's authorizer with
 * only the right to list ACLs. Each holds a text, or is a flag that is set by being present. Kafka ignores them.
 */
public enum AclTag {
    /**
     * In a request: asks for {@link #FLAW} and {@link #OPEN_WITHOUT_ACLS}, and may hold a principal. In a response: the
     * broker supports these fields, and therefore also address ranges in ACLs.
     */
    REVIEW(0),
    /** In a request: asks if the access in the filter is allowed. The response has a {@link #REASON} and its ACLs. */
    DECIDE(1),
    /** In a response: the principal in {@link #REVIEW} is a super user. */
    SUPER_USER(2),
    /** In a response: {@code allow.everyone.if.no.acl.found} is true. */
    OPEN_WITHOUT_ACLS(3),
    /** In a response: the name of the reason for the decision. */
    REASON(4),
    /** In one ACL of a response: why it has no effect on this broker, if the ACL alone does not show that. */
    FLAW(5);

    private final int tag;

    AclTag(int offset) {
        tag = Field.FIRST_OWN_TAG + offset;
    }

    public void addTo(Message message) {
        addTo(message, "");
    }

    public void addTo(Message message, String text) {
        message.unknownTaggedFields().add(new RawTaggedField(tag, text.getBytes(UTF_8)));
        message.unknownTaggedFields().sort(Comparator.comparingInt(RawTaggedField::tag));
    }

    public Optional<String> in(Message message) {
        return message.unknownTaggedFields().stream()
                .filter(field -> field.tag() == tag)
                .findAny()
                .map(field -> new String(field.data(), UTF_8));
    }
}
