package dev.klamm.config;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;

/** The settings of one broker at one moment: checked, consistent and immutable. {@link #live} leads to the latest. */
public final class BrokerConfig {
    /** The folder of a log directory in which the embedded ZooKeeper keeps its data by default. */
    public static final String ZOOKEEPER_FOLDER = "zookeeper";

    static final String NODE_ID = "node.id";

    private final Values atStart;
    private final LiveValues liveValues;
    private final Values values;
    private final Optional<String> notice;
    private final Listeners listeners;
    private final Directories directories;
    private final List<EnsembleMember> ensemble;
    private final LiveConfig live;
    private final boolean finalized;

    BrokerConfig(Map<String, Assignment> assignments) {
        values = new Values(withNodeIdAsBrokerId(assignments));
        Optional<String> foreign = ForeignKeys.check(values.assignments());
        listeners = Listeners.of(values);
        notice = Stream.concat(foreign.stream(), IdleListenerKeys.check(values, listeners.bound()).stream())
                .reduce((first, second) -> first + " " + second);
        directories = Directories.of(values);
        ensemble = EnsembleMember.allIn(values);
        CrossChecks.check(values, ensemble);
        atStart = values;
        liveValues = LiveValues.NONE;
        finalized = false;
        live = new LiveConfig(this);
    }

    private BrokerConfig(BrokerConfig earlier, LiveValues liveValues, boolean finalized) {
        Map<String, Assignment> assignments = new TreeMap<>();
        earlier.atStart.assignments().forEach(given -> assignments.put(given.key(), given));
        liveValues.assignments().forEach(given -> assignments.put(given.key(), given));
        this.values = new Values(assignments);
        this.liveValues = liveValues;
        this.atStart = earlier.atStart;
        this.notice = earlier.notice;
        this.listeners = earlier.listeners;
        this.directories = earlier.directories;
        this.ensemble = earlier.ensemble;
        this.live = earlier.live;
        this.finalized = finalized;
        CrossChecks.check(values, ensemble);
        Listeners.requireKnownInSettings(values);
    }

    /** Throws {@link StartupException} if a broker could not start with these values in its file. */
    public static BrokerConfig of(Map<String, String> settings) {
        Map<String, Assignment> assignments = new TreeMap<>();
        settings.forEach((key, value) -> assignments.put(key, new Assignment(key, value, Source.FILE, "set in code")));
        return new BrokerConfig(assignments);
    }

    /** Kafka takes either name for the id. */
    private static Map<String, Assignment> withNodeIdAsBrokerId(Map<String, Assignment> given) {
        Map<String, Assignment> assignments = new TreeMap<>(given);
        Assignment nodeId = assignments.remove(NODE_ID);
        if (nodeId != null) {
            String key = Settings.BROKER_ID.key();
            Assignment brokerId = assignments.get(key);
            if (brokerId == null || brokerId.source().compareTo(nodeId.source()) < 0) {
                assignments.put(
                        key,
                        new Assignment(
                                key,
                                nodeId.value(),
                                nodeId.source(),
                                "as node.id, " + nodeId.origin(),
                                nodeId.kafkaValue()));
            } else if (brokerId.source() == nodeId.source() && !brokerId.value().equals(nodeId.value())) {
                throw new StartupException(
                        "node.id (" + nodeId.origin() + ") and broker.id (" + brokerId.origin() + ") differ.",
                        "They are two names for one setting: keep broker.id.");
            }
        }
        return assignments;
    }

    /** Where this broker's settings are read as they are now. */
    public LiveConfig live() {
        return live;
    }

    /** The settings of the start with these laid over them. Throws {@link StartupException} if they do not fit. */
    public BrokerConfig with(LiveValues values) {
        return new BrokerConfig(this, values, finalized);
    }

    /** The same settings in a cluster that is finalized, where a default differs. */
    BrokerConfig asFinalized() {
        return new BrokerConfig(this, liveValues, true);
    }

    boolean isFinalized() {
        return finalized;
    }

    public LiveValues liveValues() {
        return liveValues;
    }

    /** One line that names the keys which were given and have no effect, if there are any. */
    public Optional<String> notice() {
        return notice;
    }

    /** The settings to which Kafka would give another value, from the same file. */
    public List<StartupException> differencesFromKafka() {
        return KafkaReading.differencesIn(atStart.assignments());
    }

    /** The value of a setting that has a default. */
    public <T> T get(Setting<T> setting) {
        return values.get(setting);
    }

    /** The value of a setting that may have none. */
    public <T> Optional<T> find(Setting<T> setting) {
        return values.find(setting);
    }

    public Source sourceOf(Setting<?> setting) {
        return values.assignment(setting.key())
                .filter(given -> values.isSet(setting))
                .map(Assignment::source)
                .orElse(Source.DEFAULT);
    }

    /** The settings that are given for single listeners, at the start or since. */
    List<Setting<?>> ofListeners() {
        return values.assignments().stream()
                .<Setting<?>>flatMap(given -> ListenerSettings.named(given.key()).stream())
                .toList();
    }

    /** The text that was given for a key at the start, whether it has an effect or not. */
    Optional<String> givenText(Setting<?> setting) {
        return atStart.assignment(setting.key())
                .map(given -> given.value().strip())
                .filter(text -> !text.isEmpty());
    }

    /** Absolute, and never empty. */
    public List<Path> logDirs() {
        return directories.logs();
    }

    public List<Listener> listeners() {
        return listeners.bound();
    }

    /** Each has a host. One with port 0 takes the port that the listener of its name is bound to. */
    public List<Listener> advertisedListeners() {
        return listeners.advertised();
    }

    public ListenerSettings forListener(String name) {
        return new ListenerSettings(values, name);
    }

    public String interBrokerListenerName() {
        return listeners.interBrokerName();
    }

    /** True without {@code zookeeper.connect}, also for a broker that only uses the embedded members of others. */
    public boolean embedsZooKeeper() {
        return !values.isSet(Settings.ZOOKEEPER_CONNECT);
    }

    /** Whether this broker runs a ZooKeeper server: a lone one, or a member of the ensemble. */
    public boolean runsZooKeeperServer() {
        return embedsZooKeeper() && (ensemble.isEmpty() || ownMember().isPresent());
    }

    /** This broker's entry in {@link #embeddedEnsemble}. */
    public Optional<EnsembleMember> ownMember() {
        return ensemble.stream()
                .filter(member -> member.brokerId() == get(Settings.BROKER_ID))
                .findAny();
    }

    /** Empty by default: the data then lies in a log directory. */
    public Optional<Path> embeddedZooKeeperDir() {
        return directories.embeddedZooKeeper();
    }

    /** Empty for an external ZooKeeper, and for a lone embedded one. */
    public List<EnsembleMember> embeddedEnsemble() {
        return ensemble;
    }

    /** A lone broker is most often someone's first try or a test, where waiting for more members only costs time. */
    public int groupInitialRebalanceDelayMs() {
        Setting<Integer> delay = Settings.GROUP_INITIAL_REBALANCE_DELAY_MS;
        return embedsZooKeeper() && ensemble.size() <= 1 && !values.isSet(delay) ? 0 : get(delay);
    }
}
