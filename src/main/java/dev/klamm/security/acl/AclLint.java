package dev.klamm.security.acl;

import static dev.klamm.security.acl.ParsedAcl.ANY_HOST;
import static org.apache.kafka.common.acl.AclPermissionType.ALLOW;
import static org.apache.kafka.common.resource.PatternType.PREFIXED;
import static org.apache.kafka.common.resource.ResourcePattern.WILDCARD_RESOURCE;

import io.netty.util.NetUtil;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.common.acl.AccessControlEntry;
import org.apache.kafka.common.acl.AclBinding;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.quota.ClientQuotaEntity;
import org.apache.kafka.common.resource.ResourcePattern;
import org.apache.kafka.common.resource.ResourceType;
import org.jspecify.annotations.Nullable;

/**
 * Finds mistakes in an ACL, a quota or a user name that keep it from matching what its author meant. Brokers compare
 * names exactly, and Kafka's requests store any text, so the dashboard and the command line check their input here.
 */
public final class AclLint {
    private static final String USER = "User:";
    private static final Pattern TOPIC_NAME = Pattern.compile("[a-zA-Z0-9._-]{1,249}");
    /** A wildcard certificate's subject or common name, such as {@code CN=*.example.com}. Its star is no mistake. */
    private static final Pattern WILDCARD_SUBJECT = Pattern.compile("([^*]*=)?\\*\\.[^*]+");

    private static final Pattern SPACE_AFTER_COMMA_IN_SUBJECT = Pattern.compile("(?<!\\\\), ++[A-Za-z]++=");
    private static final Pattern SECOND_PRINCIPAL = Pattern.compile("[,; ]User:");
    /** Invisible letters and marks that Unicode classifies as neither space nor format. */
    private static final String BLANK_LETTERS = "\u034F\u115F\u1160\u2800\u3164\uFE0E\uFE0F\uFFA0";

    private AclLint() {}

    /** Corrects unambiguous mistakes: surrounding blanks, a missing {@code User:}, an IPv6 address's spelling. */
    public static AclBinding corrected(AclBinding acl) {
        ResourcePattern pattern = acl.pattern();
        AccessControlEntry entry = acl.entry();
        return new AclBinding(
                new ResourcePattern(pattern.resourceType(), trimmed(pattern.name()), pattern.patternType()),
                new AccessControlEntry(
                        correctedPrincipal(entry.principal()),
                        correctedHost(entry.host()),
                        entry.operation(),
                        entry.permissionType()));
    }

    public static String correctedPrincipal(String principal) {
        String text = trimmed(principal);
        if (text.startsWith(USER)) {
            return USER + trimmed(text.substring(USER.length()));
        }
        return text.contains(":") ? text : USER + text;
    }

    public static String correctedHost(String host) {
        String text = trimmed(host);
        InetAddress address = text.contains(":") && !text.contains("%") ? addressIn(text) : null;
        return address == null ? text : address.getHostAddress();
    }

    public static Optional<AclProblem> ofAcl(AclBinding acl) {
        return ofPrincipal(acl.entry().principal())
                .or(() -> ofResource(acl.pattern()))
                .or(() -> ofHost(acl.entry().host()))
                .or(() -> ofOperation(acl.pattern().resourceType(), acl.entry()));
    }

    /** Checks an access query, which has the form of the ACL that would allow it. Host {@code *} means unknown. */
    public static Optional<AclProblem> ofQuestion(AclBinding question) {
        AccessControlEntry entry = question.entry();
        if (entry.principal().equals(PatternAcls.EVERYONE)
                || question.pattern().name().equals(WILDCARD_RESOURCE)
                || question.pattern().patternType() == PREFIXED
                || entry.operation() == AclOperation.ALL
                || AddressRange.isMeantBy(entry.host())) {
            return problem(
                    "A question cannot hold *, All, a prefix or a range.",
                    "Name one principal, one operation, one resource and at most one address.");
        }
        return ofAcl(question);
    }

