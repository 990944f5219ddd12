package dev.klamm.api.access;

import static dev.klamm.testing.AclCluster.done;
import static org.apache.kafka.common.protocol.Errors.CLUSTER_AUTHORIZATION_FAILED;
import static org.apache.kafka.common.protocol.Errors.GROUP_AUTHORIZATION_FAILED;
import static org.apache.kafka.common.protocol.Errors.TOPIC_AUTHORIZATION_FAILED;
import static org.apache.kafka.common.protocol.Errors.TRANSACTIONAL_ID_AUTHORIZATION_FAILED;
import static org.assertj.core.api.Assertions.assertThat;

import dev.klamm.protocol.Api;
import dev.klamm.protocol.Apis;
import dev.klamm.protocol.ProtocolTestAccess;
import dev.klamm.testing.AclCluster;
import dev.klamm.testing.WireClient;
import java.lang.reflect.Modifier;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.acl.AclBindingFilter;
import org.apache.kafka.common.message.ApiVersionsRequestData;
import org.apache.kafka.common.protocol.Errors;
import org.assertj.core.api.SoftAssertions;
import org.junit.jupiter.api.Test;

/** Sends every version of every advertised request as a user with no rights. */
class NoRightsTest {
    /** The name of a topic, a group and a transactional id, all of which exist. */
    private static final String SECRET = "secret";

    private static final Pattern ERROR_CODE = Pattern.compile("[eE]rrorCode=(-?[1-9]\\d*)");
    private static final Set<String> BEFORE_LOGIN = Set.of("ApiVersions", "SaslHandshake", "SaslAuthenticate");

    /** A request that is not listed here must get CLUSTER_AUTHORIZATION_FAILED. */
    private static final Map<Errors, String> REFUSALS = Map.of(
            TOPIC_AUTHORIZATION_FAILED,
            "Produce Fetch ListOffsets Metadata CreateTopics DeleteTopics DeleteRecords OffsetForLeaderEpoch DescribeConfigs AlterConfigs IncrementalAlterConfigs CreatePartitions DescribeProducers DescribeTopicPartitions",
            GROUP_AUTHORIZATION_FAILED,
            "OffsetCommit OffsetFetch FindCoordinator JoinGroup Heartbeat LeaveGroup SyncGroup DescribeGroups DeleteGroups OffsetDelete ConsumerGroupHeartbeat ConsumerGroupDescribe ShareGroupHeartbeat ShareGroupDescribe DescribeShareGroupOffsets AlterShareGroupOffsets DeleteShareGroupOffsets ShareFetch ShareAcknowledge StreamsGroupHeartbeat StreamsGroupDescribe StreamsGroupTopologyDescriptionUpdate",
            TRANSACTIONAL_ID_AUTHORIZATION_FAILED,
            "InitProducerId AddPartitionsToTxn AddOffsetsToTxn EndTxn TxnOffsetCommit DescribeTransactions",
            Errors.DELEGATION_TOKEN_REQUEST_NOT_ALLOWED,
            "CreateDelegationToken RenewDelegationToken ExpireDelegationToken DescribeDelegationToken",
            Errors.NONE,
            "ListGroups ListTransactions DescribeCluster GetTelemetrySubscriptions");

