package dev.klamm.cli.tool;

import static dev.klamm.testing.AclCluster.done;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.klamm.backup.CopyFiles;
import dev.klamm.backup.CopyStamp;
import dev.klamm.backup.MetadataCopy;
import dev.klamm.config.BrokerConfig;
import dev.klamm.log.io.FileOps;
import dev.klamm.security.acl.AccessRights;
import dev.klamm.testing.AclCluster;
import dev.klamm.testing.AuditLines;
import dev.klamm.testing.LocalCluster;
import dev.klamm.testing.Ports;
import dev.klamm.testing.ZooKeeperProbe;
import dev.klamm.zookeeper.znode.ConfigZnode;
import dev.klamm.zookeeper.znode.Write;
import dev.klamm.zookeeper.znode.ZnodePaths;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.FileTime;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.resource.ResourceType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The two commands, with lone brokers. {@code RestoreIT} has clusters of processes. */
class BackupAndRestoreTest {
    @TempDir
    Path root;

    @Test
    void aLoneBrokerComesBackFromItsOwnCopy() throws IOException {
        try (LocalCluster cluster = LocalCluster.start(1)) {
            var klamm = new CommandRunner(cluster.bootstrapServers());
            String restore = restoreOf(cluster);
            Path zooKeeper = cluster.plan().logDir(1).resolve(BrokerConfig.ZOOKEEPER_FOLDER);
            cluster.clients().createTopic(new NewTopic("t", 1, (short) 1).configs(Map.of("retention.ms", "86400000")));
            cluster.clients().write("t", 0, List.of("before"));
            klamm.ok("configs set --group a/queue share.auto.offset.reset=earliest");
            klamm.ok("configs set --client-metrics slow metrics=org.apache.kafka.consumer.");
            assertThat(klamm.fails(1, restore + " --yes")).contains("A broker is running");
            cluster.stopBroker(1);
            LocalCluster.delete(zooKeeper);

            assertThat(klamm.fails(2, restore)).contains("Add --yes");
            assertThat(klamm.ok(restore + " --dry-run")).contains(CopyFiles.CURRENT);
            assertThatThrownBy(() -> cluster.startBroker(1)).hasMessageContaining("klamm restore");
            klamm.ok(restore + " --yes");
            cluster.startAll();

            // A new producer with an id that was given out before would have its record dropped as a duplicate.
            cluster.clients().write("t", 0, List.of("after"));
            assertThat(cluster.clients().read("t", 0)).containsExactly("before", "after");
            assertThat(settingOf(cluster, "t", "retention.ms")).isEqualTo("86400000");
            assertThat(klamm.ok("configs list")).contains("a/queue", "slow");
            assertThat(klamm.ok("configs describe --group a/queue")).contains("earliest");

            cluster.stopBroker(1);
            klamm.ok(restore + " --yes");
            klamm.ok(restore + " --yes");
            cluster.startAll();
            assertThat(cluster.clients().read("t", 0)).containsExactly("before", "after");
            assertThat(FileOps.list(zooKeeper))
                    .filteredOn(entry -> Files.isDirectory(entry.resolve("version-2")))
                    .as("the data that was set aside")
                    .hasSize(1);
        }
    }

    @Test
    void withNoCopyItTakesABackupOrTheOperatorsWordThatTheLogsWillDo() throws IOException {
        try (LocalCluster cluster = LocalCluster.start(1)) {
            var klamm = new CommandRunner(cluster.bootstrapServers());
            String restore = restoreOf(cluster) + " --yes";
            Path backup = root.resolve("backup");
            cluster.clients().createTopic("t", 2, 1);
            cluster.clients().write("t", 1, List.of("kept"));
            assertThat(klamm.ok("backup " + backup)).contains("1 topic");
            assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(backup)))
                    .isEqualTo("rw-------");
            assertThat(klamm.fails(2, "backup " + backup)).contains("--overwrite");
            klamm.ok("backup --overwrite " + backup);
            assertThat(FileOps.list(root)).containsExactly(backup);
            cluster.stopBroker(1);
            Files.write(cluster.plan().logDir(1).resolve(CopyFiles.CURRENT), new byte[100]);

