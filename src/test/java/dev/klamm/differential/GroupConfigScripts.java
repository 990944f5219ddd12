package dev.klamm.differential;

import static dev.klamm.differential.ConfigScripts.awaitValue;
import static dev.klamm.differential.ConfigScripts.describe;
import static dev.klamm.differential.ConfigScripts.edit;
import static dev.klamm.differential.ConfigScripts.replace;

import java.util.List;

/** The settings of single groups, and subscriptions to clients' metrics. */
final class GroupConfigScripts {
    private static final int CLIENT_METRICS = 16;
    private static final int GROUP = 32;
    private static final int SET = 0;
    private static final int DELETE = 1;
    private static final int APPEND = 2;

    private static final List<String> GROUP_VALUES = List.of(
            "consumer.session.timeout.ms=44999",
            "consumer.session.timeout.ms=60000",
            "consumer.session.timeout.ms=60001",
            "consumer.session.timeout.ms= 50000 ",
            "consumer.session.timeout.ms=0",
            "consumer.session.timeout.ms=",
            "consumer.session.timeout.ms=long",
            "consumer.session.timeout.ms",
            "consumer.heartbeat.interval.ms=4999",
            "consumer.heartbeat.interval.ms=15001",
            "consumer.assignment.interval.ms=-1",
            "consumer.assignment.interval.ms=15001",
            "consumer.assignor.offload.enable=false",
            "consumer.assignor.offload.enable=no",
            "share.record.lock.duration.ms=999",
            "share.record.lock.duration.ms=60001",
            "share.delivery.count.limit=1",
            "share.delivery.count.limit=11",
            "share.partition.max.record.locks=99",
            "share.partition.max.record.locks=4001",
            "share.auto.offset.reset=EARLIEST",
            "share.auto.offset.reset=none",
            "share.auto.offset.reset=by_duration",
            "share.auto.offset.reset=by_duration:PT1H",
            "share.auto.offset.reset=by_duration:-PT1H",
            "share.auto.offset.reset=by_duration:1h",
            "share.isolation.level=READ_COMMITTED",
            "share.renew.acknowledge.enable=FALSE",
            "streams.num.standby.replicas=3",
            "streams.initial.rebalance.delay.ms=-1",
            "streams.initial.rebalance.delay.ms=9999999",
            "streams.task.offset.interval.ms=14999",
            "streams.num.warmup.replicas=20",
            "streams.num.warmup.replicas=21",
            "streams.acceptable.recovery.lag=-1",
            "streams.rack.aware.assignment.tags=",
            "streams.rack.aware.assignment.tags=a,a",
            "streams.rack.aware.assignment.tags=a,,b",
            "streams.assignor.name=sticky",
            "streams.assignor.name=other",
            "streams.assignor.name=",
            "errors.deadletterqueue.topic.name=",
            "errors.deadletterqueue.topic.name=dlq.missing",
            "errors.deadletterqueue.topic.name=dlq.plain~",
            "errors.deadletterqueue.topic.name=unprefixed",
            "errors.deadletterqueue.topic.name=__internal",
            "errors.deadletterqueue.topic.name=dlq.a b",
            "errors.deadletterqueue.copy.record.enable=true",
            "group.consumer.session.timeout.ms=50000",
            "no.such.key=1");

    private static final List<String> SUBSCRIPTION_VALUES = List.of(
            "interval.ms=99",
            "interval.ms=100",
            "interval.ms=3600000",
            "interval.ms=3600001",
            "interval.ms=",
            "interval.ms",
            "metrics=",
            "metrics=*",
            "metrics=a,,b",
            "metrics=a,a",
            "match=",
            "match=client_id",
            "match=client_id=",
            "match=client_id=a=b",
            "match=client_id = a.*",
            "match=client_id=a,client_id=b",
            "match=client_id=[",
            "match=client_id=(?!a).*",
            "match=planet=a",
            "match=client_instance_id=a,client_software_name=a,client_software_version=a",
            "match=client_source_address=a,client_source_port=1",
            "no.such.key=1");

    private GroupConfigScripts() {}

