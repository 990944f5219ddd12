package dev.klamm.config;

import static dev.klamm.config.SettingAssignment.quote;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import org.apache.kafka.common.errors.InvalidRequestException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One broker's current settings. Code that uses a dynamic setting reads it here each time, or subscribes. Any thread
 * may read, at the cost of a map lookup.
 */
public final class LiveConfig {
    private static final Logger LOG = LoggerFactory.getLogger(LiveConfig.class);

    private final List<Consumer<BrokerConfig>> listeners = new CopyOnWriteArrayList<>();
    private LiveValues stored = LiveValues.NONE;
    private volatile BrokerConfig current;

    LiveConfig(BrokerConfig atStart) {
        current = atStart;
    }

    public BrokerConfig current() {
        return current;
    }

    public <T> T get(Setting<T> setting) {
        return current.get(setting);
    }

    /** Calls the listener after each change, on the thread that applied it. Returns an action that unsubscribes. */
    public Runnable subscribe(Consumer<BrokerConfig> listener) {
        listeners.add(listener);
        return () -> listeners.remove(listener);
    }

    /** Applies the stored values. Invalid ones are skipped, since Kafka or another version may have stored them. */
    public synchronized void apply(LiveValues values) {
        if (values.equals(stored)) {
            return;
        }
        stored = values;
        current = current.with(usable(values));
        LOG.info(
                "Settings changed live: {} for all brokers, {} for this one.",
                shown(current.liveValues().cluster()),
                shown(current.liveValues().broker()));
        listeners.forEach(listener -> listener.accept(current));
    }

    /** Puts the defaults of a finalized cluster in force. */
    public synchronized void onFinalized() {
        if (!current.isFinalized()) {
            current = current.asFinalized();
            listeners.forEach(listener -> listener.accept(current));
        }
    }

    /**
     * Checks a change before it is stored. Unchanged values are not checked, so that one inherited from Kafka does not
     * block every other change.
     *
     * @return the settings that would result if the change applied to this broker
     * @throws InvalidRequestException with the cause and the fix
     */
    public BrokerConfig check(Map<String, String> before, Map<String, String> after, boolean forAllBrokers) {
        Map<String, String> usable =
                new HashMap<>(usable(new LiveValues(Map.of(), before)).broker());
        usable.keySet().retainAll(after.keySet());
        after.forEach((key, value) -> {
            if (!value.equals(before.get(key))) {
                requireChangeable(key, forAllBrokers);
                if (value.isBlank()
                        && Settings.named(key).orElseThrow().defaultValue().isEmpty()) {
                    throw new InvalidRequestException(key + " needs a value. To take one back, delete it.");
                }
                if (key.equals(Settings.CORDONED_LOG_DIRS.key())) {
                    requireOwnDirectories(value);
                }
                usable.put(key, value);
            }
        });
        try {
            return current.with(
                    forAllBrokers
                            ? new LiveValues(usable, Map.of())
                            : new LiveValues(current.liveValues().cluster(), usable));
        } catch (StartupException invalid) {
            throw new InvalidRequestException(invalid.oneLine());
        }
    }

    /** Checked only here, so that a stored value stays in force when one of its directories is retired. */
    private void requireOwnDirectories(String cordoned) {
        LogDirCordons cordons = current.cordons();
        cordons.faultOf(ValueType.LIST.parse(cordoned)).ifPresent(fault -> {
            throw new InvalidRequestException(Settings.CORDONED_LOG_DIRS + " " + fault + ". " + cordons.fix());
        });
    }

    private static void requireChangeable(String key, boolean forAllBrokers) {
        Setting<?> setting = Settings.named(key).orElseThrow(() -> unsupported(key));
        if (setting.scope() == Setting.Scope.READ_ONLY) {
            throw fixed(key, "Set it in the broker's file and restart.");
        }
        if (setting.scope() == Setting.Scope.PER_BROKER && forAllBrokers) {
            throw new InvalidRequestException(key + " cannot be set for all brokers at once. Name one broker.");
        }
    }

    private static InvalidRequestException unsupported(String key) {
        if (KafkaKeys.named(key).isPresent()) {
            return fixed(key, "It has no effect in Klamm.");
        }
        String hint = TopicSettings.brokerKeyOf(key)
                .or(() -> KeySuggestions.nearest(
                        key, Settings.all().stream().map(Setting::key).toList()))
                .map(meant -> " Did you mean " + meant + "?")
                .orElse("");
        return new InvalidRequestException(quote(key) + " is not a setting of brokers." + hint);
    }

    private static InvalidRequestException fixed(String key, String fix) {
        return new InvalidRequestException("Cannot update these configs dynamically: " + key + ". " + fix);
    }

    /** Leaves out the values that are invalid, alone or in combination with the others. */
    private LiveValues usable(LiveValues values) {
        LiveValues kept = values;
        for (SettingAssignment given : values.assignments()) {
            boolean fixed = Settings.named(given.key()).orElseThrow().scope() == Setting.Scope.READ_ONLY;
            kept = fixed ? skip(kept, given, "it cannot change while the broker runs") : kept;
        }
        while (!fits(kept)) {
            LiveValues failing = kept;
            List<SettingAssignment> suspects = failing.assignments();
            SettingAssignment culprit = suspects.stream()
                    .filter(given -> fits(failing.without(given)))
                    .findFirst()
                    .or(() ->
                            suspects.stream().filter(given -> !fitsAlone(given)).findFirst())
                    .orElse(suspects.get(0));
            kept = skip(failing, culprit, "it is not valid");
        }
        return kept;
    }

    private boolean fitsAlone(SettingAssignment given) {
        return fits(new LiveValues(Map.of(), Map.of(given.key(), given.value())));
    }

    private boolean fits(LiveValues values) {
        try {
            current.with(values);
            return true;
        } catch (StartupException invalid) {
            return false;
        }
    }

    private static LiveValues skip(LiveValues values, SettingAssignment given, String reason) {
        LOG.warn("The stored value of {} ({}) has no effect: {}.", given.key(), given.origin(), reason);
        return values.without(given);
    }

    private static List<String> shown(Map<String, String> values) {
        List<String> shown = new ArrayList<>();
        new TreeMap<>(values)
                .forEach((key, value) -> shown.add(Settings.named(key)
                        .map(setting -> setting.sensitive() ? key : key + "=" + quote(value))
                        .orElse(quote(key) + " (no effect)")));
        return shown;
    }
}
