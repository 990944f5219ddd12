package dev.klamm.cli.tool;

import static org.assertj.core.api.Assertions.assertThat;

import dev.klamm.testing.LocalCluster;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class AclsCommandTest {
    @Test
    void aclsAreAddedListedAndRemoved() {
        try (var cluster = LocalCluster.start(
                1,
                Map.of(
                        "authorizer.class.name",
                        "org.apache.kafka.metadata.authorizer.StandardAuthorizer",
                        "super.users",
                        "User:ANONYMOUS"))) {
            var shell = new Shell(cluster.bootstrapServers());
            shell.ok("acls allow alice read describe-configs --topic ord --prefixed");
            shell.ok("acls deny User:bob All --topic * --host 10.0.0.7");
            shell.ok("acls allow alice Describe --cluster");

            assertThat(shell.rows("acls list --topic orders"))
                    .map(row -> row.getString("permission") + " " + row.getString("principal") + " "
                            + row.getString("operation"))
                    .containsExactly("Deny User:bob All", "Allow User:alice DescribeConfigs", "Allow User:alice Read");
            assertThat(shell.fails(2, "acls allow alice Any --group g")).contains("Read, Write");
            assertThat(shell.fails(1, "acls allow alice Read --group a/b")).contains("slash");
            assertThat(shell.fails(2, "acls remove alice")).contains("--yes");
            shell.fails(4, "acls remove alice --topic ord --yes");

            shell.ok("acls remove alice --topic ord --prefixed --operation Read --yes");
            assertThat(shell.rows("acls list --principal alice")).hasSize(2);
            shell.ok("acls remove alice --yes");
            assertThat(shell.rows("acls list"))
                    .map(row -> row.getString("host"))
                    .containsExactly("10.0.0.7");
        }
    }

    @Test
    void withAclsOffNoneIsAccepted() {
        try (var cluster = LocalCluster.start(1)) {
            var shell = new Shell(cluster.bootstrapServers());
            for (String line : List.of("acls list", "acls allow alice Read --topic t")) {
                assertThat(shell.fails(1, line)).contains("authorizer.class.name");
            }
        }
    }
}
