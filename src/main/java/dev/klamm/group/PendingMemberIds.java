package dev.klamm.group;

import dev.klamm.coordinator.Now;
import java.util.LinkedHashMap;
import java.util.Map;

/**
 * The ids that a KIP-848 group has sent to classic members with MEMBER_ID_REQUIRED. Each admits one member, once. One
 * that is forgotten early, at the limit or with the coordinator, only makes its member ask for another.
 */
final class PendingMemberIds {
    private static final int MAX_IDS = 1000;

    /** An id ends with a UUID, and begins with a client id that may be long. */
    private static final int UUID_CHARS = 36;

    private final Map<String, Long> expiryMsByUuid = new LinkedHashMap<>();

    void add(String memberId, int sessionTimeoutMs, Now now) {
        expiryMsByUuid.values().removeIf(expiryMs -> expiryMs <= now.monotonicMs());
        if (expiryMsByUuid.size() == MAX_IDS) {
            expiryMsByUuid.remove(expiryMsByUuid.keySet().iterator().next());
        }
        expiryMsByUuid.put(uuidIn(memberId), now.monotonicMs() + sessionTimeoutMs);
    }

    /** Whether the id was pending. It no longer is. */
    boolean take(String memberId, Now now) {
        Long expiryMs = expiryMsByUuid.remove(uuidIn(memberId));
        return expiryMs != null && expiryMs > now.monotonicMs();
    }

    private static String uuidIn(String memberId) {
        return memberId.substring(Math.max(0, memberId.length() - UUID_CHARS));
    }
}
