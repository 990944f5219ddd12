package dev.klamm.admin;

import dev.klamm.config.DescribedSetting;
import java.util.List;
import java.util.Map;

/** A type of config resource that exists only through its settings, under whatever name a client gives it. */
interface NamedConfigType {
    /**
     * Where the resources are stored, and how many. Every broker holds them all in memory.
     *
     * @param entityType the znode under {@code /config}
     * @param plural what messages call the resources
     * @param maxBytes of one znode, which has the name and the values
     */
    record Storage(String entityType, String plural, int maxCount, int maxBytes) {}

    Storage storage();

    List<DescribedSetting> describe(Map<String, String> stored);

    /** Throws one of Kafka's {@code ApiException}s if the change is not valid. */
    void check(Map<String, String> before, Map<String, String> after);

    /**
     * Puts stored values in force on this broker, where none means that the resource is gone. Returns a sentence for
     * each that does not apply as it is.
     */
    List<String> apply(String name, Map<String, String> stored);
}
