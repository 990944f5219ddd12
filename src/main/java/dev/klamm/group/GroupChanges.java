package dev.klamm.group;

import dev.klamm.coordinator.Now;
import dev.klamm.group.GroupActivity.Status;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Tracks a coordinator's active and changed groups, so that polling for changes costs nothing for idle ones. */
final class GroupChanges {
    /** A null value stands for a group that is gone. */
    private Map<String, @Nullable Group> changed = new HashMap<>();

    private boolean tracking;

    /** Starts tracking, which is off until there is a reader. Returns whether this is the first call. */
    boolean follow() {
        boolean first = !tracking;
        tracking = true;
        return first;
    }

    void onChanged(Group group) {
        if (tracking) {
            changed.put(group.id(), group);
        }
    }

    void onGone(Group group) {
        if (tracking) {
            changed.put(group.id(), null);
        }
    }

    /** An active group is returned by every call, and once more when it has become idle. */
    List<GroupActivity> take(Now now) {
        List<GroupActivity> taken = new ArrayList<>(changed.size());
        Map<String, @Nullable Group> stillActive = new HashMap<>();
        changed.forEach((id, group) -> {
            Status status = group == null ? Status.GONE : group.isActive(now) ? Status.ACTIVE : Status.IDLE;
            taken.add(new GroupActivity(id, status));
            if (status == Status.ACTIVE) {
                stillActive.put(id, group);
            }
        });
        changed = stillActive;
        return taken;
    }
}
