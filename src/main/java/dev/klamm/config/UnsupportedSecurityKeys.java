package dev.klamm.config;

import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Kafka's settings of TLS and SASL that Klamm does not have, with or without a listener's prefix. */
final class UnsupportedSecurityKeys {
    /** These tune things that Klamm does differently. Ignoring them admits no additional client. */
    private static final List<String> TUNING = List.of(
            "ssl.protocol",
            "ssl.keymanager.algorithm",
            "ssl.trustmanager.algorithm",
            "ssl.secure.random.implementation",
            "ssl.allow.",
            "sasl.login.refresh.",
            "sasl.login.retry.",
            "sasl.login.connect.timeout.ms",
            "sasl.login.read.timeout.ms",
            "sasl.oauthbearer.scope.claim.name");
    /** Kafka needs these classes to be named in order to check and fetch tokens. Klamm has their behaviour built in. */
    private static final Set<String> BUILT_IN = Set.of(
            "org.apache.kafka.common.security.oauthbearer.OAuthBearerValidatorCallbackHandler",
            "org.apache.kafka.common.security.oauthbearer.OAuthBearerLoginCallbackHandler",
            "org.apache.kafka.common.security.oauthbearer.secured.OAuthBearerValidatorCallbackHandler",
            "org.apache.kafka.common.security.oauthbearer.secured.OAuthBearerLoginCallbackHandler",
            "org.apache.kafka.common.security.authenticator.DefaultKafkaPrincipalBuilder");

    private UnsupportedSecurityKeys() {}

    static boolean isHarmless(String key, String value) {
        return BUILT_IN.contains(value)
                || TUNING.stream().anyMatch(part -> key.startsWith(part) || key.contains("." + part));
    }

    /** The feature that the key asks for, if it is one that can be named. */
    static Optional<String> featureOf(String key) {
        if (key.contains("sasl.kerberos.")) {
            return Optional.of("Kerberos");
        }
        if (key.startsWith("delegation.token.")) {
            return Optional.of("delegation tokens");
        }
        boolean isPlugIn = key.endsWith("principal.builder.class")
                || key.equals("security.providers")
                || ((key.contains("ssl.") || key.contains("sasl.")) && key.endsWith(".class"));
        return isPlugIn ? Optional.of("a plug-in class") : Optional.empty();
    }
}
