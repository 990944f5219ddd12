package dev.klamm.api.group;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;
import static org.awaitility.Awaitility.await;

import dev.klamm.api.group.GroupRequests.Fetched;
import dev.klamm.protocol.Api;
import dev.klamm.protocol.Apis;
import dev.klamm.testing.Clients;
import dev.klamm.testing.LocalCluster;
import dev.klamm.testing.WireClient;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.message.ConsumerGroupDescribeRequestData;
import org.apache.kafka.common.message.DescribeGroupsResponseData.DescribedGroup;
import org.apache.kafka.common.message.DescribeGroupsResponseData.DescribedGroupMember;
import org.apache.kafka.common.message.FindCoordinatorRequestData;
import org.apache.kafka.common.message.FindCoordinatorResponseData;
import org.apache.kafka.common.message.FindCoordinatorResponseData.Coordinator;
import org.apache.kafka.common.message.JoinGroupRequestData;
import org.apache.kafka.common.message.JoinGroupResponseData;
import org.apache.kafka.common.message.JoinGroupResponseData.JoinGroupResponseMember;
import org.apache.kafka.common.message.ListGroupsRequestData;
import org.apache.kafka.common.message.ListGroupsResponseData.ListedGroup;
import org.apache.kafka.common.message.MetadataRequestData;
import org.apache.kafka.common.message.OffsetDeleteResponseData.OffsetDeleteResponsePartition;
import org.apache.kafka.common.protocol.Errors;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Every version of every group request, on the wire. */
class GroupVersionsTest {
    /** Version 0 keeps its offsets in ZooKeeper, which OldClientsTest covers. */
    private static final int FIRST_ON_COORDINATOR = 1;

    private static LocalCluster cluster;
    private static int port;
    private static Uuid topicId;
    private static WireClient client;

    private final GroupRequests group = new GroupRequests(client, topicId);

    @BeforeAll
    static void start() {
        cluster = LocalCluster.start(1);
        cluster.clients().createTopic(GroupRequests.TOPIC, 3, 1);
        port = Integer.parseInt(cluster.bootstrapServers().replaceFirst(".*:", ""));
        client = new WireClient(port);
        topicId = client.send(Apis.METADATA, new MetadataRequestData().setTopics(null))
                .topics()
                .find(GroupRequests.TOPIC)
                .topicId();
        await().atMost(Clients.TIMEOUT).until(() -> find(0, "first").errorCode() == 0);
        await().atMost(Clients.TIMEOUT)
                .until(() -> client.send(Apis.LIST_GROUPS, new ListGroupsRequestData())
                                .errorCode()
                        == 0);
    }

    @AfterAll
    static void stop() {
        client.close();
        cluster.close();
    }

    @TestFactory
    Stream<DynamicTest> findCoordinatorNamesThisBroker() {
        return inEveryVersion(
                Apis.FIND_COORDINATOR,
                (group, version) -> assertThat(find(version, group.groupId))
                        .extracting(Coordinator::errorCode, Coordinator::host, Coordinator::port)
                        .containsExactly((short) 0, "127.0.0.1", port));
    }

    @ParameterizedTest
    @CsvSource({"1, NONE", "2, NONE", "3, NONE", "4, ''"})
    void aFoundCoordinatorComesWithKafkasMessage(int version, String message) {
        assertThat(find(version, group.groupId).errorMessage()).isEqualTo(message);
    }

    @TestFactory
    Stream<DynamicTest> joinRequiresAMemberIdOnlyFromVersionFour() {
        return inEveryVersion(Apis.JOIN_GROUP, (group, version) -> {
            if (version >= 4) {
                JoinGroupResponseData first = group.join(version);
                assertThat(first.errorCode()).isEqualTo(Errors.MEMBER_ID_REQUIRED.code());
                assertThat(first.protocolName()).isEqualTo(version >= 7 ? null : "");
            }
            JoinGroupResponseData joined = group.join(version);

            assertThat(joined.errorCode()).isZero();
            assertThat(joined.generationId()).isEqualTo(1);
            assertThat(joined.protocolName()).isEqualTo("sessioned");
            assertThat(joined.leader()).isEqualTo(joined.memberId()).startsWith(WireClient.CLIENT_ID + "-");
            assertThat(joined.members())
                    .extracting(JoinGroupResponseMember::metadata)
                    .containsExactly(GroupRequests.METADATA);
        });
    }

