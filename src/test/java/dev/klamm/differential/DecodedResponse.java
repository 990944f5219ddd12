package dev.klamm.differential;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.protocol.Errors;

/** A decoded response. Its numbers are longs. */
record DecodedResponse(Map<String, Object> fields) {
    static final DecodedResponse CONNECTION_CLOSED = new DecodedResponse(Map.of("Connection", "closed"));

    /** The values of all fields of that name, at any depth. */
    List<Object> all(String name) {
        List<Object> found = new ArrayList<>();
        collect(fields, name, found);
        return found;
    }

    Object first(String name) {
        List<Object> found = all(name);
        if (found.isEmpty()) {
            throw new IllegalStateException("No " + name + " in " + fields);
        }
        return found.get(0);
    }

    long number(String name) {
        return (Long) first(name);
    }

    boolean has(Errors error) {
        return errorCodes().contains((long) error.code());
    }

    boolean succeeded() {
        return !equals(CONNECTION_CLOSED) && errorCodes().stream().allMatch(code -> code.equals(0L));
    }

    private List<Object> errorCodes() {
        List<Object> codes = all("ErrorCode");
        codes.addAll(all("PartitionErrorCode"));
        return codes;
    }

    private static void collect(Object node, String name, List<Object> found) {
        if (node instanceof Map<?, ?> struct) {
            if (struct.containsKey(name)) {
                found.add(struct.get(name));
            }
            struct.values().forEach(value -> collect(value, name, found));
        } else if (node instanceof List<?> list) {
            list.forEach(element -> collect(element, name, found));
        }
    }
}
