package dev.klamm.config;

import static dev.klamm.config.ValueType.BOOLEAN;
import static dev.klamm.config.ValueType.LIST;
import static dev.klamm.config.ValueType.PASSWORD;
import static dev.klamm.config.ValueType.STRING;

import java.util.List;

/** The secret, TLS and ACLs of ZooKeeper. A part of {@link Settings}. */
interface ZooKeeperSecuritySettings {
    Setting<String> ZOOKEEPER_EMBEDDED_SECRET = Setting.optional(
            "zookeeper.embedded.secret",
            PASSWORD,
            "What brokers must prove to the embedded ZooKeeper. By default, the password with which they log in to each other.");
    Setting<Boolean> ZOOKEEPER_SET_ACL = Setting.of(
            "zookeeper.set.acl",
            BOOLEAN,
            false,
            "Whether new znodes can be changed only by the identity with which brokers log in to ZooKeeper.");
    Setting<Boolean> ZOOKEEPER_SSL_CLIENT_ENABLE = Setting.of(
            "zookeeper.ssl.client.enable",
            BOOLEAN,
            false,
            "Whether to speak TLS to ZooKeeper. An embedded one then asks for a certificate on all its ports.");
    Setting<String> ZOOKEEPER_SSL_KEYSTORE_LOCATION = Setting.optional(
            "zookeeper.ssl.keystore.location",
            STRING,
            "The file with the key and the certificate to show to ZooKeeper.");
    Setting<String> ZOOKEEPER_SSL_KEYSTORE_PASSWORD =
            Setting.optional("zookeeper.ssl.keystore.password", PASSWORD, "The password of that file and of its key.");
    Setting<String> ZOOKEEPER_SSL_KEYSTORE_TYPE = Setting.optional(
            "zookeeper.ssl.keystore.type", STRING, "JKS, PKCS12 or PEM. By default, what the file's name ends with.");
    Setting<String> ZOOKEEPER_SSL_TRUSTSTORE_LOCATION = Setting.optional(
            "zookeeper.ssl.truststore.location", STRING, "The file with the authorities to trust for ZooKeeper.");
    Setting<String> ZOOKEEPER_SSL_TRUSTSTORE_PASSWORD =
            Setting.optional("zookeeper.ssl.truststore.password", PASSWORD, "The password of that file.");
    Setting<String> ZOOKEEPER_SSL_TRUSTSTORE_TYPE = Setting.optional(
            "zookeeper.ssl.truststore.type", STRING, "JKS, PKCS12 or PEM. By default, what the file's name ends with.");
    Setting<String> ZOOKEEPER_SSL_PROTOCOL =
            Setting.of("zookeeper.ssl.protocol", STRING, "TLSv1.2", "The version of TLS to speak to ZooKeeper.");
    Setting<List<String>> ZOOKEEPER_SSL_ENABLED_PROTOCOLS = Setting.optional(
            "zookeeper.ssl.enabled.protocols", LIST, "Several versions, in place of zookeeper.ssl.protocol.");
    Setting<List<String>> ZOOKEEPER_SSL_CIPHER_SUITES =
            Setting.optional("zookeeper.ssl.cipher.suites", LIST, "The only cipher suites to use with ZooKeeper.");
    Setting<String> ZOOKEEPER_SSL_ENDPOINT_IDENTIFICATION_ALGORITHM = Setting.of(
            "zookeeper.ssl.endpoint.identification.algorithm",
            STRING,
            "HTTPS",
            "If empty, the members of an embedded ensemble do not verify each other's host names. It has no effect on a broker, which always verifies its server's.");
    Setting<Boolean> ZOOKEEPER_SSL_CRL_ENABLE = Setting.of(
            "zookeeper.ssl.crl.enable", BOOLEAN, false, "Whether to check certificates against revocation lists.");
    Setting<Boolean> ZOOKEEPER_SSL_OCSP_ENABLE =
            Setting.of("zookeeper.ssl.ocsp.enable", BOOLEAN, false, "Whether to check certificates with OCSP.");
}