    @Test
    void aBadJoinGetsTheErrorThatNamesItsFault() {
        assertThat(joinError(group.joinRequest().setGroupId(""))).isEqualTo(Errors.INVALID_GROUP_ID);
        assertThat(joinError(group.joinRequest().setSessionTimeoutMs(1))).isEqualTo(Errors.INVALID_SESSION_TIMEOUT);
        assertThat(joinError(group.joinRequest().setMemberId("ghost"))).isEqualTo(Errors.UNKNOWN_MEMBER_ID);
        assertThat(joinError(group.joinRequest().setProtocolType(""))).isEqualTo(Errors.INCONSISTENT_GROUP_PROTOCOL);
    }

    @TestFactory
    Stream<DynamicTest> syncHandsOutTheAssignment() {
        return inEveryVersion(Apis.SYNC_GROUP, (group, version) -> {
            assertThat(client.send(Apis.SYNC_GROUP, version, group.syncRequest())
                            .errorCode())
                    .isEqualTo(Errors.UNKNOWN_MEMBER_ID.code());
            group.join(3);

            assertThat(client.send(Apis.SYNC_GROUP, version, group.syncRequest())
                            .assignment())
                    .isEqualTo(GroupRequests.ASSIGNMENT);
            short inconsistent = version >= 5 ? Errors.INCONSISTENT_GROUP_PROTOCOL.code() : 0;
            for (String wrong : new String[] {null, "other"}) {
                assertThat(client.send(
                                        Apis.SYNC_GROUP,
                                        version,
                                        group.syncRequest().setProtocolName(wrong))
                                .errorCode())
                        .isEqualTo(inconsistent);
            }
        });
    }

    @TestFactory
    Stream<DynamicTest> heartbeatKnowsItsMembers() {
        return inEveryVersion(Apis.HEARTBEAT, (group, version) -> {
            assertThat(group.heartbeat(version)).isEqualTo(Errors.UNKNOWN_MEMBER_ID);
            assertThat(group.stabilize().heartbeat(version)).isEqualTo(Errors.NONE);
        });
    }

    @TestFactory
    Stream<DynamicTest> leaveEmptiesTheGroup() {
        return inEveryVersion(Apis.LEAVE_GROUP, (group, version) -> {
            assertThat(group.leave(version)).isEqualTo(Errors.UNKNOWN_MEMBER_ID);
            assertThat(group.stabilize().leave(version)).isEqualTo(Errors.NONE);
            assertThat(group.leave(version)).isEqualTo(Errors.UNKNOWN_MEMBER_ID);
            assertThat(group.describe(5).groupState()).isEqualTo("Empty");
        });
    }

    @TestFactory
    Stream<DynamicTest> commitRefusesBadPartitionsAloneAndDefaultsTheMetadata() {
        return fromVersion(FIRST_ON_COORDINATOR, Apis.OFFSET_COMMIT, (group, version) -> {
            Optional<String> longest = Optional.of("x".repeat(4096));
            Optional<String> tooLong = Optional.of("x".repeat(4097));
            int epoch = version >= 6 ? 7 : -1;

            assertThat(group.commit(version, Map.of(0, Optional.empty(), 1, longest, 2, tooLong, 3, longest)))
                    .isEqualTo(Map.of(
                            0,
                            Errors.NONE,
                            1,
                            Errors.NONE,
                            2,
                            Errors.OFFSET_METADATA_TOO_LARGE,
                            3,
                            Errors.UNKNOWN_TOPIC_OR_PARTITION));
            assertThat(group.fetch(9))
                    .containsExactlyInAnyOrder(
                            new Fetched(0, 42, epoch, "", 0), new Fetched(1, 42, epoch, longest.get(), 0));
        });
    }

    @TestFactory
    Stream<DynamicTest> fetchListsEveryRequestedPartition() {
        return fromVersion(FIRST_ON_COORDINATOR, Apis.OFFSET_FETCH, (group, version) -> {
            var committed = new Fetched(0, 42, version >= 5 ? 7 : -1, "note", 0);
            assertThat(group.fetch(version, 0)).containsExactly(new Fetched(0, -1, -1, "", 0));

            assertThat(group.withOffset().fetch(version, 0, 1, 99))
                    .containsExactlyInAnyOrder(
                            committed, new Fetched(1, -1, -1, "", 0), new Fetched(99, -1, -1, "", 0));
            if (version >= 2) {
                assertThat(group.fetch(version)).containsExactly(committed);
            }
        });
    }

