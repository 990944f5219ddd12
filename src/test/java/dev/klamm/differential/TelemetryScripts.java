package dev.klamm.differential;

import dev.klamm.telemetry.OtlpSamples;
import java.util.Iterator;
import java.util.List;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.record.internal.CompressionType;

/** Client telemetry. Each subscription matches one instance only, and no interval ends during a script. */
final class TelemetryScripts {
    private static final String GET = "GetTelemetrySubscriptions";
    private static final int CLIENT_METRICS = 16;
    private static final int MAX_BYTES = 1 << 20;
    private static final byte[] METRICS = OtlpSamples.payload(OtlpSamples.gauge("a.b", 1));

    private TelemetryScripts() {}

    static void withoutSubscriptions(ScriptRun c) {
        DecodedResponse first = get(c, "no id", SpecCodec.NO_ID);
        var id = (UUID) first.first("ClientInstanceId");
        get(c, "again at once", id);
        push(c, "what nobody asked for", id, first.number("SubscriptionId"), false, 0, METRICS);
        get(c, "an id from another broker", newId(c));
        get(c, "a reserved id", new UUID(0, 1));
        push(c, "no id", SpecCodec.NO_ID, 0, false, 0, METRICS);
        push(c, "a reserved id", new UUID(0, 1), 0, false, 0, METRICS);
        push(c, "before asking", newId(c), 0, false, 0, METRICS);
        c.turnToSaslListener();
        c.prepare("SaslHandshake", 1, "Mechanism: 'PLAIN'");
        c.prepare("SaslAuthenticate", 1, "AuthBytes: ?", ComparedBroker.TOKEN);
        id = newId(c);
        push(c, "without rights", id, get(c, "without rights", id).number("SubscriptionId"), false, 0, METRICS);
    }

    static void matching(ScriptRun c) {
        List<UUID> ids = Stream.generate(() -> newId(c)).limit(7).toList();
        subscribe(c, "one", "a.,b.", 200_000, is(ids.get(0)));
        subscribe(c, "two", "b.,c.", 100_000, is(ids.get(0)));
        subscribe(c, "some", "a.", 200_000, is(ids.get(1)));
        subscribe(c, "all", "*", 250_000, is(ids.get(1)));
        subscribe(c, "rare", "a.", 3_600_000, is(ids.get(2)));
        subscribe(c, "none", "", 200_000, is(ids.get(3)));
        subscribe(c, "part", "part.", 200_000, is(ids.get(4)) + ",client_id=differ");
        subscribe(c, "id", "id.", 200_000, is(ids.get(4)) + ",client_id=differ.*");
        subscribe(c, "host", "host.", 200_000, is(ids.get(4)) + ",client_source_address=127\\.0\\.0\\.1");
        subscribe(c, "port", "port.", 200_000, is(ids.get(4)) + ",client_source_port=[0-9]+");
        subscribe(c, "unnamed", "unnamed.", 200_000, is(ids.get(4), ids.get(5)) + ",client_software_name=unknown");
        subscribe(c, "name", "name.", 200_000, is(ids.get(4), ids.get(5)) + ",client_software_name=script");
        subscribe(c, "version", "version.", 200_000, is(ids.get(4), ids.get(5)) + ",client_software_version=1\\.2");
        awaitSubscription(c, ids.get(6));
        get(c, "two subscriptions", ids.get(0));
        get(c, "some and all", ids.get(1));
        get(c, "a long interval", ids.get(2));
        get(c, "no metrics", ids.get(3));
        get(c, "selectors", ids.get(4));
        c.turnToSaslListener();
        c.prepare("ApiVersions", 3, "ClientSoftwareName: 'script', ClientSoftwareVersion: '1.2'");
        c.prepare("SaslHandshake", 1, "Mechanism: 'PLAIN'");
        c.prepare("SaslAuthenticate", 1, "AuthBytes: ?", ComparedBroker.TOKEN);
        get(c, "named software", ids.get(5));
    }

