package dev.klamm.testing;

import java.nio.file.Path;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** The settings of brokers 1 to n on loopback, with fixed free ports and embedded ZooKeeper. */
public final class ClusterPlan {
    private static final int MAX_MEMBERS = 3;

    private final Map<Integer, Map<String, String>> settings = new TreeMap<>();

    /** With three brokers or more, the first three form an ensemble; with fewer, broker 1 alone is ZooKeeper. */
    public ClusterPlan(Path root, int brokers, Map<String, String> overrides) {
        String ensemble = IntStream.rangeClosed(1, brokers < MAX_MEMBERS ? 1 : MAX_MEMBERS)
                .mapToObj(id -> id + "@127.0.0.1:" + Ports.free() + ":" + Ports.free() + ":" + Ports.free())
                .collect(Collectors.joining(","));
        for (int id = 1; id <= brokers; id++) {
            Map<String, String> own = new TreeMap<>();
            own.put("broker.id", Integer.toString(id));
            own.put("listeners", "PLAINTEXT://127.0.0.1:" + Ports.free());
            own.put("log.dirs", root.resolve("broker-" + id).toString());
            own.put("dashboard.port", Integer.toString(Ports.free()));
            own.put("offsets.topic.num.partitions", "3");
            own.put("transaction.state.log.num.partitions", "3");
            own.put("share.coordinator.state.topic.num.partitions", "3");
            own.put("group.initial.rebalance.delay.ms", "0");
            if (brokers > 1 && !overrides.containsKey("zookeeper.connect")) {
                own.put("zookeeper.embedded.servers", ensemble);
                if (brokers < MAX_MEMBERS || hasAclsButNoLogin(overrides)) {
                    own.put("zookeeper.embedded.secret", "of this test");
                }
            }
            own.putAll(overrides);
            settings.put(id, own);
        }
    }

    private static boolean hasAclsButNoLogin(Map<String, String> overrides) {
        return overrides.containsKey("authorizer.class.name") && !overrides.containsKey("sasl.enabled.mechanisms");
    }

    public Set<Integer> ids() {
        return settings.keySet();
    }

    /** Changes to the returned map take effect at the broker's next start. */
    public Map<String, String> settings(int id) {
        return settings.get(id);
    }

    public Path logDir(int id) {
        return Path.of(settings(id).get("log.dirs").split(",", -1)[0]);
    }

    public String bootstrapServers() {
        return settings.values().stream()
                .map(own -> own.get("listeners").replaceFirst("^\\w+://([^,]*).*", "$1"))
                .collect(Collectors.joining(","));
    }
}