    @Test
    void everyRequestIsRefusedWithKafkasErrorAndChangesNothing() throws Exception {
        try (var guarded = new AclCluster(1, Map.of());
                var client = new WireClient(guarded.openPort(1))) {
            Admin root = guarded.root();
            var partition = new TopicPartition(SECRET, 0);
            Uuid id = done(root.createTopics(List.of(new NewTopic(SECRET, 1, (short) 1)))
                    .topicId(SECRET));
            done(root.alterConsumerGroupOffsets(SECRET, Map.of(partition, new OffsetAndMetadata(7)))
                    .all());
            done(root.fenceProducers(List.of(SECRET)).all());

            Map<Short, Api<?, ?>> declared =
                    ProtocolTestAccess.apis().stream().collect(Collectors.toMap(Api::key, api -> api));
            var softly = new SoftAssertions();
            for (var advertised : client.send(Apis.API_VERSIONS, 0, new ApiVersionsRequestData())
                    .apiKeys()) {
                Api<?, ?> api = declared.get(advertised.apiKey());
                for (short version = advertised.minVersion();
                        version <= advertised.maxVersion() && !BEFORE_LOGIN.contains(api.name());
                        version++) {
                    // A request of telemetry is throttled if it is repeated at once.
                    for (int replicaId : api.name().contains("Telemetry") ? List.of(-1) : List.of(-1, 2)) {
                        Object request = new SampleRequests(SECRET, id, replicaId).of(api, version);
                        String response = send(client, api, version, request);
                        Errors expected = refusalOf(api.name(), version);
                        softly.assertThat(errorsIn(response))
                                .as("%s v%d: %s", api, version, response)
                                .isEqualTo(expected == Errors.NONE ? Set.of() : Set.of(expected));
                        if (expected == Errors.NONE) {
                            softly.assertThat(response).doesNotContain(SECRET);
                        }
                    }
                }
            }
            softly.assertAll();

            assertThat(done(root.listTopics().names())).containsExactly(SECRET);
            assertThat(done(root.listOffsets(Map.of(partition, OffsetSpec.latest()))
                                    .partitionResult(partition))
                            .offset())
                    .isZero();
            assertThat(done(root.listConsumerGroupOffsets(SECRET).partitionsToOffsetAndMetadata()))
                    .containsEntry(partition, new OffsetAndMetadata(7));
            assertThat(done(root.describeAcls(AclBindingFilter.ANY).values())).isEmpty();
        }
    }

    /** The compiler enforces this while {@code authorize} has no default, and the registry takes only an ApiHandler. */
    @Test
    void aHandlerWithoutAuthorizationCannotBeRegistered() throws Exception {
        var authorize = ApiHandler.class.getMethod("authorize", Object.class, AccessContext.class);
        assertThat(Modifier.isAbstract(authorize.getModifiers())).isTrue();
        assertThat(AuditedHandler.class.getDeclaredMethods()).noneMatch(method -> method.isDefault());
        assertThat(HandlerRegistry.class.getDeclaredMethods())
                .filteredOn(method -> method.getParameterCount() > 0)
                .singleElement()
                .satisfies(add -> assertThat(add.getParameterTypes()).containsExactly(Api.class, ApiHandler.class));
    }

    private static Errors refusalOf(String api, short version) {
        if (api.equals("Produce") && version >= 3) {
            return TRANSACTIONAL_ID_AUTHORIZATION_FAILED;
        } else if (api.equals("AddPartitionsToTxn") && version >= 4) {
            return CLUSTER_AUTHORIZATION_FAILED;
        } else if (api.equals("PushTelemetry")) {
            return Errors.UNKNOWN_SUBSCRIPTION_ID; // It needs no rights, but the id of a subscription.
        } else if (api.equals("DescribeLogDirs") && version < 3) {
            return Errors.NONE; // These versions have no top-level error, and list no directory.
        }
        return REFUSALS.entrySet().stream()
                .filter(refusal -> List.of(refusal.getValue().split(" ")).contains(api))
                .map(Map.Entry::getKey)
                .findAny()
                .orElse(CLUSTER_AUTHORIZATION_FAILED);
    }

    @SuppressWarnings("unchecked") // A sample has the type of its API.
    private static <Q> String send(WireClient client, Api<Q, ?> api, short version, Object request) {
        try {
            return client.send(api, version, (Q) request).toString();
        } catch (RuntimeException e) {
            throw new AssertionError(api + " v" + version + " got no response", e);
        }
    }

    private static Set<Errors> errorsIn(String response) {
        return ERROR_CODE
                .matcher(response)
                .results()
                .map(match -> Errors.forCode(Short.parseShort(match.group(1))))
                .collect(Collectors.toSet());
    }
}
