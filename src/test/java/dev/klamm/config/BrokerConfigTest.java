package dev.klamm.config;

import static org.apache.kafka.common.security.auth.SecurityProtocol.PLAINTEXT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class BrokerConfigTest {
    @Test
    void withNoSettingsTheBrokerStaysOnThisMachine() {
        BrokerConfig config = BrokerConfig.of(Map.of());

        assertThat(config.listeners()).containsExactly(new Listener("PLAINTEXT", "127.0.0.1", 9092, PLAINTEXT));
        assertThat(config.advertisedListeners()).isEqualTo(config.listeners());
        assertThat(config.logDirs()).containsExactly(Path.of("data").toAbsolutePath());
        assertThat(config.embedsZooKeeper()).isTrue();
        assertThat(config.embeddedZooKeeperDir()).isEmpty();
        assertThat(config.notice()).isEmpty();
    }

    @Test
    void defaultsAreKafkasButForTheDocumentedOnes() {
        List<String> different = Settings.all().stream()
                .filter(ours -> KafkaKeys.named(ours.key())
                        .filter(kafkas -> !kafkas.defaultText().equals(ours.defaultText())
                                || kafkas.type().kind() != ours.type().kind())
                        .isPresent())
                .map(Setting::key)
                .toList();

        // The protocol map differs only in its order.
        assertThat(different)
                .containsExactlyInAnyOrder(
                        "group.consumer.assignors",
                        "group.consumer.migration.policy",
                        "group.share.max.size",
                        "group.share.partition.max.record.locks",
                        "listeners",
                        "sasl.enabled.mechanisms",
                        "sasl.mechanism.inter.broker.protocol",
                        "log.dir",
                        "queued.max.request.bytes",
                        "socket.listen.backlog.size",
                        "socket.send.buffer.bytes",
                        "leader.imbalance.per.broker.percentage",
                        "zookeeper.max.in.flight.requests",
                        "listener.security.protocol.map");
    }

    @Test
    void logDirsWinsOverLogDir() {
        BrokerConfig config = config("log.dir=/x log.dirs=/a/,/b");

        assertThat(config.logDirs()).containsExactly(Path.of("/a"), Path.of("/b"));
    }

    @Test
    void zooKeepersDirectoryMayBeItsDefaultFolderInALogDirectory() {
        assertThat(config("log.dirs=/a,/b zookeeper.embedded.dir=/b/zookeeper").embeddedZooKeeperDir())
                .contains(Path.of("/b/zookeeper"));
    }

    @Test
    void listenersMayBeSeveralNamedIpv6AndOnFreePorts() {
        BrokerConfig config = config("listeners=inside://[::1]:0,OUTSIDE://0.0.0.0:0 inter.broker.listener.name=inside"
                + " advertised.listeners=INSIDE://[::1]:0,OUTSIDE://example.com:443"
                + " listener.security.protocol.map=INSIDE:PLAINTEXT,outside:plaintext,UNUSED:SSL");

        assertThat(config.listeners())
                .map(Listener::toString)
                .containsExactly("INSIDE://[::1]:0", "OUTSIDE://0.0.0.0:0");
        assertThat(config.advertisedListeners()).map(Listener::host).containsExactly("::1", "example.com");
        assertThat(config.interBrokerListenerName()).isEqualTo("INSIDE");
    }

    @Test
    void anEnsembleMembersOtherPortsFollowItsClientPort() {
        BrokerConfig config = config("node.id=1 zookeeper.embedded.servers=0@a:2181,1@[::1]:2181:2888:3888");

        assertThat(config.embeddedEnsemble())
                .containsExactly(
                        new EnsembleMember(0, "a", 2181, 2182, 2183), new EnsembleMember(1, "::1", 2181, 2888, 3888));
        assertThat(config.get(Settings.BROKER_ID)).isEqualTo(1);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            broker.id=1                                                 | 0
            group.initial.rebalance.delay.ms=3000                       | 3000
            zookeeper.connect=a,b:2181,[::1]:2181/x/y                   | 3000
            broker.id=1 zookeeper.embedded.servers=1@a:2181,2@b:2181    | 3000
            """)
    void onlyASingleEmbeddedBrokerSkipsTheInitialRebalanceDelay(String settings, int delayMs) {
        assertThat(config(settings).groupInitialRebalanceDelayMs()).isEqualTo(delayMs);
    }

    @Test
    void kafka4sKeysForGroupsAndThoseCloseToThemOnlyGetANotice() {
        BrokerConfig config = config("group.streams.num.warmup.replicas=1 group.streams.sesion.timeout.ms=9000"
                + " group.share.assignors=org.apache.kafka.coordinator.group.assignor.SimpleAssignor"
                + " group.consumer.session.timeout.ms=6000");

        assertThat(config.notice().orElseThrow())
                .contains("no effect here: group.share.assignors, group.streams.num.warmup.replicas.")
                .contains("(did you mean group.streams.session.timeout.ms?)");
    }

    @Test
    void aPlugInForGroupsThatHoldsNoRecordsOrProgressOnlyGetsANotice() {
        BrokerConfig config = config("group.share.assignors=com.example.Own group.streams.assignors=com.example.Own"
                + " group.streams.topology.description.plugin.class=com.example.Own"
                + " group.share.persister.class.name=org.apache.kafka.server.share.persister.NoOpStatePersister");

        assertThat(config.notice().orElseThrow())
                .contains("no effect here: group.share.assignors, group.share.persister.class.name,"
                        + " group.streams.assignors, group.streams.topology.description.plugin.class.");
    }

    @Test
    void kafka3sDefaultsForShareGroupsStartABroker() {
        BrokerConfig config = config("group.share.enable=false group.share.max.groups=10 group.share.max.size=200"
                + " group.share.partition.max.record.locks=200");

        assertThat(config.get(Settings.GROUP_SHARE_PARTITION_MAX_RECORD_LOCKS)).isEqualTo(200);
        assertThat(config.notice().orElseThrow()).contains("group.share.enable, group.share.max.groups.");
    }

    @Test
    void keysWithoutEffectShareOneNoticeThatShowsNoValue() {
        BrokerConfig config = config("num.io.threads=8 ssl.client.auth=none confluent.license=s3cret");

        assertThat(config.notice().orElseThrow())
                .contains("num.io.threads", "confluent.license")
                .doesNotContain("s3cret", "\n");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            num.partitions=three                            | a whole number from 1
            num.partitions=0                                | a whole number from 1
            log.segment.bytes=4294967296                    | to 2147483647
            auto.create.topics.enable=yes                   | true or false
            log.cleaner.min.cleanable.ratio=NaN             | from 0.0 to 1.0
            log.cleanup.policy=compact,purge                | one of compact, delete
            log.retention.hours=0                           | -1 to keep records
            log.dirs="/data"                                | no quotes
            log.dirs=${DATA}                                | no ${variable}
            log.dirs=D:kafkatemp                            | lost the backslash
            log.dirs=['/a','/b']                            | list in brackets
            log.dirs={{data}}                               | placeholder
            log.dirs=$DATA/kafka                            | placeholder
            log.dirs=None                                   | placeholder
            log.segment.bytes=1.073741824e+09               | put it in quotes
            log.dirs=/a,/a/b                                | overlaps
            log.dirs=,                                      | names no directory
            log.dirs=/a zookeeper.embedded.dir=/a/zk        | overlaps
            mis.insync.replicas=2                           | Did you mean min.insync.replicas?
            NUM_PARTITIONS=2                                | Did you mean num.partitions?
            listener=PLAINTEXT://a:1                        | Did you mean listeners?
            log.retention.days=30                           | Did you mean log.retention.
            retention.ms=-1                                 | Did you mean log.retention.ms?
            dashboard.credential=s3cret                     | dashboard.host, dashboard.password
            listeners=localhost:9092                        | NAME://host:port
            listeners=PLAINTEXT://a:70000                   | NAME://host:port
            listeners=INSIDE://a:1                          | Add INSIDE:PLAINTEXT
            listeners=PLAINTEXT://a:1,plaintext://a:2       | names PLAINTEXT twice
            listeners=PLAINTEXT://0.0.0.0:9092              | Set advertised.listeners
            advertised.listeners=PLAINTEXT://[::]:9092      | Set advertised.listeners
            inter.broker.listener.name=OTHER                | one of [PLAINTEXT]
            security.inter.broker.protocol=SSL              | names no advertised listener
            authorizer.class.name=x.Y                       | kafka.security.authorizer.AclAuthorizer
            listener.name.a.plain.sasl.jaas.config=s3cret   | for no listener
            listener.name.SSL.ssl.client.auth=required      | lower case
            ssl.client.auht=required                        | security setting
            sasl.kerberos.ticket.renew.jitter=2             | from 0.0 to 1.0
            delegation.token.secret.kye=s3cret              | security setting
            listener.name.ssl.principal.builder.class=x.Y   | plug-in class
            listener.name.ssl.plain.sasl.server.callback.handler.class=x.Y | plug-in class
            process.roles=broker listeners=CONTROLLER://:1  | KRaft
            remote.log.storage.system.enable=true           | remote storage
            broker.id=1001                                  | Raise reserved.broker.max.id
            broker.id=1 node.id=2                           | two names for one setting
            zookeeper.connect=a:1/x,b:1/x                   | any chroot once
            zookeeper.connect=a:1/x/                        | not a path
            zookeeper.connect=a:port                        | not a server
            zookeeper.embedded.servers=1@a:2181             | Set broker.id
            broker.id=1 zookeeper.embedded.servers=a:2181   | BROKER_ID@host:clientPort
            broker.id=1 zookeeper.embedded.servers=1@a:2181,2@a:2182 | uses a:2182 twice
            broker.id=1 zookeeper.embedded.servers=1@a:1 zookeeper.connect=b | together with zookeeper.connect
            group.share.session.timeout.ms=9 group.share.heartbeat.interval.ms=9 | is not below group.share.session
            group.streams.session.timeout.ms=8 group.streams.heartbeat.interval.ms=9 | is not below group.streams.session
            group.share.min.session.timeout.ms=9 group.share.max.session.timeout.ms=8 | is greater than
            group.share.dlq.manager.class.name=com.example.Own | names a plug-in class
            group.share.persister.class.name=com.example.Own | names a plug-in class
            replica.lag.time.max.ms=100                     | replica.fetch.wait.max.ms
            """)
    void aMistakeIsRefusedWithItsCauseAndItsFix(String settings, String expected) {
        assertThatThrownBy(() -> config(settings))
                .isInstanceOf(StartupException.class)
                .hasMessageContaining(expected)
                .hasMessageNotContaining("s3cret")
                .satisfies(refusal -> assertThat(refusal.getMessage()).hasLineCount(2));
    }

    /** From {@code key=value key=value}. */
    static BrokerConfig config(String settings) {
        return BrokerConfig.of(pairs(settings));
    }

    static Map<String, String> pairs(String settings) {
        Map<String, String> pairs = new HashMap<>();
        for (String pair : settings.split(" ", -1)) {
            pairs.put(pair.substring(0, pair.indexOf('=')), pair.substring(pair.indexOf('=') + 1));
        }
        return pairs;
    }
}
