package dev.klamm.config;

import static dev.klamm.config.Assignment.quote;

import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.common.security.auth.SecurityProtocol;

/** The listeners of a broker, read from five settings that must agree. */
record Listeners(List<Listener> bound, List<Listener> advertised, String interBrokerName) {
    private static final String FORM =
            "Write NAME://host:port, as in PLAINTEXT://127.0.0.1:9092 or PLAINTEXT://[::1]:9092.";

    static Listeners of(Values values) {
        Map<String, SecurityProtocol> protocols = protocols(values);
        List<Listener> bound = parse(values, Settings.LISTENERS, protocols);
        requireDistinctPorts(values, bound);
        requireKnownInSettings(values);
        List<Listener> advertised = advertised(values, bound, protocols);
        return new Listeners(bound, advertised, interBrokerName(values, advertised));
    }

    static void requireKnownInSettings(Values values) {
        List<String> known = new ArrayList<>(protocols(values).keySet());
        known.add(ListenerSettings.DASHBOARD);
        ListenerSettings.requireKnownListeners(values, known);
    }

    private static Map<String, SecurityProtocol> protocols(Values values) {
        Setting<String> setting = Settings.LISTENER_SECURITY_PROTOCOL_MAP;
        Map<String, SecurityProtocol> protocols = new HashMap<>();
        for (String entry : ValueType.LIST.parse(values.get(setting).toUpperCase(Locale.ROOT))) {
            String[] parts = entry.split(":", -1);
            if (parts.length != 2 || !SecurityProtocol.names().contains(parts[1].strip())) {
                throw values.refuse(
                        setting, "has the entry " + quote(entry), "Write NAME:PROTOCOL, as in INTERNAL:PLAINTEXT.");
            }
            if (protocols.put(parts[0].strip(), SecurityProtocol.forName(parts[1].strip())) != null) {
                throw values.refuse(setting, "names " + quote(parts[0]) + " twice", "Keep one of the entries.");
            }
        }
        return protocols;
    }

    private static List<Listener> parse(
            Values values, Setting<String> setting, Map<String, SecurityProtocol> protocols) {
        List<Listener> listeners = new ArrayList<>();
        for (String entry : ValueType.LIST.parse(values.get(setting))) {
            String[] parts = entry.split("://", -1);
            Optional<HostAndPort> address = parts.length == 2 ? HostAndPort.parse(parts[1]) : Optional.empty();
            if (address.isEmpty() || !parts[0].matches("[\\w.-]+")) {
                throw values.refuse(setting, "has " + quote(entry) + ", which is not a listener", FORM);
            }
            String name = parts[0].toUpperCase(Locale.ROOT);
            if (names(listeners).contains(name)) {
                throw values.refuse(setting, "names " + name + " twice", "Give each listener a name of its own.");
            }
            SecurityProtocol protocol = protocols.get(name);
            if (protocol == null) {
                throw values.refuse(
                        setting,
                        "names " + name + ", which has no protocol",
                        "Add " + name + ":PLAINTEXT to listener.security.protocol.map.");
            }
            listeners.add(new Listener(name, address.get().host(), address.get().port(), protocol));
        }
        if (listeners.isEmpty()) {
            throw values.refuse(setting, "names no listener", FORM);
        }
        return List.copyOf(listeners);
    }

    private static void requireDistinctPorts(Values values, List<Listener> bound) {
        for (int i = 0; i < bound.size(); i++) {
            Listener one = bound.get(i);
            for (Listener other : bound.subList(0, i)) {
                boolean overlap = one.host().equals(other.host()) || one.isWildcard() || other.isWildcard();
                if (overlap && one.port() != 0 && one.port() == other.port()) {
                    throw values.refuse(
                            Settings.LISTENERS,
                            "uses port " + one.port() + " twice",
                            "Give each listener a port of its own.");
                }
            }
        }
    }

    private static List<Listener> advertised(
            Values values, List<Listener> bound, Map<String, SecurityProtocol> protocols) {
        boolean explicit = values.isSet(Settings.ADVERTISED_LISTENERS);
        Setting<String> setting = explicit ? Settings.ADVERTISED_LISTENERS : Settings.LISTENERS;
        List<Listener> advertised = new ArrayList<>();
        for (Listener listener : explicit ? parse(values, setting, protocols) : bound) {
            String name = listener.name();
            if (!names(bound).contains(name)) {
                throw values.refuse(
                        setting,
                        "names " + name + ", on which the broker does not listen",
                        "Add it to listeners, or use one of " + names(bound) + ".");
            }
            if (listener.host().isEmpty()) {
                advertised.add(new Listener(name, machineName(values, setting), listener.port(), listener.protocol()));
            } else if (listener.isWildcard()) {
                throw values.refuse(
                        setting,
                        "would tell clients to connect to " + listener.host() + ", which is no machine's address",
                        "Set advertised.listeners to an address that they can reach, as in " + name
                                + "://broker1.example.com:" + listener.port() + ".");
            } else {
                advertised.add(listener);
            }
        }
        return List.copyOf(advertised);
    }

    private static String machineName(Values values, Setting<String> setting) {
        try {
            return InetAddress.getLocalHost().getCanonicalHostName();
        } catch (UnknownHostException e) {
            throw values.refuse(
                    setting,
                    "has no host, and this machine's own name does not resolve",
                    "Name the host in advertised.listeners.");
        }
    }

    private static String interBrokerName(Values values, List<Listener> advertised) {
        boolean byName = values.isSet(Settings.INTER_BROKER_LISTENER_NAME);
        boolean byProtocol = values.isSet(Settings.SECURITY_INTER_BROKER_PROTOCOL);
        if (byName && byProtocol) {
            throw values.refuse(
                    Settings.SECURITY_INTER_BROKER_PROTOCOL,
                    "is set together with inter.broker.listener.name",
                    "Keep one of the two.");
        }
        if (!byName && !byProtocol && advertised.size() == 1) {
            return advertised.get(0).name();
        }
        Setting<String> setting =
                byName ? Settings.INTER_BROKER_LISTENER_NAME : Settings.SECURITY_INTER_BROKER_PROTOCOL;
        String name = values.get(setting).toUpperCase(Locale.ROOT);
        if (!names(advertised).contains(name)) {
            throw values.refuse(
                    setting,
                    "names no advertised listener",
                    "Set inter.broker.listener.name to one of " + names(advertised) + ".");
        }
        return name;
    }

    private static List<String> names(List<Listener> listeners) {
        return listeners.stream().map(Listener::name).toList();
    }
}
