package dev.klamm.admin;

import static dev.klamm.config.SettingAssignment.quote;

import com.google.re2j.Pattern;
import dev.klamm.config.ClientMetricsSettings;
import dev.klamm.config.ClientMetricsSubscription;
import dev.klamm.config.ClientMetricsSubscriptions;
import dev.klamm.config.DescribedSetting;
import dev.klamm.config.Setting;
import dev.klamm.config.ValueType;
import dev.klamm.protocol.ClientPattern;
import dev.klamm.zookeeper.znode.ZnodePaths;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.kafka.common.errors.InvalidConfigurationException;
import org.apache.kafka.common.errors.InvalidRegularExpression;
import org.apache.kafka.common.errors.InvalidRequestException;

/** The CLIENT_METRICS resource (KIP-714). Which of the two error codes a fault gets is Kafka's choice. */
final class ClientMetricsConfigType implements NamedConfigType {
    private static final Storage STORAGE =
            new Storage(ZnodePaths.CLIENT_METRICS_ENTITIES, "subscriptions to clients' metrics", 100, 16_384);

    private final ClientMetricsSubscriptions inForce;
    private final Map<String, ClientMetricsSubscription> byName = new HashMap<>();

    ClientMetricsConfigType(ClientMetricsSubscriptions inForce) {
        this.inForce = inForce;
    }

    @Override
    public Storage storage() {
        return STORAGE;
    }

    @Override
    public List<DescribedSetting> describe(Map<String, String> stored) {
        return DescribedSetting.ofClientMetrics(stored);
    }

    @Override
    public void check(Map<String, String> before, Map<String, String> after) {
        for (String key : after.keySet()) {
            if (ClientMetricsSettings.ALL.stream()
                    .noneMatch(known -> known.key().equals(key))) {
                throw new InvalidRequestException(quote(key) + " is not a setting of subscriptions. They have "
                        + ClientMetricsSettings.ALL + ".");
            }
        }
        parse("", after);
    }

    /** One bad value suspends the whole subscription, since without its {@code match} it would reach every client. */
    @Override
    public List<String> apply(String name, Map<String, String> stored) {
        byName.remove(name);
        try {
            if (!stored.isEmpty()) {
                byName.put(name, parse(name, stored));
            }
            return List.of();
        } catch (InvalidConfigurationException | InvalidRequestException invalid) {
            return List.of("The subscription is ignored. " + invalid.getMessage());
        } finally {
            inForce.set(byName.values());
        }
    }

    private static ClientMetricsSubscription parse(String name, Map<String, String> values) {
        Map<String, Pattern> match = new TreeMap<>();
        for (String item : valueOf(ClientMetricsSettings.MATCH, values)) {
            String[] parts = item.split("=", -1);
            if (parts.length != 2
                    || parts[1].isBlank()
                    || !ClientMetricsSettings.SELECTORS.contains(parts[0].strip())) {
                throw new InvalidConfigurationException("Invalid item " + quote(item)
                        + " in match. Write selector=pattern, with one of " + ClientMetricsSettings.SELECTORS + ".");
            }
            match.put(parts[0].strip(), compile(parts[1].strip()));
        }
        return new ClientMetricsSubscription(
                name,
                valueOf(ClientMetricsSettings.METRICS, values),
                valueOf(ClientMetricsSettings.INTERVAL_MS, values),
                Collections.unmodifiableMap(match));
    }

    private static Pattern compile(String expression) {
        try {
            return ClientPattern.compile(expression).compiled();
        } catch (InvalidRegularExpression e) {
            throw new InvalidConfigurationException(
                    "Invalid pattern " + quote(expression) + " in match, which takes RE2's syntax. " + e.getMessage());
        }
    }

    private static <T> T valueOf(Setting<T> setting, Map<String, String> values) {
        String text = values.getOrDefault(setting.key(), setting.defaultText().orElseThrow())
                .strip();
        ValueType<T> type = setting.type();
        String refusal = "Invalid value " + quote(text) + " for " + setting + ". It must be " + type.expected() + ".";
        T value;
        try {
            value = type.reader().apply(text);
        } catch (IllegalArgumentException malformed) {
            throw new InvalidConfigurationException(refusal);
        }
        if (!type.allowed().test(value)) {
            throw new InvalidRequestException(refusal);
        }
        return value;
    }
}
