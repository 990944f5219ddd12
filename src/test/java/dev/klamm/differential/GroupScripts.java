package dev.klamm.differential;

import java.util.List;
import org.apache.kafka.common.protocol.Errors;

/** Classic groups. */
final class GroupScripts {
    static final String JOIN =
            "GroupId: 'group~', SessionTimeoutMs: 120000, RebalanceTimeoutMs: 120000, ProtocolType: 'test', "
                    + "Protocols: [{Name: 'first', Metadata: 'one'}, {Name: 'second', Metadata: 'two'}], MemberId: ?";
    static final String MEMBER = "GroupId: 'group~', MemberId: ?, GenerationId: ?";

    private static final String LEAVE = "GroupId: 'group~', MemberId: ?, Members: [{MemberId: ?}]";

    private GroupScripts() {}

    static void finding(ScriptRun c) {
        for (int type : new int[] {0, 1, 9}) {
            c.ask("type " + type, "FindCoordinator", "KeyType: ?, Key: 'a', CoordinatorKeys: ['a', 'b', 'a']", type);
            c.ask(
                    "an empty key of type " + type,
                    "FindCoordinator",
                    "KeyType: ?, Key: '', CoordinatorKeys: ['']",
                    type);
        }
        c.ask("no keys", "FindCoordinator", "CoordinatorKeys: []");
    }

    static void absentGroups(ScriptRun c) {
        for (String group : List.of("absent~", "")) {
            String which = group.isEmpty() ? "an empty group id" : "a missing group";
            c.ask(which, "Heartbeat", "GroupId: ?, MemberId: 'nobody'", group);
            c.ask(which, "SyncGroup", "GroupId: ?, MemberId: 'nobody'", group);
            c.ask(which, "LeaveGroup", "GroupId: ?, MemberId: 'nobody', Members: [{MemberId: 'nobody'}]", group);
            c.ask(which, "JoinGroup", JOIN + ", GroupId: ?", "nobody", group);
            c.ask(which, "DescribeGroups", "Groups: [?], IncludeAuthorizedOperations: true", group);
            c.ask(which, "DeleteGroups", "GroupsNames: [?]", group);
            c.ask(which, "OffsetDelete", "GroupId: ?, Topics: [{Name: 'missing', Partitions: [{}]}]", group);
        }
        for (String flaw :
                List.of("SessionTimeoutMs: 1", "SessionTimeoutMs: 2000000000", "Protocols: []", "ProtocolType: ''")) {
            c.ask(flaw, "JoinGroup", JOIN + ", " + flaw, "");
        }
        c.ask("a group that nobody could join", "DescribeGroups", "Groups: ['group~']");
    }

