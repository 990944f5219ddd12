package dev.klamm.http;

import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;

/**
 * Limits failed logins per address and per user name. An attempt counts as failed from its start until it succeeds, so
 * that concurrent attempts cannot exceed the limit.
 */
final class LoginRateLimiter {
    static final int MAX_PER_ADDRESS = 10;
    static final int MAX_PER_NAME = 30;
    static final long WINDOW_MS = 60_000;

    private static final int MAX_WINDOWS = 10_000;
    private static final int MAX_NAME_CHARS = 100;

    private static final class Window {
        final long startMs;
        int failures;

        Window(long startMs) {
            this.startMs = startMs;
        }
    }

    private final Map<String, Window> windowsOldestFirst = new LinkedHashMap<>();

    /** Counts an attempt, and returns what to run if it succeeds. Throws an {@link HttpError} past a limit. */
    Runnable begin(String address, String name, long nowMs) {
        Window fromAddress = windowOf("address " + address, nowMs);
        if (fromAddress.failures >= MAX_PER_ADDRESS) {
            throw tooMany("from " + address);
        }
        Window forName = windowOf("name " + name.substring(0, Math.min(name.length(), MAX_NAME_CHARS)), nowMs);
        if (forName.failures >= MAX_PER_NAME) {
            throw tooMany("with this name");
        }
        fromAddress.failures++;
        forName.failures++;
        return () -> {
            fromAddress.failures--;
            forName.failures--;
        };
    }

    private Window windowOf(String key, long nowMs) {
        Iterator<Window> windows = windowsOldestFirst.values().iterator();
        while (windows.hasNext()) {
            if (nowMs - windows.next().startMs < WINDOW_MS && windowsOldestFirst.size() <= MAX_WINDOWS) {
                break;
            }
            windows.remove();
        }
        return windowsOldestFirst.computeIfAbsent(key, absent -> new Window(nowMs));
    }

    private static HttpError tooMany(String which) {
        return HttpError.Kind.TOO_MANY_REQUESTS.because("Too many logins " + which + " have failed.", "Wait a minute.");
    }
}