    /** Checks one part of a quota entity, given its type in the protocol. The name is null for the default entity. */
    public static Optional<AclProblem> ofQuotaName(String type, @Nullable String name) {
        if (name == null) {
            return Optional.empty();
        } else if (name.equals("*") || name.equals("<default>")) {
            return problem("In a quota, " + name + " is a name like any other.", "Set the default quota instead.");
        }
        return switch (type) {
            case ClientQuotaEntity.USER -> ofUser(name);
            case ClientQuotaEntity.IP ->
                addressIn(name) == null
                        ? problem(
                                quoted(name) + " is not an IP address.",
                                "A quota takes one address, such as 192.0.2.7.")
                        : Optional.empty();
            default -> ofEmptyOrWhitespace("The client id", name).or(() -> ofStar(name, "Name each client id."));
        };
    }

    public static Optional<AclProblem> ofScramUser(String name) {
        return ofUser(name).or(() -> ofScramLogin(name));
    }

    /** Kafka's brokers refuse a SCRAM login with any other character. */
    public static Optional<AclProblem> ofScramLogin(String name) {
        return name.chars().allMatch(c -> c > 0 && c < 0x80)
                ? Optional.empty()
                : problem(quoted(name) + " could never log in: a SCRAM name is ASCII.", "Choose a name in ASCII.");
    }

    static Optional<AclProblem> ofHost(String host) {
        if (host.equals(ANY_HOST)) {
            return Optional.empty();
        } else if (AddressRange.isMeantBy(host)) {
            return AddressRange.parse(host).isPresent()
                    ? Optional.empty()
                    : problem(quoted(host) + " is not an address range.", "Write it as 10.0.0.0/8 or 2001:db8::/32.");
        }
        InetAddress address = addressIn(host);
        if (address == null) {
            return problem(
                    quoted(host) + " is not an IP address, and brokers look up no names.",
                    "Write an address, a range such as 10.0.0.0/8, or * for all.");
        } else if (address.isAnyLocalAddress() || address.isMulticastAddress()) {
            return problem("No client has the address " + host + ".", "Write * for all addresses.");
        }
        String plain = address.getHostAddress().split("%", 2)[0];
        if (address instanceof Inet6Address && address.isLinkLocalAddress()) {
            return host.matches(Pattern.quote(plain) + "%[0-9]+")
                    ? Optional.empty()
                    : problem(
                            "Brokers see a link-local address with an interface's number.", "Write " + plain + "/128.");
        }
        return host.equals(plain)
                ? Optional.empty()
                : problem(
                        "Brokers compare addresses as text, and never spell one " + host + ".", "Write " + plain + ".");
    }

    private static Optional<AclProblem> ofPrincipal(String principal) {
        if (principal.equals(PatternAcls.EVERYONE)) {
            return Optional.empty();
        } else if (principal.startsWith(USER)) {
            return ofUser(principal.substring(USER.length()));
        }
        String[] parts = principal.split(":", 2);
        return parts.length == 2 && trimmed(parts[0]).equalsIgnoreCase("User")
                ? problem(
                        "The principal " + quoted(principal) + " does not start with exactly User:.",
                        "Write " + USER + trimmed(parts[1]) + ".")
                : problem(
                        "Every client's principal starts with User:, and " + quoted(principal) + " does not.",
                        "Write User: and the user's whole name.");
    }

    private static Optional<AclProblem> ofUser(String name) {
        if (name.regionMatches(true, 0, USER, 0, USER.length())) {
            return problem("User: is not part of the name " + quoted(name) + ".", "Leave it out.");
        } else if (SECOND_PRINCIPAL.matcher(name).find()) {
            return problem(quoted(name) + " is taken as one user's name.", "Name one user at a time.");
        } else if (SPACE_AFTER_COMMA_IN_SUBJECT.matcher(name).find()) {
            return problem(
                    "Brokers spell a certificate's subject with no space after its commas.", "Remove the spaces.");
        }
        return ofEmptyOrWhitespace("The user's name", name)
                .or(() ->
                        WILDCARD_SUBJECT.matcher(name).matches() ? Optional.empty() : ofStar(name, "Name each user."));
    }