    @TestFactory
    Stream<DynamicTest> describeShowsMetadataAndAssignmentsOnlyWhileStable() {
        return inEveryVersion(Apis.DESCRIBE_GROUPS, (group, version) -> {
            var expected = new DescribedGroup()
                    .setGroupId(group.groupId)
                    .setGroupState("Dead")
                    .setAuthorizedOperations(version >= 6 ? 3400 : version >= 3 ? 328 : Integer.MIN_VALUE);
            if (version < 6) {
                assertThat(group.describe(version)).isEqualTo(expected);
            } else {
                assertThat(group.describe(version).errorCode()).isEqualTo(Errors.GROUP_ID_NOT_FOUND.code());
            }

            group.join(3);
            var member = new DescribedGroupMember()
                    .setMemberId(group.memberId())
                    .setClientId(WireClient.CLIENT_ID)
                    .setClientHost("/127.0.0.1");
            expected.setGroupState("CompletingRebalance")
                    .setProtocolType("connect")
                    .setMembers(List.of(member));
            assertThat(group.describe(version)).isEqualTo(expected);

            client.send(Apis.SYNC_GROUP, group.syncRequest());
            member.setMemberMetadata(GroupRequests.METADATA).setMemberAssignment(GroupRequests.ASSIGNMENT);
            assertThat(group.describe(version))
                    .isEqualTo(expected.setGroupState("Stable").setProtocolData("sessioned"));
        });
    }

    @TestFactory
    Stream<DynamicTest> listShowsTheFieldsOfItsVersion() {
        return inEveryVersion(Apis.LIST_GROUPS, (group, version) -> {
            var listed = new ListedGroup()
                    .setGroupId(group.stabilize().groupId)
                    .setProtocolType("connect")
                    .setGroupState(version >= 4 ? "Stable" : "")
                    .setGroupType(version >= 5 ? "classic" : "");

            assertThat(client.send(Apis.LIST_GROUPS, version, new ListGroupsRequestData())
                            .groups())
                    .contains(listed);
        });
    }

    @ParameterizedTest
    @CsvSource({"sTaBlE, Classic, true", "Empty, classic, false", "Stable, consumer, false"})
    void listFiltersByStateAndTypeInAnyCase(String state, String type, boolean listed) {
        group.stabilize();
        var request =
                new ListGroupsRequestData().setStatesFilter(List.of(state)).setTypesFilter(List.of(type));

        assertThat(client.send(Apis.LIST_GROUPS, request).groups().stream()
                        .anyMatch(each -> each.groupId().equals(group.groupId)))
                .isEqualTo(listed);
    }

    @TestFactory
    Stream<DynamicTest> deleteTakesOnlyEmptyGroups() {
        return inEveryVersion(Apis.DELETE_GROUPS, (group, version) -> {
            assertThat(group.delete(version)).isEqualTo(Errors.GROUP_ID_NOT_FOUND);
            assertThat(group.stabilize().withOffset().delete(version)).isEqualTo(Errors.NON_EMPTY_GROUP);
            group.leave(5);

            assertThat(group.delete(version)).isEqualTo(Errors.NONE);
            assertThat(group.fetch(9)).isEmpty();
        });
    }

    @Test
    void deletingTheLastOffsetOfAnEmptyGroupDeletesTheGroup() {
        assertThat(group.deleteOffsets(0).errorCode()).isEqualTo(Errors.GROUP_ID_NOT_FOUND.code());
        assertThat(group.stabilize().withOffset().deleteOffsets(0).errorCode())
                .isEqualTo(Errors.NON_EMPTY_GROUP.code());
        group.leave(5);

        assertThat(group.deleteOffsets(0, 1, 99)
                        .topics()
                        .find(GroupRequests.TOPIC)
                        .partitions())
                .extracting(OffsetDeleteResponsePartition::partitionIndex, result -> Errors.forCode(result.errorCode()))
                .containsExactlyInAnyOrder(
                        tuple(0, Errors.NONE), tuple(1, Errors.NONE), tuple(99, Errors.UNKNOWN_TOPIC_OR_PARTITION));
        assertThat(group.describe(5).groupState()).isEqualTo("Dead");
    }

