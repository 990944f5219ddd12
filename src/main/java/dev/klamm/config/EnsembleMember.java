package dev.klamm.config;

import static dev.klamm.config.SettingAssignment.quote;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * A broker that runs a member of the embedded ZooKeeper ensemble.
 *
 * @param host with no brackets around an IPv6 address
 */
public record EnsembleMember(int brokerId, String host, int clientPort, int quorumPort, int electionPort) {
    public static final String FORM =
            "Write BROKER_ID@host:clientPort or BROKER_ID@host:clientPort:quorumPort:electionPort, with ports from 1 to"
                    + " 65535.";

    /** As in a ZooKeeper connect string. */
    public String clientAddress() {
        return new HostAndPort(host, clientPort).toString();
    }

    public boolean sharesPortWith(EnsembleMember other) {
        return !Collections.disjoint(addresses(), other.addresses());
    }

    /** As in {@code zookeeper.embedded.servers}. */
    @Override
    public String toString() {
        boolean hasDefaultPorts = quorumPort == clientPort + 1 && electionPort == clientPort + 2;
        return brokerId + "@" + clientAddress() + (hasDefaultPorts ? "" : ":" + quorumPort + ":" + electionPort);
    }

    static List<EnsembleMember> allIn(ParsedConfig config) {
        Setting<List<String>> setting = Settings.ZOOKEEPER_EMBEDDED_SERVERS;
        List<EnsembleMember> members = new ArrayList<>();
        Set<String> claimed = new HashSet<>();
        for (String entry : config.get(setting)) {
            EnsembleMember member = parse(entry)
                    .orElseThrow(() -> config.refuse(setting, "has " + quote(entry) + ", which is not a member", FORM));
            for (String claim : member.claims()) {
                if (!claimed.add(claim)) {
                    throw config.refuse(
                            setting,
                            "uses " + claim + " twice",
                            "Give each member its own id and three ports. By default it takes the two after its"
                                    + " client port.");
                }
            }
            members.add(member);
        }
        return List.copyOf(members);
    }

    public static Optional<EnsembleMember> parse(String entry) {
        Matcher parts = Pattern.compile("(\\d{1,9})@((?:" + HostAndPort.HOST + "):\\d+)(?::(\\d{1,5}):(\\d{1,5}))?")
                .matcher(entry);
        if (!parts.matches()) {
            return Optional.empty();
        }
        boolean allPorts = parts.group(3) != null;
        return HostAndPort.parse(parts.group(2))
                .map(client -> new EnsembleMember(
                        Integer.parseInt(parts.group(1)),
                        client.host(),
                        client.port(),
                        allPorts ? Integer.parseInt(parts.group(3)) : client.port() + 1,
                        allPorts ? Integer.parseInt(parts.group(4)) : client.port() + 2))
                .filter(EnsembleMember::isReachable);
    }

    private boolean isReachable() {
        return !host.isEmpty()
                && Math.min(clientPort, Math.min(quorumPort, electionPort)) > 0
                && Math.max(quorumPort, electionPort) <= HostAndPort.MAX_PORT;
    }

    private List<String> claims() {
        return Stream.concat(Stream.of("the id " + brokerId), addresses().stream())
                .toList();
    }

    private List<String> addresses() {
        return List.of(
                clientAddress(),
                new HostAndPort(host, quorumPort).toString(),
                new HostAndPort(host, electionPort).toString());
    }
}
