package dev.klamm.network;

import java.net.InetSocketAddress;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** One open connection of a client, for operators. The client id and the software are as the client sent them, or empty. The user is null until it is authenticated. */
public record ConnectionSummary(
        String listener,
        InetSocketAddress address,
        @Nullable String user,
        String clientId,
        String software,
        String softwareVersion,
        long receivedBytes,
        long sentBytes,
        Instant since) {}
