package dev.klamm.tier;

import java.io.IOException;
import java.util.HashSet;
import java.util.Set;

/** The objects of a partition that nothing will ever name again: expired ones, and those of interrupted uploads. */
final class Leftovers {
    private Leftovers() {}

    /** Blocks. The head must be the last of its term so far, and no upload of that term may be under way. */
    static int delete(ObjectStore store, Head head, Manifest manifest) throws IOException {
        Set<ObjectName> named = new HashSet<>();
        manifest.segments().forEach(segment -> named.add(segment.name()));
        Checked current = head.manifest();
        return store.deleteIf(head.folder(), key -> {
            ObjectName name = ObjectName.of(key);
            return name != null
                    && name.term() <= head.term()
                    && !named.contains(name)
                    && (current == null || !current.key().equals(key));
        });
    }
}
