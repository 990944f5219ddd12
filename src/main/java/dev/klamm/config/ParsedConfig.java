package dev.klamm.config;

import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** The assignments of one broker, each checked against its own setting but not yet against the others. */
final class ParsedConfig {
    private static final int HEARTBEATS_PER_SESSION = 3;

    private final Map<String, SettingAssignment> assignments;
    private final Map<String, Object> parsed = new HashMap<>();

    ParsedConfig(Map<String, SettingAssignment> assignments) {
        this.assignments = new TreeMap<>(assignments);
        for (SettingAssignment assignment : assignments.values()) {
            Settings.named(assignment.key()).ifPresent(setting -> parse(setting, assignment));
        }
        fitDefault(Settings.GROUP_SHARE_HEARTBEAT_INTERVAL_MS, Settings.GROUP_SHARE_SESSION_TIMEOUT_MS);
        fitDefault(Settings.GROUP_STREAMS_HEARTBEAT_INTERVAL_MS, Settings.GROUP_STREAMS_SESSION_TIMEOUT_MS);
    }

    /** Where just one of the two is given and every session would expire, the default of the other gives way. */
    private void fitDefault(Setting<Integer> heartbeat, Setting<Integer> session) {
        if (get(heartbeat) < get(session)) {
            return;
        }
        if (!isSet(heartbeat)) {
            parsed.put(heartbeat.key(), Math.max(1, get(session) / HEARTBEATS_PER_SESSION));
        } else if (!isSet(session)) {
            parsed.put(
                    session.key(), (int) Math.min(Integer.MAX_VALUE, (long) HEARTBEATS_PER_SESSION * get(heartbeat)));
        }
    }

    /** An empty value unsets a setting that has no default, so that a flag can undo a line of the file. */
    private void parse(Setting<?> setting, SettingAssignment given) {
        String text = given.value().strip();
        if (text.isEmpty() && setting.defaultValue().isEmpty()) {
            return;
        }
        MangledValues.signIn(setting, given).ifPresent(sign -> {
            throw refuse(setting, sign.fault(), sign.fix());
        });
        try {
            parsed.put(setting.key(), setting.type().parse(text));
        } catch (IllegalArgumentException e) {
            throw refuse(
                    setting,
                    "is not valid",
                    "It must be " + setting.type().expected() + "." + MangledValues.hintFor(text));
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

    /** The setting's own default, unless that has given way to another setting. */
    Optional<String> defaultText(Setting<?> setting) {
        return isSet(setting) && !assignments.containsKey(setting.key())
                ? find(setting).map(Setting::textOf)
                : setting.defaultText();
    }

    boolean isProvided(Setting<?> setting) {
        return assignment(setting.key()).filter(SettingAssignment::isProvided).isPresent();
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
        String value = given.map(SettingAssignment::written)
                .or(() -> defaultText(setting))
                .orElse("");
        String shown = setting.sensitive() ? "" : " = " + SettingAssignment.quote(value);
        String origin = given.map(SettingAssignment::origin).orElse("the default");
        // Wherever a fault shows a part of the value, it quotes it.
        String told = isProvided(setting) ? fault.replaceFirst("(?s)\".*\"", "a hidden value") : fault;
        return new StartupException(setting + shown + " (" + origin + ") " + told + ".", fix);
    }
}
