package dev.klamm.security.sasl;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.klamm.config.ListenerSettings;
import dev.klamm.config.Settings;
import java.security.MessageDigest;
import java.util.Map;
import javax.security.sasl.SaslException;

/** PLAIN (RFC 4616), with the users that its JAAS entry lists as {@code user_NAME="password"}. */
final class PlainMechanism implements SaslMechanism {
    static final String MODULE = "PlainLoginModule";

    private static final String USER_PREFIX = "user_";

    private final Map<String, String> options;

    PlainMechanism(ListenerSettings settings) {
        options = Jaas.options(settings, MODULE);
        if (options.keySet().stream().noneMatch(key -> key.startsWith(USER_PREFIX))) {
            throw settings.refuse(
                    Settings.SASL_JAAS_CONFIG,
                    "gives PLAIN no user on the listener " + settings.listenerName(),
                    "Set listener.name.LISTENER.plain.sasl.jaas.config to "
                            + "org.apache.kafka.common.security.plain.PlainLoginModule required user_NAME=\"password\";");
        }
    }

    @Override
    public Exchange begin() {
        return message -> {
            String[] parts = new String(message, UTF_8).split("\0", 4);
            if (parts.length != 3) {
                throw new SaslException("the message is not one of PLAIN");
            }
            if (!accepts(parts[1], parts[2])) {
                throw new SaslException(WRONG_PASSWORD);
            }
            if (!parts[0].isEmpty() && !parts[0].equals(parts[1])) {
                throw new SaslException("a user cannot act as another");
            }
            return Step.success(new byte[0], parts[1]);
        };
    }

    @Override
    public boolean accepts(String user, String password) {
        String expected = options.getOrDefault(USER_PREFIX + user, "");
        return MessageDigest.isEqual(password.getBytes(UTF_8), expected.getBytes(UTF_8))
                && !user.isEmpty()
                && !expected.isEmpty();
    }
}
