package dev.klamm.telemetry;

import dev.klamm.metrics.ClientTraffic;
import org.apache.kafka.common.Uuid;
import org.jspecify.annotations.Nullable;

/** Who asks or pushes. The software and its version are empty if the client has named none. */
public record TelemetryClient(
        Uuid instanceId, String user, String clientId, String host, int port, String software, String softwareVersion) {
    private static final String UNKNOWN = "unknown";

    /** What a subscription's selector is matched against. Null for a selector that this release does not know. */
    @Nullable
    String valueOf(String selector) {
        return switch (selector) {
            case "client_instance_id" -> instanceId.toString();
            case "client_id" -> clientId;
            case "client_software_name" -> software.isEmpty() ? UNKNOWN : software;
            case "client_software_version" -> softwareVersion.isEmpty() ? UNKNOWN : softwareVersion;
            case "client_source_address" -> host;
            case "client_source_port" -> Integer.toString(port);
            default -> null;
        };
    }

    /** With names that are short and printable, to be kept and shown. */
    TelemetryClient asShown() {
        return new TelemetryClient(
                instanceId,
                ClientTraffic.labelOf(user),
                ClientTraffic.labelOf(clientId),
                host,
                port,
                ClientTraffic.labelOf(software),
                ClientTraffic.labelOf(softwareVersion));
    }
}