    static void pushing(ScriptRun c) {
        UUID[] all = Stream.generate(() -> newId(c)).limit(20).toArray(UUID[]::new);
        Iterator<UUID> ids = List.of(all).iterator();
        subscribe(c, "pushers", "a.", 200_000, is(all));
        awaitSubscription(c, newId(c));

        UUID id = ids.next();
        long subscription = get(c, "a subscriber", id).number("SubscriptionId");
        push(c, "the first", id, subscription, false, 0, METRICS);
        push(c, "too early", id, subscription, false, 0, METRICS);
        push(c, "too early and outdated", id, subscription + 1, false, 0, METRICS);
        get(c, "after a push", id);
        push(c, "the last", id, subscription, true, 0, METRICS);
        push(c, "the last again", id, subscription, true, 0, METRICS);
        push(c, "after the last", id, subscription, false, 0, METRICS);
        get(c, "after the last", id);

        for (CompressionType type : CompressionType.values()) {
            pushOnce(c, type.name, ids.next(), 0, type.id, OtlpSamples.compress(type, METRICS));
        }
        pushOnce(c, "nothing", ids.next(), 0, 1, new byte[0]);
        pushOnce(c, "an outdated subscription", ids.next(), 1, 9, METRICS);
        pushOnce(c, "an unknown codec", ids.next(), 0, 9, new byte[MAX_BYTES + 1]);
        pushOnce(c, "too many bytes", ids.next(), 0, 0, new byte[MAX_BYTES + 1]);
        pushOnce(c, "the wrong codec", ids.next(), 0, 1, METRICS);
        for (int mebibytes : List.of(2, 8)) {
            byte[] large = OtlpSamples.payload(OtlpSamples.gauge("b".repeat(mebibytes << 20), 1));
            pushOnce(
                    c, mebibytes + " MiB in gzip", ids.next(), 0, 1, OtlpSamples.compress(CompressionType.GZIP, large));
        }

        id = ids.next();
        subscription = get(c, "a subscriber", id).number("SubscriptionId");
        push(c, "the last, outdated", id, subscription + 1, true, 0, METRICS);
        push(c, "after the last, outdated", id, subscription, true, 0, METRICS);
    }

    static void changing(ScriptRun c) {
        UUID id = newId(c);
        subscribe(c, "changing", "a.", 200_000, is(id));
        awaitSubscription(c, newId(c));
        long subscription = get(c, "a subscriber", id).number("SubscriptionId");
        push(c, "the first", id, subscription, false, 0, METRICS);
        awaitSubscription(c, newId(c));
        push(c, "early, after a change for others", id, subscription, false, 0, METRICS);
        subscribe(c, "changing", "b.", 200_000, is(id));
        awaitSubscription(c, newId(c));
        push(c, "after a change", id, subscription, false, 0, METRICS);
        get(c, "after a change", id);
    }

    /** Also shows what a client may do at once after that push. */
    private static void pushOnce(ScriptRun c, String label, UUID id, int offBy, int codec, byte[] metrics) {
        long subscription = get(c, "a subscriber", id).number("SubscriptionId");
        push(c, label, id, subscription + offBy, false, codec, metrics);
        get(c, "after " + label, id);
        get(c, "twice after " + label, id);
    }

    private static DecodedResponse get(ScriptRun c, String label, UUID id) {
        DecodedResponse response = c.ask(label, GET, "ClientInstanceId: ?", id);
        c.forget("SubscriptionId");
        return response;
    }

    private static void push(
            ScriptRun c, String label, UUID id, long subscription, boolean last, int codec, byte[] metrics) {
        c.ask(
                label,
                "PushTelemetry",
                "ClientInstanceId: ?, SubscriptionId: ?, Terminating: ?, CompressionType: ?, Metrics: ?",
                id,
                subscription,
                last,
                codec,
                metrics);
    }

    private static void subscribe(ScriptRun c, String name, String metrics, int intervalMs, String match) {
        c.arrange(
                "IncrementalAlterConfigs",
                1,
                "Resources: [{ResourceType: ?, ResourceName: ?, Configs: [{Name: 'metrics', Value: ?},"
                        + " {Name: 'interval.ms', Value: ?}, {Name: 'match', Value: ?}]}]",
                CLIENT_METRICS,
                name + "~",
                metrics,
                Integer.toString(intervalMs),
                match);
    }

    /** Subscriptions take effect in order, so once a new one does, all before it have. */
    private static void awaitSubscription(ScriptRun c, UUID probe) {
        subscribe(c, "probe", "probe.", 200_000, is(probe));
        c.await(
                response -> response.first("RequestedMetrics").equals(List.of("probe.")),
                GET,
                0,
                "ClientInstanceId: ?",
                probe);
    }

    private static String is(UUID... ids) {
        return Stream.of(ids)
                .map(id -> new Uuid(id.getMostSignificantBits(), id.getLeastSignificantBits()).toString())
                .collect(Collectors.joining("|", "client_instance_id=", ""));
    }

    private static UUID newId(ScriptRun c) {
        UUID id = UUID.randomUUID();
        c.name(id, "given");
        return id;
    }
}
