package dev.klamm.config;

import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Pattern;

/** The assignments of one broker, each checked against its own setting but not yet against the others. */
final class ParsedConfig {
    /**
     * Quotes, variables and comments. Taken literally, a path with these would start the broker on an empty directory.
     */
    private static final Pattern MEANT_OTHERWISE = Pattern.compile("^[\"']|\\$\\{|\\s#");

    private final Map<String, SettingAssignment> assignments;
    private final Map<String, Object> parsed = new HashMap<>();

    ParsedConfig(Map<String, SettingAssignment> assignments) {
        this.assignments = new TreeMap<>(assignments);
        for (SettingAssignment assignment : assignments.values()) {
            Settings.named(assignment.key())
                    .ifPresent(setting -> parse(setting, assignment.value().strip()));
        }
    }

    /** An empty value unsets a setting that has no default, so that a flag can undo a line of the file. */
    private void parse(Setting<?> setting, String text) {
        if (text.isEmpty() && setting.defaultValue().isEmpty()) {
            return;
        }
        if (MEANT_OTHERWISE.matcher(text).find()) {
            throw refuse(
                    setting,
                    "would be taken letter by letter",
                    "Write the bare value: no quotes around it, no ${variable} in it, and any comment on a line of its own.");
        }
        try {
            parsed.put(setting.key(), setting.type().parse(text));
        } catch (IllegalArgumentException e) {
            throw refuse(setting, "is not valid", "It must be " + setting.type().expected() + ".");
        }
    }

    <T> T get(Setting<T> setting) {
        return find(setting).orElseThrow(() -> new IllegalArgumentException(setting + " has no default: use find."));
    }

    @SuppressWarnings("unchecked") // Each value was made by the type of the setting that it is filed under.
    <T> Optional<T> find(Setting<T> setting) {
        T value = (T) parsed.get(setting.key());
        return value == null ? setting.defaultValue() : Optional.of(value);
    }

    boolean isSet(Setting<?> setting) {
        return parsed.containsKey(setting.key());
    }

    Collection<SettingAssignment> assignments() {
        return assignments.values();
    }

    Optional<SettingAssignment> assignment(String key) {
        return Optional.ofNullable(assignments.get(key));
    }

    /** An exception that names the setting, its value and its origin, followed by the fault, as in "is too small". */
    StartupException refuse(Setting<?> setting, String fault, String fix) {
        Optional<SettingAssignment> given = assignment(setting.key());
        String value =
                given.map(SettingAssignment::value).or(setting::defaultText).orElse("");
        String shown = setting.sensitive() ? "" : " = " + SettingAssignment.quote(value);
        String origin = given.map(SettingAssignment::origin).orElse("the default");
        return new StartupException(setting + shown + " (" + origin + ") " + fault + ".", fix);
    }
}
