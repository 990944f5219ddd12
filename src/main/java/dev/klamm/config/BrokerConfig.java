package dev.klamm.config;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** One broker's settings at one moment: checked, consistent and immutable. {@link #live} gives the latest. */
public final class BrokerConfig {
    /** The folder of a log directory in which the embedded ZooKeeper keeps its data by default. */
    public static final String ZOOKEEPER_FOLDER = "zookeeper";

    private final ParsedConfig atStart;
    private final LiveValues liveValues;
    private final ParsedConfig values;
    private final Optional<String> notice;
    private final ConfiguredListeners listeners;
    private final ConfiguredDirectories directories;
    private final List<EnsembleMember> ensemble;
    private final MirrorSecrets mirrorSecrets;
    private final LiveConfig live;
    private final boolean onlyZooKeeper;
    private final boolean finalized;

    /** The settings must have been resolved and translated. Throws {@link StartupException}. */
    public BrokerConfig(GivenSettings given) {
        values = new ParsedConfig(given.byKey());
        List<String> notes = new ArrayList<>(given.notes());
        UnsupportedKeys.check(values.assignments()).ifPresent(notes::add);
        listeners = ConfiguredListeners.of(values);
        UnusedListenerKeys.check(values, listeners.bound()).ifPresent(notes::add);
        notice = notes.isEmpty() ? Optional.empty() : Optional.of(String.join(" ", notes));
        onlyZooKeeper = given.isOnlyZooKeeper();
        directories = ConfiguredDirectories.of(values);
        ensemble = EnsembleMember.allIn(values);
        BrokerConfigValidator.check(values, ensemble);
        mirrorSecrets = given.mirrorSecrets(values.find(Settings.MIRROR_SECRETS_DIR));
        atStart = values;
        liveValues = LiveValues.NONE;
        finalized = false;
        live = new LiveConfig(this);
    }

    private BrokerConfig(BrokerConfig earlier, LiveValues liveValues, boolean finalized) {
        Map<String, SettingAssignment> assignments = new TreeMap<>();
        earlier.atStart.assignments().forEach(given -> assignments.put(given.key(), given));
        liveValues.assignments().forEach(given -> assignments.put(given.key(), given));
        this.values = new ParsedConfig(assignments);
        this.liveValues = liveValues;
        this.atStart = earlier.atStart;
        this.notice = earlier.notice;
        this.listeners = earlier.listeners;
        this.directories = earlier.directories;
        this.ensemble = earlier.ensemble;
        this.mirrorSecrets = earlier.mirrorSecrets;
        this.live = earlier.live;
        this.onlyZooKeeper = earlier.onlyZooKeeper;
        this.finalized = finalized;
        BrokerConfigValidator.check(values, ensemble);
        ConfiguredListeners.requireKnownInSettings(values);
    }

    /** Throws {@link StartupException} if a broker could not start with these values in its file. */
    public static BrokerConfig of(Map<String, String> settings) {
        var given = new GivenSettings();
        settings.forEach(
                (key, value) -> given.put(new SettingAssignment(key, value, SettingSource.FILE, "set in code")));
        given.resolveReferences(System.getenv());
        given.translate();
        return new BrokerConfig(given);
    }

    /** The holder of this broker's current settings, including dynamic changes. */
    public LiveConfig live() {
        return live;
    }

    /** The static settings, overridden by these. Throws {@link StartupException} if the result is invalid. */
    public BrokerConfig with(LiveValues dynamic) {
        return new BrokerConfig(this, dynamic, finalized);
    }

    /** The same settings in a cluster that is finalized, where a default differs. */
    BrokerConfig asFinalized() {
        return new BrokerConfig(this, liveValues, true);
    }

    public LogDirCordons cordons() {
        return directories.cordons();
    }

    /** Whether the log directory takes no new replicas. Ask the {@link #live} settings. */
    public boolean isCordoned(Path logDir) {
        return cordons().pathsIn(get(Settings.CORDONED_LOG_DIRS)).contains(logDir.toString());
    }

    public boolean isFinalized() {
        return finalized;
    }

    public LiveValues liveValues() {
        return liveValues;
    }

    /** One line on how the settings were read and which of them have no effect, if there is anything to say. */
    public Optional<String> notice() {
        return notice;
    }

    /** The settings to which Kafka would give another value, from the same file. */
    public List<StartupException> differencesFromKafka() {
        return KafkaParsingDifferences.differencesIn(atStart.assignments());
    }

    /** The value of a setting that has a default. */
    public <T> T get(Setting<T> setting) {
        return values.get(setting);
    }

    /** The value of a setting that may have none. */
    public <T> Optional<T> find(Setting<T> setting) {
        return values.find(setting);
    }

    public SettingSource sourceOf(Setting<?> setting) {
        return values.assignment(setting.key())
                .filter(given -> values.isSet(setting))
                .map(SettingAssignment::source)
                .orElse(SettingSource.DEFAULT);
    }

    /** The settings that are given for single listeners, at the start or since. */
    List<Setting<?>> ofListeners() {
        return values.assignments().stream()
                .<Setting<?>>flatMap(given -> ListenerSettings.named(given.key()).stream())
                .toList();
    }

    /** Whether the value in force comes from a config provider, and so must be shown nowhere. */
    public boolean isProvided(Setting<?> setting) {
        return values.isProvided(setting);
    }

    Optional<String> defaultText(Setting<?> setting) {
        return values.defaultText(setting);
    }

    /** What was given for a key at the start, whether it has an effect or not. */
    Optional<SettingAssignment> givenAtStart(Setting<?> setting) {
        return atStart.assignment(setting.key()).filter(given -> !given.value().isBlank());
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

    public MirrorSecrets mirrorSecrets() {
        return mirrorSecrets;
    }

    public String interBrokerListenerName() {
        return listeners.interBrokerName();
    }

    /** True without {@code zookeeper.connect}, also for a broker that only uses the embedded members of others. */
    public boolean embedsZooKeeper() {
        return !values.isSet(Settings.ZOOKEEPER_CONNECT);
    }

    /** Whether this broker runs a ZooKeeper server: a standalone one, or a member of the ensemble. */
    public boolean runsZooKeeperServer() {
        return embedsZooKeeper() && (ensemble.isEmpty() || ownMember().isPresent());
    }

    /** Whether the settings are those of a KRaft node that is only a controller, so that no broker is to run. */
    public boolean runsOnlyZooKeeper() {
        return onlyZooKeeper;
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

    /** Empty for an external ZooKeeper, and for a standalone embedded one. */
    public List<EnsembleMember> embeddedEnsemble() {
        return ensemble;
    }

    /** By default 0 on a single broker: that is most often a trial or a test, where waiting only costs time. */
    public int groupInitialRebalanceDelayMs() {
        Setting<Integer> delay = Settings.GROUP_INITIAL_REBALANCE_DELAY_MS;
        return embedsZooKeeper() && ensemble.size() <= 1 && !values.isSet(delay) ? 0 : get(delay);
    }
}