    private static Optional<AclProblem> ofResource(ResourcePattern pattern) {
        String name = pattern.name();
        ResourceType type = pattern.resourceType();
        boolean prefixed = pattern.patternType() == PREFIXED;
        if (name.equals(WILDCARD_RESOURCE)) {
            return prefixed
                    ? problem("As a prefix, * matches only names that start with a star.", "For all, use * as a name.")
                    : Optional.empty();
        } else if (type == ResourceType.CLUSTER) {
            return name.equals(AccessRights.CLUSTER_NAME) || (prefixed && AccessRights.CLUSTER_NAME.startsWith(name))
                    ? Optional.empty()
                    : problem("No cluster is named " + quoted(name) + ".", "Write " + AccessRights.CLUSTER_NAME + ".");
        } else if (type == ResourceType.USER && !name.startsWith(USER) && !(prefixed && USER.startsWith(name))) {
            return problem("A token's owner is named with its type.", "Write " + USER + name + ".");
        }
        return ofEmptyOrWhitespace("The name", name)
                .or(() -> ofStar(name, "Use a prefix with no star, or * alone for all."))
                .or(() -> type == ResourceType.TOPIC
                                && !TOPIC_NAME.matcher(name).matches()
                        ? problem(
                                "No topic's name can " + (prefixed ? "start with " : "be ") + quoted(name) + ".",
                                "Name one topic, in up to 249 ASCII letters, digits, dots, dashes and underscores.")
                        : Optional.empty());
    }

    private static Optional<AclProblem> ofOperation(ResourceType type, AccessControlEntry entry) {
        int checked = OperationBits.on(type);
        if ((checked & OperationBits.named(entry.operation())) != 0) {
            return Optional.empty();
        }
        boolean describes =
                entry.permissionType() == ALLOW && (checked & OperationBits.implied(entry.operation())) != 0;
        return problem(
                "No request needs " + AclNames.of(entry.operation()) + " on a " + AclNames.of(type)
                        + (describes ? ", so allowing it gives only Describe." : "."),
                Stream.of(AclOperation.values())
                        .filter(operation -> (checked & OperationBits.bit(operation)) != 0)
                        .map(AclNames::of)
                        .collect(Collectors.joining(", ", "Use ", " or All.")));
    }

    private static Optional<AclProblem> ofEmptyOrWhitespace(String what, String name) {
        if (name.isEmpty()) {
            return problem(what + " is empty.", "Give one.");
        } else if (name.codePoints().anyMatch(AclLint::isInvisible)) {
            return problem(what + " " + quoted(name) + " holds an invisible character.", "Type it again without that.");
        }
        return name.equals(trimmed(name))
                ? Optional.empty()
                : problem(
                        what + " " + quoted(name) + " starts or ends with a space.",
                        "Write " + quoted(trimmed(name)) + ".");
    }

    private static Optional<AclProblem> ofStar(String name, String fix) {
        return name.contains("*")
                ? problem("The star in " + quoted(name) + " is no wildcard, and matches only a star.", fix)
                : Optional.empty();
    }

    private static @Nullable InetAddress addressIn(String text) {
        return NetUtil.createInetAddressFromIpAddressString(text);
    }

    private static String trimmed(String text) {
        int start = 0;
        int end = text.length();
        while (start < end && isBlank(text.charAt(start))) {
            start++;
        }
        while (start < end && isBlank(text.charAt(end - 1))) {
            end--;
        }
        return text.substring(start, end);
    }

    private static boolean isBlank(char c) {
        return c == ' ' || isInvisible(c);
    }

    /** Whether the character is displayed as nothing or as a space, and is not the plain space. */
    private static boolean isInvisible(int c) {
        return (Character.isSpaceChar(c) && c != ' ')
                || Character.isISOControl(c)
                || Character.getType(c) == Character.FORMAT
                || BLANK_LETTERS.indexOf(c) >= 0;
    }

    private static String quoted(String text) {
        return text.codePoints()
                .mapToObj(c -> isInvisible(c) ? String.format(Locale.ROOT, "<U+%04X>", c) : Character.toString(c))
                .collect(Collectors.joining("", "\"", "\""));
    }

    private static Optional<AclProblem> problem(String cause, String fix) {
        return Optional.of(new AclProblem(cause, fix));
    }
}
