package dev.klamm.share.session;

import java.util.LinkedHashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The partitions of a session that may have records, in the order of their turns. The others wait at their leaders. */
final class CursorTurns {
    private final Set<ShareCursor> queue = new LinkedHashSet<>();
    private @Nullable ShareCursor first;

    void add(ShareCursor cursor) {
        if (!cursor.isDetached()) {
            queue.add(cursor);
        }
    }

    /** For one that had its turn, and could not use it. */
    void putFirst(ShareCursor cursor) {
        first = cursor;
    }

    void remove(ShareCursor cursor) {
        queue.remove(cursor);
        if (cursor.equals(first)) {
            first = null;
        }
    }

    @Nullable
    ShareCursor takeNext() {
        ShareCursor next =
                first != null || queue.isEmpty() ? first : queue.iterator().next();
        if (next != null) {
            remove(next);
        }
        return next;
    }
}
