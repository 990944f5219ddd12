package dev.klamm.config;

import static dev.klamm.config.ValueType.BOOLEAN;
import static dev.klamm.config.ValueType.STRING;
import static dev.klamm.config.ValueType.oneOf;

/** Authorization. A part of {@link Settings}. */
interface AclSettings {
    Setting<String> AUTHORIZER_CLASS_NAME = Setting.optional(
            "authorizer.class.name",
            oneOf("kafka.security.authorizer.AclAuthorizer", "org.apache.kafka.metadata.authorizer.StandardAuthorizer"),
            "Turns ACLs on. Both names mean the same: Kafka's rules, with the ACLs in ZooKeeper.");

    Setting<String> SUPER_USERS = Setting.optional(
            "super.users",
            STRING,
            "The principals that no ACL binds, between semicolons, as in User:broker;User:admin. Name the brokers' own here.");

    Setting<Boolean> ALLOW_EVERYONE_IF_NO_ACL_FOUND = Setting.of(
            "allow.everyone.if.no.acl.found",
            BOOLEAN,
            false,
            "Whether a resource that no ACL matches is open to everyone, or only to super users.");
}
