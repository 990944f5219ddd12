package dev.klamm.security.acl;

import static org.apache.kafka.common.acl.AclOperation.ALTER;
import static org.apache.kafka.common.acl.AclOperation.ALTER_CONFIGS;
import static org.apache.kafka.common.acl.AclOperation.CLUSTER_ACTION;
import static org.apache.kafka.common.acl.AclOperation.CREATE;
import static org.apache.kafka.common.acl.AclOperation.CREATE_TOKENS;
import static org.apache.kafka.common.acl.AclOperation.DELETE;
import static org.apache.kafka.common.acl.AclOperation.DESCRIBE;
import static org.apache.kafka.common.acl.AclOperation.DESCRIBE_CONFIGS;
import static org.apache.kafka.common.acl.AclOperation.DESCRIBE_TOKENS;
import static org.apache.kafka.common.acl.AclOperation.IDEMPOTENT_WRITE;
import static org.apache.kafka.common.acl.AclOperation.READ;
import static org.apache.kafka.common.acl.AclOperation.WRITE;
import static org.apache.kafka.common.resource.ResourceType.CLUSTER;
import static org.apache.kafka.common.resource.ResourceType.GROUP;
import static org.apache.kafka.common.resource.ResourceType.TOPIC;

import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.resource.ResourceType;

/** Sets of operations as bits, in the layout of the protocol's authorized-operations fields. */
public final class OperationBits {
    static final int NONE = 0;
    static final int EVERY = -1;

    public static final int ON_TOPIC =
            bits(READ, WRITE, CREATE, DELETE, ALTER, DESCRIBE, DESCRIBE_CONFIGS, ALTER_CONFIGS);
    public static final int ON_GROUP = bits(READ, DELETE, DESCRIBE, DESCRIBE_CONFIGS, ALTER_CONFIGS);
    public static final int ON_GROUP_IN_KAFKA_3 = bits(READ, DELETE, DESCRIBE);
    public static final int ON_CLUSTER =
            bits(CREATE, ALTER, DESCRIBE, CLUSTER_ACTION, DESCRIBE_CONFIGS, ALTER_CONFIGS, IDEMPOTENT_WRITE);

    private OperationBits() {}

    static int bit(AclOperation operation) {
        return 1 << operation.code();
    }

    /** The operations that an ACL names. A deny removes only these. */
    static int named(AclOperation operation) {
        return operation == AclOperation.ALL ? EVERY : bit(operation);
    }

    /** The operations that an allow grants, including the implied Describe or DescribeConfigs. */
    static int implied(AclOperation operation) {
        return switch (operation) {
            case READ, WRITE, DELETE, ALTER -> bits(operation, DESCRIBE);
            case ALTER_CONFIGS -> bits(operation, DESCRIBE_CONFIGS);
            default -> named(operation);
        };
    }

    /** The operations that are reported to clients for this resource type. */
    static int on(ResourceType type) {
        return switch (type) {
            case TOPIC -> ON_TOPIC;
            case GROUP -> ON_GROUP;
            case CLUSTER -> ON_CLUSTER;
            case DELEGATION_TOKEN -> bits(DESCRIBE);
            case USER -> bits(CREATE_TOKENS, DESCRIBE_TOKENS);
            default -> bits(WRITE, DESCRIBE);
        };
    }

    private static int bits(AclOperation... operations) {
        int bits = NONE;
        for (AclOperation operation : operations) {
            bits |= bit(operation);
        }
        return bits;
    }
}
