package dev.klamm;

import static com.tngtech.archunit.core.domain.JavaCall.Predicates.target;
import static com.tngtech.archunit.core.domain.properties.HasName.Predicates.nameMatching;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static java.util.Map.entry;
import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.Dependency;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiPredicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.NullMarked;
import org.junit.jupiter.api.Test;

/** Keeps the tables of packages in docs/architecture.md true. */
class LayersTest {
    private static final String ROOT = "dev.klamm.";

    /** From the top down, with spaces between the packages of a row. A package may use only those in lower rows. */
    private static final List<String> ROWS = List.of(
            "cli",
            "embedded",
            "broker",
            "api dashboard",
            "doctor jmx",
            "mirroring",
            "admin migration monitor restore",
            "controller group transaction replication repair tier backup registry",
            "share telemetry",
            "coordinator",
            "partition network",
            "peer http bus",
            "security quota",
            "log zookeeper",
            "metadata capacity record kerberos schema",
            "protocol config metrics loop json ops platform");

    /** The same rule inside a package, where a dot stands for the package itself. */
    private static final Map<String, List<String>> SUBPACKAGE_ROWS = Map.ofEntries(
            entry(
                    "api",
                    List.of(
                            "share streams",
                            "acl admin cluster controller data group mirror registry sasl telemetry transaction",
                            "legacy",
                            "access")),
            entry("broker", List.of(".", "registration")),
            entry("cli", List.of(".", "tool")),
            entry("config", List.of("load", ".")),
            entry("controller", List.of(".", "operations", "channel", "term", "election", "mirror", "rules")),
            entry("dashboard", List.of(".", "resources", "plans records security", "client")),
            entry(
                    "group",
                    List.of(".", "classic offsets share streams", "common", "consumer", "assignor rebalance store")),
            entry("log", List.of("dir", ".", "cleaner repair", "files", "producer", "segment", "io")),
            entry("mirroring", List.of(".", "copy sync", "source")),
            entry("network", List.of(".", "limit")),
            entry("ops", List.of(". plan")),
            entry("partition", List.of("control internal storage", ".", "isr throttle")),
            entry("protocol", List.of(".", "codec")),
            entry("registry", List.of(".", "rest", "client state", "model")),
            entry("schema", List.of(".", "avro protobuf jsonschema", "format")),
            entry("security", List.of(". acl", "sasl", "tls token")),
            entry("share", List.of("session", ".", "delivery deadletter", "state")),
            entry("zookeeper", List.of(".", "server", "auth znode")));

    /** Subpackages whose classes are public only so that the rest of their top-level package can use them. */
    private static final Set<String> INTERNAL = Set.of(
            "controller.operations",
            "controller.channel",
            "controller.election",
            "controller.mirror",
            "controller.rules",
            "dashboard.resources",
            "dashboard.plans",
            "dashboard.records",
            "dashboard.security",
            "dashboard.client",
            "group.classic",
            "group.assignor",
            "network.limit",
            "partition.isr",
            "registry.rest",
            "registry.state");

    /** A package as its top-level package and the rest of its name. */
    private record Place(String top, String sub) {
        static Place of(JavaClass type) {
            String[] parts = type.getPackageName().substring(ROOT.length()).split("\\.", 2);
            return new Place(parts[0], parts.length == 1 ? "." : parts[1]);
        }

        int row() {
            return rowOf(top, ROWS);
        }

        int subpackageRow() {
            return rowOf(sub, SUBPACKAGE_ROWS.getOrDefault(top, List.of(".")));
        }

        private static int rowOf(String name, List<String> rows) {
            return IntStream.range(0, rows.size())
                    .filter(row -> namesIn(rows.get(row)).anyMatch(name::equals))
                    .findFirst()
                    .orElse(-1);
        }
    }

    private final JavaClasses product = ProductClasses.ALL;

    @Test
    void aPackageUsesOnlyThoseInLowerRows() {
        assertThat(dependencies((user, used) -> !user.top().equals(used.top()) && used.row() <= user.row()))
                .isEmpty();
    }

    @Test
    void aSubpackageUsesOnlyThoseInLowerRows() {
        assertThat(dependencies(
                        (user, used) -> user.top().equals(used.top()) && used.subpackageRow() <= user.subpackageRow()))
                .isEmpty();
    }

    @Test
    void anInternalSubpackageIsUsedOnlyWithinItsPackage() {
        assertThat(dependencies((user, used) ->
                        !user.top().equals(used.top()) && INTERNAL.contains(used.top() + "." + used.sub())))
                .isEmpty();
    }

    @Test
    void theRowsListExactlyThePackagesThatExist() {
        Set<Place> listed = ROWS.stream()
                .flatMap(LayersTest::namesIn)
                .flatMap(top -> SUBPACKAGE_ROWS.getOrDefault(top, List.of(".")).stream()
                        .flatMap(LayersTest::namesIn)
                        .map(sub -> new Place(top, sub)))
                .collect(toSet());

        assertThat(product.stream().map(Place::of).distinct()).containsExactlyInAnyOrderElementsOf(listed);
    }

    @Test
    void noTwoSourceFilesShareAName() throws IOException {
        assertThat(ProductClasses.namesOfAllSourceFiles()).isNotEmpty().doesNotHaveDuplicates();
    }

    @Test
    void everyPackageIsNullMarked() {
        assertThat(product.stream().map(JavaClass::getPackage).distinct())
                .allMatch(each -> each.isAnnotatedWith(NullMarked.class));
    }

    @Test
    void nothingUsesTheKafkaClassesThatLoadEveryMessage() {
        noClasses()
                .should()
                .dependOnClassesThat()
                .haveNameMatching(
                        "org.apache.kafka.common.(protocol.ApiKeys|message.ApiMessageType|requests.RequestHeader)")
                .check(product);
    }

    @Test
    void aBrokerNeverStartsTheJdksTimerThreadWhichWouldOutliveIt() {
        noClasses()
                .that()
                .resideOutsideOfPackage(ROOT + "cli..")
                .should()
                .callMethodWhere(target(nameMatching("orTimeout|completeOnTimeout|delayedExecutor")))
                .because("an embedded broker leaves no thread; Vert.x has Future.timeout")
                .check(product);
    }

    /** The dependencies between two different packages of ours that meet the condition. */
    private List<String> dependencies(BiPredicate<Place, Place> condition) {
        return product.stream()
                .flatMap(type -> type.getDirectDependenciesFromSelf().stream())
                .filter(dependency ->
                        dependency.getTargetClass().getPackageName().startsWith(ROOT))
                .filter(dependency -> {
                    Place user = Place.of(dependency.getOriginClass());
                    Place used = Place.of(dependency.getTargetClass());
                    return !user.equals(used) && condition.test(user, used);
                })
                .map(Dependency::getDescription)
                .toList();
    }

    private static Stream<String> namesIn(String row) {
        return Stream.of(row.split(" "));
    }
}