    @Test
    void anUnknownTopicIdIsNamedAsSuch() {
        var lost = new GroupRequests(client, Uuid.randomUuid());

        assertThat(lost.commit(10, Map.of(0, Optional.empty()))).containsEntry(0, Errors.UNKNOWN_TOPIC_ID);
        assertThat(lost.fetch(10, 0)).containsExactly(new Fetched(0, -1, -1, "", Errors.UNKNOWN_TOPIC_ID.code()));
    }

    @ParameterizedTest
    @CsvSource({"8, ILLEGAL_GENERATION, UNSUPPORTED_VERSION", "9, GROUP_ID_NOT_FOUND, STALE_MEMBER_EPOCH"})
    void aCommitGetsOnlyErrorsThatItsVersionKnows(int version, Errors noGroup, Errors wrongEpoch) {
        assertThat(group.claiming(9).commit(version, Map.of(0, Optional.empty())))
                .containsEntry(0, noGroup);
        group.joinAsConsumer(1, "me");
        assertThat(group.claiming(9).commit(version, Map.of(0, Optional.empty())))
                .containsEntry(0, wrongEpoch);
    }

    @Test
    void onlyTheFirstConsumerHeartbeatVersionIsGivenItsMemberId() {
        assertThat(group.joinAsConsumer(1, "").errorCode()).isEqualTo(Errors.INVALID_REQUEST.code());

        var joined = group.joinAsConsumer(0, "");

        assertThat(joined.memberId()).isNotEmpty();
        assertThat(joined.assignment().topicPartitions())
                .singleElement()
                .extracting("topicId", "partitions")
                .containsExactly(topicId, List.of(0, 1, 2));
    }

    @TestFactory
    Stream<DynamicTest> eachDescribeKnowsOnlyItsOwnKindOfGroup() {
        return inEveryVersion(Apis.CONSUMER_GROUP_DESCRIBE, (modern, version) -> {
            modern.joinAsConsumer(1, "me");
            var classic = new GroupRequests(client, topicId).stabilize();
            var request =
                    new ConsumerGroupDescribeRequestData().setGroupIds(List.of(modern.groupId, classic.groupId, ""));

            assertThat(client.send(Apis.CONSUMER_GROUP_DESCRIBE, version, request)
                            .groups())
                    .extracting(each -> Errors.forCode(each.errorCode()), each -> each.groupState())
                    .containsExactly(
                            tuple(Errors.NONE, "Stable"),
                            tuple(Errors.GROUP_ID_NOT_FOUND, ""),
                            tuple(Errors.INVALID_GROUP_ID, ""));
            assertThat(modern.describe(6).errorCode()).isEqualTo(Errors.GROUP_ID_NOT_FOUND.code());
        });
    }

    private static Errors joinError(JoinGroupRequestData request) {
        return Errors.forCode(client.send(Apis.JOIN_GROUP, request).errorCode());
    }

    private static Coordinator find(int version, String groupId) {
        if (version >= 4) {
            var request = new FindCoordinatorRequestData().setCoordinatorKeys(List.of("other", groupId));
            List<Coordinator> found =
                    client.send(Apis.FIND_COORDINATOR, version, request).coordinators();
            assertThat(found).extracting(Coordinator::key).containsExactly("other", groupId);
            return found.get(1);
        }
        FindCoordinatorResponseData found =
                client.send(Apis.FIND_COORDINATOR, version, new FindCoordinatorRequestData().setKey(groupId));
        return new Coordinator()
                .setErrorCode(found.errorCode())
                .setErrorMessage(found.errorMessage())
                .setHost(found.host())
                .setPort(found.port());
    }

    /** Each version gets a group of its own. */
    private static Stream<DynamicTest> inEveryVersion(Api<?, ?> api, BiConsumer<GroupRequests, Integer> check) {
        return fromVersion(api.oldestVersion(), api, check);
    }

    private static Stream<DynamicTest> fromVersion(int first, Api<?, ?> api, BiConsumer<GroupRequests, Integer> check) {
        return IntStream.rangeClosed(first, api.latestVersion())
                .mapToObj(version -> DynamicTest.dynamicTest(
                        api + " v" + version, () -> check.accept(new GroupRequests(client, topicId), version)));
    }
}
