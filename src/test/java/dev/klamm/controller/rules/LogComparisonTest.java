package dev.klamm.controller.rules;

import static dev.klamm.metadata.PartitionInfo.NO_LEADER;
import static org.assertj.core.api.Assertions.assertThat;

import dev.klamm.zookeeper.znode.UntrustedZnode;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LogComparisonTest {
    /** A log is written as the leader epoch of each record, or as ? if there is no response. Broker 0 is favoured. */
    @ParameterizedTest(name = "{4}")
    @CsvSource({
        "111, 111, 111, 0, of equals the favoured one leads",
        "'', 11, 112, 2, the longest replaces an empty one",
        "11, 1112, 111, 1, one that goes on in a later epoch has the whole log",
        "111, 1122, 11, 0, one that differs from the favoured log does not lead for its later epoch",
        "112, 1111, 11, 0, one that stayed in an earlier epoch does not lead for its length",
        "111, 111, ?, " + NO_LEADER + ", a missing response is awaited"
    })
    void mostCompleteLogLeads(String first, String second, String third, int leader, String reason) {
        var facts = new Logs(List.of(first, second, third));

        assertThat(LogComparison.mostComplete(facts.replicas(), List.of(0), PartitionRules.NEW, facts))
                .as(reason)
                .isEqualTo(leader);
    }

    private record Logs(List<String> logs) implements ReplicaFacts {
        @Override
        public List<Integer> replicas() {
            return IntStream.range(0, logs.size()).boxed().toList();
        }

        @Override
        public LogEnd logEnd(int broker, int leaderEpoch) {
            String log = logs.get(broker);
            if (log.equals("?")) {
                return null;
            }
            int end = (int)
                    log.chars().filter(digit -> digit - '0' <= leaderEpoch).count();
            return new LogEnd(end == 0 ? -1 : log.charAt(end - 1) - '0', end);
        }

        @Override
        public int minIsr() {
            return 1;
        }

        @Override
        public boolean allowsUncleanElection() {
            return false;
        }

        @Override
        public ReplicaState stateOf(int broker) {
            return ReplicaState.ONLINE;
        }

        @Override
        public UntrustedZnode markOf(int broker) {
            return null;
        }

        @Override
        public long brokerEpoch(int broker) {
            return 1;
        }
    }
}