    static void groups(ScriptRun c) {
        ScriptTopic.create(c, "dlq.plain~", 1);
        describe(c, "a group with no settings", GROUP, "tuned~", null);
        describe(c, "a group without a name", GROUP, "", null);
        replace(c, "a group without a name", GROUP, "", false, "share.delivery.count.limit=3");
        for (String setting : GROUP_VALUES) {
            replace(c, "a group's " + setting, GROUP, "tuned~", true, setting);
        }
        for (String name : List.of("tuned~", "../a/%2F *é~")) {
            edit(c, GROUP, name, SET, "consumer.assignment.interval.ms= 7");
            edit(c, GROUP, name, SET, "streams.num.warmup.replicas=3");
            edit(c, GROUP, name, APPEND, "streams.rack.aware.assignment.tags=zone");
            edit(c, GROUP, name, SET, "streams.rack.aware.assignment.tags=zone, rack");
            edit(c, GROUP, name, APPEND, "share.isolation.level=read_committed");
            edit(c, GROUP, name, DELETE, "no.such.key");
            edit(c, GROUP, name, SET, "share.renew.acknowledge.enable=FALSE");
            edit(c, GROUP, name, SET, "share.auto.offset.reset=earliest");
            awaitValue(c, GROUP, name, "share.auto.offset.reset", "earliest");
        }
        describe(c, "a group's settings", GROUP, "tuned~", null);
        describe(c, "some of a group's keys", GROUP, "tuned~", List.of("share.isolation.level", "no.such.key"));
        c.ask("groups", "ListConfigResources", "ResourceTypes: [32]");
        replace(c, "a group's settings", GROUP, "tuned~", false, "share.delivery.count.limit=3");
        awaitValue(c, GROUP, "tuned~", "share.delivery.count.limit", "3");
        describe(c, "a group's replaced settings", GROUP, "tuned~", List.of("share.auto.offset.reset"));
        edit(c, GROUP, "tuned~", DELETE, "share.delivery.count.limit");
        awaitValue(c, GROUP, "tuned~", "share.delivery.count.limit", "5");
        c.ask("groups, of which one has lost its settings", "ListConfigResources", "ResourceTypes: [32]");
    }

    static void denials(ScriptRun c) {
        c.turnToSaslListener();
        c.prepare("SaslHandshake", 1, "Mechanism: 'PLAIN'");
        c.prepare("SaslAuthenticate", 2, "AuthBytes: ?", ComparedBroker.TOKEN);
        for (int type : List.of(GROUP, CLIENT_METRICS)) {
            describe(c, "without rights", type, "guarded~", null);
            replace(c, "without rights", type, "guarded~", false, "no.such.key=1");
            edit(c, type, "guarded~", SET, "no.such.key=1");
        }
    }

    /** The subscriptions that are stored match no client, so that other scripts do not meet them. */
    static void clientMetrics(ScriptRun c) {
        describe(c, "a missing subscription", CLIENT_METRICS, "watch~", null);
        describe(c, "a subscription without a name", CLIENT_METRICS, "", null);
        replace(c, "a subscription without a name", CLIENT_METRICS, "", false, "interval.ms=1000");
        for (String setting : SUBSCRIPTION_VALUES) {
            replace(c, "a subscription's " + setting, CLIENT_METRICS, "watch~", true, setting);
        }
        edit(c, CLIENT_METRICS, "watch~", SET, "match=client_id=nobody");
        edit(c, CLIENT_METRICS, "watch~", APPEND, "metrics=a., b.");
        edit(c, CLIENT_METRICS, "watch~", APPEND, "interval.ms=1000");
        edit(c, CLIENT_METRICS, "watch~", DELETE, "no.such.key");
        edit(c, CLIENT_METRICS, "watch~", SET, "interval.ms= 1000");
        edit(c, CLIENT_METRICS, "watch~", SET, "metrics=b.");
        awaitValue(c, CLIENT_METRICS, "watch~", "metrics", "b.");
        describe(c, "a subscription", CLIENT_METRICS, "watch~", null);
        c.ask("subscriptions", "ListConfigResources", "ResourceTypes: [16]");
        replace(c, "a subscription with no settings", CLIENT_METRICS, "watch~", false);
        awaitValue(c, CLIENT_METRICS, "watch~", "interval.ms", "300000");
        c.ask("subscriptions, of which one is gone", "ListConfigResources", "ResourceTypes: [16]");
        describe(c, "a deleted subscription", CLIENT_METRICS, "watch~", null);
    }
}
