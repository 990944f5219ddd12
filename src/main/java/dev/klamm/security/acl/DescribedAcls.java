package dev.klamm.security.acl;

import static dev.klamm.protocol.AclTag.FLAW;
import static dev.klamm.protocol.AclTag.OPEN_WITHOUT_ACLS;
import static dev.klamm.protocol.AclTag.REASON;
import static dev.klamm.protocol.AclTag.REVIEW;
import static dev.klamm.protocol.AclTag.SUPER_USER;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.kafka.common.acl.AccessControlEntry;
import org.apache.kafka.common.acl.AclBinding;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.acl.AclPermissionType;
import org.apache.kafka.common.message.DescribeAclsResponseData;
import org.apache.kafka.common.message.DescribeAclsResponseData.AclDescription;
import org.apache.kafka.common.message.DescribeAclsResponseData.DescribeAclsResource;
import org.apache.kafka.common.resource.PatternType;
import org.apache.kafka.common.resource.ResourcePattern;
import org.apache.kafka.common.resource.ResourceType;
import org.jspecify.annotations.Nullable;

/**
 * A DescribeAcls response, including its {@link dev.klamm.protocol.AclTag tagged fields}.
 *
 * @param knowsRanges whether the broker is known to match address ranges: false for Kafka and for an older Klamm
 * @param superUser whether the principal in the request is a super user
 * @param reason present if a decision was requested, and the broker supports that
 */
public record DescribedAcls(
        List<Item> items,
        boolean knowsRanges,
        boolean superUser,
        boolean openWithoutAcls,
        Optional<AclDecision.Reason> reason) {
    public static final AclProblem RANGE_UNKNOWN = new AclProblem(
            "A broker runs Kafka or an older Klamm, and ignores address ranges unless it is Kafka 4.4 or later.",
            "Name single addresses.");

    /** An ACL, and why it does not do what it seems to. */
    public record Item(AclBinding acl, @Nullable String flaw) {}

    /** Kafka sends no tagged fields, so for its ACLs only the problems that {@link AclLint} finds are reported. */
    public static DescribedAcls of(DescribeAclsResponseData response) {
        boolean knowsRanges = REVIEW.in(response).isPresent();
        List<Item> items = new ArrayList<>();
        for (DescribeAclsResource resource : response.resources()) {
            var pattern = new ResourcePattern(
                    ResourceType.fromCode(resource.resourceType()),
                    resource.resourceName(),
                    PatternType.fromCode(resource.patternType()));
            for (AclDescription entry : resource.acls()) {
                var acl = new AclBinding(
                        pattern,
                        new AccessControlEntry(
                                entry.principal(),
                                entry.host(),
                                AclOperation.fromCode(entry.operation()),
                                AclPermissionType.fromCode(entry.permissionType())));
                Optional<AclProblem> flaw = AclLint.ofAcl(acl)
                        .or(() ->
                                !knowsRanges && AclStore.hasRange(acl) ? Optional.of(RANGE_UNKNOWN) : Optional.empty());
                items.add(new Item(
                        acl, flaw.map(AclProblem::text).or(() -> FLAW.in(entry)).orElse(null)));
            }
        }
        return new DescribedAcls(
                items,
                knowsRanges,
                SUPER_USER.in(response).isPresent(),
                OPEN_WITHOUT_ACLS.in(response).isPresent(),
                REASON.in(response).map(AclDecision.Reason::valueOf));
    }

    /** The ACLs for exactly this principal or for {@code User:*}. All ACLs if the principal is null. */
    public List<Item> itemsFor(@Nullable String principal) {
        return items.stream()
                .filter(item -> principal == null
                        || item.acl.entry().principal().equals(principal)
                        || item.acl.entry().principal().equals(PatternAcls.EVERYONE))
                .toList();
    }
}
