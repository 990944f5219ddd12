package dev.klamm.zookeeper.server;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.klamm.config.EnsembleMember;
import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The members of the embedded ensemble, which it keeps in a znode of its own. {@code zookeeper.embedded.servers} only
 * founds an ensemble and gives addresses, so no edit of it can make a second majority.
 *
 * <p>It changes as in Raft's single-server changes, under three rules:
 *
 * <ol>
 *   <li>A change adds or removes one member, so each majority before it overlaps each majority after it.
 *   <li>A leader proposes a change only once it has applied the last one, and from then on counts by that.
 *   <li>A member leads only under the membership in its own data. It may vote and follow under any.
 * </ol>
 *
 * <p>A serving member counts by a change once it applies it, and an electing one as soon as its log has it. A new
 * leader serves only after a majority has taken its history, so a change that it lacks can no longer win an election.
 *
 * <p>ZooKeeper's own reconfiguration keeps the membership in a file beside the log, with no checksum, fixes the
 * addresses for all members, and takes its orders from clients.
 *
 * @param version the number of changes, and so the znode's version
 * @param members in the order of their ids
 * @param former the entries of the latest members that were removed
 */
public record EnsembleMembership(int version, List<EnsembleMember> members, List<EnsembleMember> former) {
    /** Its ACL, and its parent's, let no client change or delete it. */
    public static final String PATH = "/zookeeper/klamm/ensemble";

    private static final int MAX_FORMER = 32;

    public EnsembleMembership {
        members = members.stream()
                .sorted(Comparator.comparingInt(EnsembleMember::brokerId))
                .toList();
    }

    public static EnsembleMembership foundedBy(List<EnsembleMember> listed) {
        return new EnsembleMembership(0, listed, List.of());
    }

    /** Empty for a znode that no leader has written. */
    public static Optional<EnsembleMembership> parse(byte[] znode) {
        try {
            return Optional.of(fromJson(new JsonObject(new String(znode, UTF_8))));
        } catch (RuntimeException malformed) {
            return Optional.empty();
        }
    }

    static EnsembleMembership fromJson(JsonObject json) {
        return new EnsembleMembership(
                json.getInteger("changes"),
                membersIn(json.getJsonArray("members")),
                membersIn(json.getJsonArray("former")));
    }

    JsonObject toJson() {
        return JsonObject.of("changes", version, "members", entriesOf(members), "former", entriesOf(former));
    }

    public List<Integer> ids() {
        return members.stream().map(EnsembleMember::brokerId).toList();
    }

    public Optional<EnsembleMember> member(int id) {
        return members.stream().filter(member -> member.brokerId() == id).findAny();
    }

    int majority() {
        return members.size() / 2 + 1;
    }

    /** Whether the server with this entry was removed, and another has its id now. */
    boolean hasReplaced(EnsembleMember server) {
        return former.contains(server) && member(server.brokerId()).isPresent();
    }

    boolean counts(EnsembleMember server) {
        return !former.contains(server) && member(server.brokerId()).isPresent();
    }

    /** A broker's list says where it reaches a member, unless it names an address that the member has left. */
    public EnsembleMembership withAddressesOf(List<EnsembleMember> listed) {
        List<EnsembleMember> reachable = members.stream()
                .map(member -> listed.stream()
                        .filter(entry -> entry.brokerId() == member.brokerId() && !former.contains(entry))
                        .findAny()
                        .orElse(member))
                .toList();
        return new EnsembleMembership(version, reachable, former);
    }

    EnsembleMembership with(EnsembleMember added) {
        return new EnsembleMembership(
                version + 1,
                Stream.concat(members.stream(), Stream.of(added)).toList(),
                former.stream().filter(entry -> !entry.equals(added)).toList());
    }

    EnsembleMembership without(EnsembleMember removed) {
        return new EnsembleMembership(
                version + 1,
                members.stream().filter(member -> !member.equals(removed)).toList(),
                Stream.concat(Stream.of(removed), former.stream())
                        .limit(MAX_FORMER)
                        .toList());
    }

    /** As the value of {@code zookeeper.embedded.servers}. */
    public String toSetting() {
        return members.stream().map(EnsembleMember::toString).collect(joining(","));
    }

    private static JsonArray entriesOf(List<EnsembleMember> members) {
        return new JsonArray(members.stream().map(EnsembleMember::toString).toList());
    }

    private static List<EnsembleMember> membersIn(JsonArray entries) {
        return entries.stream()
                .map(entry -> EnsembleMember.parse((String) entry).orElseThrow())
                .toList();
    }
}
