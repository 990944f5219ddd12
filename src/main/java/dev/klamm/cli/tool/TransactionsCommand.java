package dev.klamm.cli.tool;

import static dev.klamm.ops.plan.KafkaClusterAdmin.await;
import static java.util.Comparator.comparing;

import dev.klamm.ops.PartitionLists;
import dev.klamm.ops.PartitionName;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.apache.kafka.clients.admin.TransactionDescription;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
        name = "transactions",
        description = "Show transactional producers, and abort what they have open.",
        subcommands = AbortTransactionCommand.class)
record TransactionsCommand(CommandSession session) {
    record Summary(String transactionalId, String state, long producerId, int coordinator) {}

    record Details(
            String transactionalId,
            String state,
            long producerId,
            int producerEpoch,
            int coordinator,
            long timeoutMs,
            @Nullable Instant started,
            List<PartitionName> partitions) {}

    @Command(description = "List the transactional ids and their states.")
    void list() {
        List<Summary> rows = new ArrayList<>();
        await(session.admin().listTransactions().allByBrokerId())
                .forEach((broker, listings) -> listings.forEach(each -> rows.add(
                        new Summary(each.transactionalId(), each.state().toString(), each.producerId(), broker))));
        rows.sort(comparing(Summary::transactionalId));
        session.print(rows, "There are no transactional producers, or none that you may see.");
    }

    @Command(description = "Show a transaction and the partitions that it has written to.")
    void describe(@Parameters(paramLabel = "TRANSACTIONAL_ID") String id) {
        TransactionDescription found =
                await(session.admin().describeTransactions(List.of(id)).description(id));
        long startedMs = found.transactionStartTimeMs().orElse(-1);
        session.print(new Details(
                id,
                found.state().toString(),
                found.producerId(),
                found.producerEpoch(),
                found.coordinatorId(),
                found.transactionTimeoutMs(),
                startedMs < 0 ? null : Instant.ofEpochMilli(startedMs),
                found.topicPartitions().stream()
                        .sorted(PartitionLists.BY_NAME)
                        .map(PartitionName::of)
                        .toList()));
    }
}
