package dev.klamm.bench;

import java.util.Map;
import java.util.concurrent.Callable;

/** The elapsed time and the servers' CPU time for a number of requests and bytes. */
record LoadCost(long requests, long bytes, double seconds, double cpuSeconds) {
    static final LoadCost NONE = new LoadCost(0, 0, 0, 0);

    /** @param work returns its number of requests */
    static LoadCost of(ProcessUsage servers, long bytesPerRequest, Callable<Long> work) throws Exception {
        double cpuBefore = servers.cpuSeconds();
        long startNanos = System.nanoTime();
        long requests = work.call();
        double seconds = (System.nanoTime() - startNanos) / 1e9;
        return new LoadCost(requests, requests * bytesPerRequest, seconds, servers.cpuSeconds() - cpuBefore);
    }

    LoadCost plus(LoadCost other) {
        return new LoadCost(
                requests + other.requests, bytes + other.bytes, seconds + other.seconds, cpuSeconds + other.cpuSeconds);
    }

    Map<ReportRow, Double> asBulk(ReportRow rate, ReportRow cpu) {
        return Map.of(rate, megabytesPerSecond(), cpu, cpuSecondsPerGigabyte());
    }

    double megabytesPerSecond() {
        return bytes / 1e6 / seconds;
    }

    double requestsPerSecond() {
        return requests / seconds;
    }

    double cpuSecondsPerGigabyte() {
        return cpuSeconds / (bytes / 1e9);
    }

    double cpuMicrosPerRequest() {
        return cpuSeconds * 1e6 / requests;
    }
}