    static void rebalancing(ScriptRun c) {
        Object leader = c.ask("a first member", "JoinGroup", JOIN, introduce(c)).first("MemberId");
        look(c, "a group that waits for its assignment");
        c.ask("before the assignment", "Heartbeat", MEMBER, leader, 1);
        c.ask("a wrong generation", "SyncGroup", MEMBER, leader, 2);
        c.ask("an unknown member", "SyncGroup", MEMBER, "nobody", 1);
        if (c.version("SyncGroup") >= 5) {
            c.ask(
                    "a wrong protocol",
                    "SyncGroup",
                    MEMBER + ", ProtocolType: 'test', ProtocolName: 'second'",
                    leader,
                    1);
            c.ask("a wrong type", "SyncGroup", MEMBER + ", ProtocolType: 'other', ProtocolName: 'first'", leader, 1);
        }
        String sync = MEMBER + ", ProtocolType: 'test', ProtocolName: 'first'";
        c.ask("the leader", "SyncGroup", sync + ", Assignments: [{MemberId: ?, Assignment: 'all'}]", leader, 1, leader);
        c.ask("a repeat", "SyncGroup", sync, leader, 1);
        look(c, "a stable group");
        c.ask("a stable group", "Heartbeat", MEMBER, leader, 1);
        c.ask("a wrong generation", "Heartbeat", MEMBER, leader, 0);
        c.ask("an unknown member", "Heartbeat", MEMBER, "nobody", 1);
        c.ask("an unknown member", "JoinGroup", JOIN, "nobody");
        c.ask("another type", "JoinGroup", JOIN + ", ProtocolType: 'other'", "");
        c.ask("no protocol in common", "JoinGroup", JOIN + ", Protocols: [{Name: 'third'}]", "");
        c.ask("a group with members", "DeleteGroups", "GroupsNames: ['group~']");
        c.ask(
                "a group of another type",
                "OffsetDelete",
                "GroupId: 'group~', Topics: [{Name: '__consumer_offsets', Partitions: [{}]}]");

        ScriptRun.Held joining = c.begin("a second member", "JoinGroup", JOIN, introduce(c));
        c.await(response -> response.has(Errors.REBALANCE_IN_PROGRESS), "Heartbeat", 4, MEMBER, leader, 1);
        c.ask("during a rebalance", "Heartbeat", MEMBER, leader, 1);
        c.ask("during a rebalance", "SyncGroup", sync, leader, 1);
        look(c, "a group that rebalances");
        c.ask("the leader again", "JoinGroup", JOIN, leader);
        Object follower = joining.await().first("MemberId");
        ScriptRun.Held syncing = c.begin("a member that gets nothing", "SyncGroup", sync, follower, 2);
        c.ask(
                "the leader",
                "SyncGroup",
                sync + ", Assignments: [{MemberId: ?, Assignment: 'all'}, {MemberId: 'nobody'}]",
                leader,
                2,
                leader);
        syncing.await();
        c.ask("a follower that has not changed", "JoinGroup", JOIN, follower);
        c.ask("an unknown member", "LeaveGroup", LEAVE, "nobody", "nobody");
        c.ask("the leader", "LeaveGroup", LEAVE, leader, leader);
        c.ask("the heir", "JoinGroup", JOIN, follower);
        c.ask("the last member", "LeaveGroup", LEAVE, follower, follower);
        look(c, "an empty group");
        c.ask("an empty group", "Heartbeat", MEMBER, follower, 3);
        c.ask("an empty group", "DeleteGroups", "GroupsNames: ['group~', 'group~']");
        look(c, "a deleted group");
    }

    static void staticMembers(ScriptRun c) {
        if (c.version("JoinGroup") < 5) {
            return;
        }
        String instance = ", GroupInstanceId: 'pod'";
        String sync = MEMBER + instance
                + ", ProtocolType: 'test', ProtocolName: 'first', Assignments: [{MemberId: ?, Assignment: 'all'}]";
        Object old = c.ask("a static member", "JoinGroup", JOIN + instance, "").first("MemberId");
        c.ask("a static member", "SyncGroup", sync, old, 1, old);
        Object successor = c.ask("a static member that restarted", "JoinGroup", JOIN + instance, "")
                .first("MemberId");
        c.ask("a replaced member", "Heartbeat", MEMBER + instance, old, 1);
        c.ask("a replaced member", "SyncGroup", sync, old, 1, old);
        c.ask("a replaced member", "JoinGroup", JOIN + instance, old);
        c.ask("an unknown instance", "Heartbeat", MEMBER + ", GroupInstanceId: 'other'", successor, 1);
        c.ask("an unknown instance", "JoinGroup", JOIN + ", GroupInstanceId: 'other'", successor);
        look(c, "a static member");
        c.ask(
                "instances",
                "LeaveGroup",
                "GroupId: 'group~', MemberId: ?, Members: [{MemberId: ?, GroupInstanceId: 'pod'}, {GroupInstanceId: 'other'}, {GroupInstanceId: 'pod'}]",
                successor,
                old);
        c.ask("nobody", "LeaveGroup", "GroupId: 'group~'");
    }

    /** The member id with which a new member's JoinGroup is accepted. */
    private static Object introduce(ScriptRun c) {
        return c.version("JoinGroup") < 4
                ? ""
                : c.ask("no member id yet", "JoinGroup", JOIN, "").first("MemberId");
    }

    private static void look(ScriptRun c, String label) {
        c.ask(label, "DescribeGroups", "Groups: ['group~']");
        c.ask(label, "ListGroups", "");
        for (String filter : List.of(
                "StatesFilter: ['Stable', 'empty']",
                "StatesFilter: ['Odd']",
                "TypesFilter: ['Classic']",
                "TypesFilter: ['consumer']")) {
            c.ask(label + ", " + filter, "ListGroups", filter);
        }
    }
}
