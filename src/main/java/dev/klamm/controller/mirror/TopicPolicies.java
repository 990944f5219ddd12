package dev.klamm.controller.mirror;

import dev.klamm.config.BrokerConfig;
import dev.klamm.config.ReplicationDefaults;
import dev.klamm.config.Settings;
import dev.klamm.config.TopicConfig;
import dev.klamm.zookeeper.ZooKeeperClient;
import dev.klamm.zookeeper.znode.ConfigZnode;
import dev.klamm.zookeeper.znode.Znode;
import dev.klamm.zookeeper.znode.ZnodePaths;
import io.vertx.core.Future;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.IntUnaryOperator;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Resolves the two topic settings that the controller acts on. If the topic has no value of its own, the dynamic one
 * for this broker applies, then the dynamic default for all brokers, and then this broker's file.
 *
 * <p>Only the controller applies the default minimum ISR of a finalized cluster. Leaders enforce the minimum that
 * LeaderAndIsr gives them, so they agree with it whichever release they run, and whenever they learn of the
 * finalization.
 */
public final class TopicPolicies extends MirrorReader {
    private static final Logger LOG = LoggerFactory.getLogger(TopicPolicies.class);
    private static final String ALL_BROKERS = "<default>";
    /** Each key is both a topic setting and a broker setting. */
    private static final List<String> KEYS =
            List.of(Settings.MIN_INSYNC_REPLICAS.key(), Settings.UNCLEAN_LEADER_ELECTION_ENABLE.key());

    private final ZooKeeperClient zookeeper;
    private final ZooKeeperMirror mirror;
    private final BrokerConfig config;
    private final int brokerId;
    private final Runnable onChange;
    /** A cache: thousands of topics share a few combinations of these settings. */
    private final Map<Map<String, String>, TopicConfig> configs = new HashMap<>();

    private Map<String, String> defaults = Map.of();
    private boolean finalized;

    /** {@code onChange} is called once a change of the defaults is applied to all topics. */
    public TopicPolicies(
            ZooKeeperClient zookeeper, ZooKeeperMirror mirror, BrokerConfig config, int brokerId, Runnable onChange) {
        this.zookeeper = zookeeper;
        this.mirror = mirror;
        this.config = config;
        this.brokerId = brokerId;
        this.onChange = onChange;
    }

    @Override
    Future<?> read() {
        List<String> paths = List.of(
                ZnodePaths.config(ZnodePaths.BROKER_ENTITIES, ALL_BROKERS),
                ZnodePaths.config(ZnodePaths.BROKER_ENTITIES, Integer.toString(brokerId)),
                ZnodePaths.FINALIZED);
        return zookeeper.getAll(paths).<Void>map(nodes -> {
            onBrokerSettingsRead(nodes.subList(0, 2));
            if (!finalized && nodes.get(2).isPresent()) {
                finalized = true;
                applyToAll();
            }
            return null;
        });
    }

    void applyTo(MirroredTopic topic) {
        Map<String, String> values = new HashMap<>(defaults);
        values.putAll(topic.overrides());
        values.keySet().retainAll(KEYS);
        TopicConfig effective = configs.computeIfAbsent(values, absent -> TopicConfig.of(config, values));
        IntUnaryOperator minIsr = ReplicationDefaults.setsMinIsr(config, values)
                ? replicas -> effective.minInsyncReplicas()
                : replicas -> ReplicationDefaults.of(finalized, replicas).minInsyncReplicas();
        topic.applyPolicies(minIsr, effective.uncleanLeaderElectionEnable());
    }

    private void onBrokerSettingsRead(List<Optional<Znode>> nodes) {
        Map<String, String> stored = new HashMap<>();
        try {
            nodes.forEach(node -> node.ifPresent(
                    found -> stored.putAll(ConfigZnode.parse(found.data()).config())));
        } catch (IllegalArgumentException unreadable) {
            LOG.warn("The controller keeps the brokers' settings that it had. {}", unreadable.getMessage());
            return;
        }
        stored.keySet().retainAll(KEYS);
        if (!stored.equals(defaults)) {
            defaults = stored;
            applyToAll();
        }
    }

    private void applyToAll() {
        mirror.topics().forEach(this::applyTo);
        onChange.run();
    }
}
