package dev.klamm.admin;

import static dev.klamm.config.SettingAssignment.quote;

import dev.klamm.config.DescribedSetting;
import dev.klamm.config.GroupConfigValidator;
import dev.klamm.config.GroupOverrides;
import dev.klamm.config.PerGroupSettings;
import dev.klamm.zookeeper.znode.ZnodePaths;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** The GROUP resource. A group's settings may be stored before the group exists, and outlast it. */
record GroupConfigType(GroupOverrides overrides) implements NamedConfigType {
    private static final Storage STORAGE = new Storage(ZnodePaths.GROUP_ENTITIES, "groups with settings", 10_000, 4096);

    @Override
    public Storage storage() {
        return STORAGE;
    }

    @Override
    public List<DescribedSetting> describe(Map<String, String> stored) {
        return DescribedSetting.ofGroup(overrides.broker(), stored);
    }

    @Override
    public void check(Map<String, String> before, Map<String, String> after) {
        GroupConfigValidator.check(overrides.broker(), before, after);
    }

    @Override
    public List<String> apply(String groupId, Map<String, String> stored) {
        List<String> faults = new ArrayList<>(overrides.set(groupId, stored));
        stored.keySet().stream()
                .filter(key -> PerGroupSettings.named(key).isEmpty())
                .forEach(key -> faults.add(quote(key) + " has no effect."));
        return faults;
    }
}
