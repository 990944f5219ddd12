package dev.klamm.config;

import static dev.klamm.config.SettingAssignment.quote;

import dev.klamm.config.PerGroupSettings.Liveness;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.apache.kafka.common.errors.InvalidConfigurationException;

/** Checks a change of one group's settings. */
public final class GroupConfigValidator {
    private GroupConfigValidator() {}

    /**
     * Throws {@link InvalidConfigurationException}. Only what changes is checked, so a value that the broker's bounds
     * have since left behind does not prevent other changes.
     */
    public static void check(BrokerConfig broker, Map<String, String> before, Map<String, String> after) {
        after.forEach((key, text) -> {
            if (!text.equals(before.get(key))) {
                checkValue(broker, key, text.strip());
            }
        });
        for (Liveness pair : PerGroupSettings.LIVENESS) {
            List<String> keys = List.of(pair.heartbeat().key(), pair.session().key());
            if (keys.stream().anyMatch(key -> !Objects.equals(before.get(key), after.get(key)))) {
                checkLiveness(broker, pair, after);
            }
        }
    }

    private static void checkValue(BrokerConfig broker, String key, String text) {
        Optional<PerGroupSetting<?>> inEffect = PerGroupSettings.named(key);
        Setting<?> setting = inEffect.<Setting<?>>map(PerGroupSetting::setting)
                .or(() -> IgnoredGroupSetting.named(key).map(IgnoredGroupSetting::setting))
                .orElseThrow(() -> unknown(key));
        String expected = inEffect.map(known -> known.expected(broker))
                .orElse(setting.type().expected());
        try {
            Object value = setting.type().parse(text);
            if (inEffect.isPresent() && !inEffect.get().clamp(value, broker).equals(value)) {
                throw invalid(key, text, expected);
            }
        } catch (IllegalArgumentException malformed) {
            throw invalid(key, text, expected);
        }
    }

    private static void checkLiveness(BrokerConfig broker, Liveness pair, Map<String, String> values) {
        if (!OwnGroupValues.parse(broker, values).heartbeatsInTime(pair, broker)) {
            throw new InvalidConfigurationException(pair.heartbeat().key() + " must be below "
                    + pair.session().key() + ". Lower the first or raise the second.");
        }
    }

    private static InvalidConfigurationException invalid(String key, String text, String expected) {
        return new InvalidConfigurationException(
                "Invalid value " + quote(text) + " for " + key + ". It must be " + expected + ".");
    }

    private static InvalidConfigurationException unknown(String key) {
        List<String> known =
                PerGroupSettings.all().stream().map(PerGroupSetting::key).toList();
        String hint = KeySuggestions.nearest(key.replaceFirst("^group\\.", ""), known)
                .map(meant -> " Did you mean " + meant + "?")
                .orElse("");
        return new InvalidConfigurationException(quote(key) + " is not a setting of groups." + hint);
    }
}