            assertThat(klamm.fails(1, restore)).contains("no copy", "--from", "--brokers");
            assertThat(klamm.fails(1, restore + " --brokers 2")).contains("must name this broker");
            MetadataCopy copy = MetadataCopy.readWhole(backup);
            new MetadataCopy(new CopyStamp("other", 0, 0, 0, List.of(), List.of()), copy.znodes()).writeTo(backup);
            assertThat(klamm.fails(1, restore + " --from " + backup)).contains("backup of cluster other");
            copy.znodes().remove(ZnodePaths.FINALIZED);
            copy.writeTo(backup);
            assertThat(klamm.fails(1, restore + " --from " + backup)).contains("klamm finalize");
            Files.write(backup, new byte[1], StandardOpenOption.APPEND);
            assertThat(klamm.fails(1, restore + " --from " + backup)).contains("damaged");

            klamm.ok(restore + " --brokers 1");
            Map<String, String> settings = cluster.plan().settings(1);
            Map<String, String> openToAll = Map.of(
                    "authorizer.class.name", "kafka.security.authorizer.AclAuthorizer",
                    "allow.everyone.if.no.acl.found", "true");
            settings.putAll(openToAll);
            assertThatThrownBy(() -> cluster.startBroker(1)).hasMessageContaining("would open every topic");
            settings.keySet().removeAll(openToAll.keySet());
            cluster.startAll();

