package dev.klamm.differential;

import dev.klamm.differential.ScriptRun.Step;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** One field in which the two brokers' responses to one request differ. */
record Difference(String api, int version, String label, String field, String kafka, String klamm) {
    private static final int MAX_SHOWN = 100;

    static List<Difference> between(Step kafka, Step klamm) {
        List<Difference> found = new ArrayList<>();
        compare(kafka, "", kafka.response(), klamm.response(), found);
        return found;
    }

    /** The description without the version, by which differences are grouped. */
    String kind() {
        return "%s (%s) %s: Kafka %s, Klamm %s".formatted(api, label, field, kafka, klamm);
    }

    @Override
    public String toString() {
        return kind() + " in v" + version;
    }

    private static void compare(Step step, String path, Object kafka, Object klamm, List<Difference> found) {
        if (kafka instanceof Map<?, ?> theirs
                && klamm instanceof Map<?, ?> ours
                && isClosed(theirs) == isClosed(ours)) {
            Set<Object> names = new LinkedHashSet<>(theirs.keySet());
            names.addAll(ours.keySet());
            if (theirs.containsKey("ErrorCode") && !theirs.get("ErrorCode").equals(ours.get("ErrorCode"))) {
                names = Set.of("ErrorCode"); // The other fields differ as a consequence.
            }
            for (Object name : names) {
                String dot = path.isEmpty() || name.toString().startsWith("[") ? "" : ".";
                compare(step, path + dot + name, theirs.get(name), ours.get(name), found);
            }
        } else if (kafka == null || !kafka.equals(klamm)) {
            found.add(new Difference(step.api(), step.version(), step.label(), path, shown(kafka), shown(klamm)));
        }
    }

    private static boolean isClosed(Map<?, ?> response) {
        return response.equals(DecodedResponse.CONNECTION_CLOSED.fields());
    }

    private static String shown(Object value) {
        if (value instanceof Map<?, ?> struct && isClosed(struct)) {
            return "closes";
        }
        String text = value == null ? "absent" : value.toString();
        return text.length() > MAX_SHOWN ? text.substring(0, MAX_SHOWN) + "…" : text;
    }
}
