package dev.klamm.broker;

import dev.klamm.config.BrokerConfig;
import dev.klamm.config.Listener;
import dev.klamm.config.Settings;
import dev.klamm.config.StartupException;
import dev.klamm.security.sasl.BrokerLogin;
import dev.klamm.zookeeper.auth.Keyring;
import dev.klamm.zookeeper.auth.Secret;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/** Which secret a broker's settings give for the embedded ZooKeeper. All of it blocks. */
final class ZooKeeperSecrets {
    private ZooKeeperSecrets() {}

    /** The secret shared with other brokers, or {@link Secret#NONE}. Throws if an ensemble needs one and has none. */
    static Secret shared(BrokerConfig config) {
        if (config.get(Settings.ZOOKEEPER_SSL_CLIENT_ENABLE)) {
            return Secret.NONE;
        }
        boolean hasEnsemble = !config.embeddedEnsemble().isEmpty();
        Optional<String> password =
                configuredPassword(config).or(() -> hasEnsemble ? interBrokerPassword(config) : Optional.empty());
        if (password.isEmpty() && config.embeddedEnsemble().size() > 1 && isProtected(config)) {
            throw new StartupException(
                    "The cluster has logins or ACLs, but its embedded ZooKeeper would be open to whoever reaches its"
                            + " ports, since the brokers share no password.",
                    "Give every broker the same zookeeper.embedded.secret, such as the output of: openssl rand -hex 32");
        }
        return password.map(Secret::of).orElse(Secret.NONE);
    }

    /** Whether this broker runs a lone ZooKeeper that no other broker could log in to. */
    static boolean admitsNoOtherBroker(BrokerConfig config) {
        return config.embedsZooKeeper()
                && config.embeddedEnsemble().isEmpty()
                && !config.get(Settings.ZOOKEEPER_SSL_CLIENT_ENABLE)
                && configuredPassword(config).isEmpty();
    }

    /** As {@link #shared}, for a command, which may lack the broker's environment but can read what the broker has stored. */
    static Secret sharedOrStored(BrokerConfig config) {
        try {
            Secret shared = shared(config);
            return shared.isNone() ? stored(config).orElse(shared) : shared;
        } catch (StartupException incomplete) {
            return stored(config).orElseThrow(() -> incomplete);
        }
    }

    /** For a command that connects to a running server: whatever the broker's settings and files give. */
    static Keyring forCommand(BrokerConfig config) {
        Optional<Secret> local = folders(config).stream()
                .flatMap(folder -> Keyring.localSecretIn(folder).stream())
                .findFirst();
        Optional<String> password = configuredPassword(config);
        try {
            password = password.or(() -> interBrokerPassword(config));
        } catch (StartupException incomplete) {
            // The JAAS line may be only in the broker's environment. If the password is needed, the server refuses
            // later.
        }
        return Keyring.ofClient(
                password.map(Secret::of).or(() -> stored(config)).orElse(Secret.NONE), local);
    }

    /** Where the data of the broker's own server may lie. */
    static List<Path> folders(BrokerConfig config) {
        return config.embeddedZooKeeperDir()
                .map(List::of)
                .orElseGet(
                        () -> config.logDirs().stream().map(ZooKeeperFolder::in).toList());
    }

    private static Optional<Secret> stored(BrokerConfig config) {
        return Keyring.previousIn(folders(config), config.logDirs());
    }

    /** A blank secret counts as unset, since a template leaves one when its variable is missing. */
    private static Optional<String> configuredPassword(BrokerConfig config) {
        return config.find(Settings.ZOOKEEPER_EMBEDDED_SECRET).filter(text -> !text.isBlank());
    }

    private static Optional<String> interBrokerPassword(BrokerConfig config) {
        String name = config.interBrokerListenerName();
        return config.listeners().stream().anyMatch(each -> each.name().equals(name) && each.hasSasl())
                ? new BrokerLogin(config.forListener(name)).password()
                : Optional.empty();
    }

    /** One protected listener is enough: whoever writes to ZooKeeper can make users and ACLs for it. */
    private static boolean isProtected(BrokerConfig config) {
        return config.find(Settings.AUTHORIZER_CLASS_NAME).isPresent()
                || config.listeners().stream().anyMatch(each -> authenticates(config, each));
    }

    private static boolean authenticates(BrokerConfig config, Listener listener) {
        String clientAuth = config.forListener(listener.name()).get(Settings.SSL_CLIENT_AUTH);
        return listener.hasSasl() || (listener.hasTls() && clientAuth.equalsIgnoreCase("required"));
    }
}