            assertThat(cluster.clients().read("t", 1)).containsExactly("kept");
            assertThat(settingOf(cluster, "t", "retention.ms")).isEqualTo("-1");
        }
    }

    @Test
    void aBackupOpensNoLaterTopicAndDoesNotSayWhichBrokersThereAre() throws IOException {
        try (LocalCluster cluster = LocalCluster.start(1)) {
            var klamm = new CommandRunner(cluster.bootstrapServers());
            Path backup = root.resolve("backup");
            String restore = restoreOf(cluster) + " --yes --from " + backup;
            klamm.ok("backup " + backup);
            cluster.clients().createTopic("later", 1, 1);
            cluster.clients().write("later", 0, List.of("kept"));
            cluster.stopBroker(1);
            Files.delete(cluster.plan().logDir(1).resolve(CopyFiles.CURRENT));

            klamm.ok(restore);
            Map<String, String> settings = cluster.plan().settings(1);
            settings.putAll(Map.of(
                    "authorizer.class.name", "kafka.security.authorizer.AclAuthorizer",
                    "super.users", "User:ANONYMOUS",
                    "allow.everyone.if.no.acl.found", "true"));
            assertThatThrownBy(() -> cluster.startBroker(1)).hasMessageContainingAll("would open", "later");

            String withOthers = restore + " --dry-run --override zookeeper.connect=localhost:" + Ports.free();
            assertThat(klamm.fails(1, withOthers)).contains("added since", "--brokers");
            klamm.ok(withOthers + " --brokers 1,2");

            settings.put("allow.everyone.if.no.acl.found", "false");
            cluster.startAll();
            assertThat(cluster.clients().read("later", 0)).containsExactly("kept");
        }
    }

    /** The files' times are those that an hour of a release without copies leaves. */
    @Test
    void aCopyIsOutdatedIfTheLogsWereWrittenWhileNothingKeptIt() throws IOException {
        try (LocalCluster cluster = LocalCluster.start(1)) {
            var klamm = new CommandRunner(cluster.bootstrapServers());
            cluster.clients().createTopic(new NewTopic("t", 1, (short) 1).configs(Map.of("retention.ms", "86400000")));
            cluster.clients().write("t", 0, List.of("kept"));
            cluster.stopBroker(1);
            Files.setLastModifiedTime(
                    cluster.plan().logDir(1).resolve("replication-offset-checkpoint"),
                    FileTime.from(Instant.now().plusSeconds(3600)));
            Path file = cluster.plan().logDir(1).resolve(CopyFiles.CURRENT);
            CopyStamp before = CopyFiles.stampOf(file);

            klamm.ok(restoreOf(cluster) + " --yes");
            cluster.startAll();

            assertThat(settingOf(cluster, "t", "retention.ms")).isEqualTo("-1");
            Path previous = file.resolveSibling(CopyFiles.CURRENT + "-previous-" + before.timeMs());
            assertThat(MetadataCopy.readWhole(previous).stamp()).isEqualTo(before);
            assertThat(CopyFiles.in(file.getParent())).containsExactly(file);
        }
    }

    /** After a power cut, the restoring start itself writes the checkpoint, long after the copy was last kept. */
    @Test
    void aCopyStaysCurrentIfOnlyTheRestoringStartWritesTheCheckpoint() throws IOException {
        try (LocalCluster cluster = LocalCluster.start(1)) {
            cluster.clients().createTopic(new NewTopic("t", 1, (short) 1).configs(Map.of("retention.ms", "86400000")));
            cluster.clients().write("t", 0, List.of("kept"));
            var klamm = new CommandRunner(cluster.bootstrapServers());
            cluster.stopBroker(1);

            klamm.ok(restoreOf(cluster) + " --yes");
            Files.setLastModifiedTime(
                    cluster.plan().logDir(1).resolve("replication-offset-checkpoint"),
                    FileTime.from(Instant.now().plusSeconds(3600)));
            cluster.startAll();

            assertThat(settingOf(cluster, "t", "retention.ms")).isEqualTo("86400000");
        }
    }

    @Test
    void aBackupOfManyPartsGoesOnlyToSuperUsersAndIsAudited() throws IOException {
        try (var audit = new AuditLines();
                var secured = new AclCluster(1, Map.of());
                var zooKeeper = ZooKeeperProbe.of(secured.cluster().broker(1))) {
            var klamm = new CommandRunner(secured.cluster().bootstrapServers());
            Path backup = root.resolve("backup");
            String asRoot = "backup --overwrite " + backup + " --command-config " + secured.loginFile(root, "root");
            String asAlice = "backup --overwrite " + backup + " --command-config " + secured.loginFile(root, "alice");
            secured.allow("alice", ResourceType.CLUSTER, AccessRights.CLUSTER_NAME, AclOperation.ALL);
            byte[] large = new ConfigZnode(Map.of("padding", "x".repeat(600_000))).toBytes();
            zooKeeper.write(Write.create(ZnodePaths.config("clients", "a"), large));
            zooKeeper.write(Write.create(ZnodePaths.config("clients", "b"), large));

            assertThat(klamm.fails(5, asAlice)).contains("super.users");
            klamm.ok(asRoot);

            assertThat(MetadataCopy.readWhole(backup).znodes())
                    .containsEntry(ZnodePaths.config("clients", "b"), large)
                    .containsKey("/kafka-acl/Cluster/kafka-cluster");
            assertThat(audit.all())
                    .filteredOn(line -> line.contains("BackUpMetadata"))
                    .satisfiesExactly(
                            line -> assertThat(line).startsWith("denied principal=\"User:alice\""),
                            line -> assertThat(line).startsWith("change principal=\"User:root\""));

            secured.cluster().plan().settings(1).remove("authorizer.class.name");
            secured.cluster().restart(1);
            assertThat(klamm.fails(5, asAlice)).contains("super.users");
            klamm.ok(asRoot);
        }
    }

    private static String restoreOf(LocalCluster cluster) {
        return "restore --override log.dirs=" + cluster.plan().logDir(1);
    }

    private static String settingOf(LocalCluster cluster, String topic, String key) {
        var resource = new ConfigResource(ConfigResource.Type.TOPIC, topic);
        try (Admin admin = cluster.clients().admin()) {
            return done(admin.describeConfigs(List.of(resource)).all())
                    .get(resource)
                    .get(key)
                    .value();
        }
    }
}
