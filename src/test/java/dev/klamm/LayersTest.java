package dev.klamm;

import static com.tngtech.archunit.core.domain.JavaCall.Predicates.target;
import static com.tngtech.archunit.core.domain.properties.HasName.Predicates.nameMatching;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.NullMarked;
import org.junit.jupiter.api.Test;

/** Keeps the table of packages in docs/architecture.md true. */
class LayersTest {
    /** From the top down. A package may use only those in lower rows. */
    private static final List<List<String>> ROWS = List.of(
            List.of("cli"),
            List.of("embedded"),
            List.of("broker"),
            List.of("api", "dashboard"),
            List.of("admin", "migration"),
            List.of("controller", "group", "transaction", "replication", "tier"),
            List.of("coordinator"),
            List.of("partition", "network"),
            List.of("peer"),
            List.of("security", "quota"),
            List.of("log", "zookeeper"),
            List.of("metadata", "capacity"),
            List.of("protocol", "config", "metrics", "loop"));

    private final JavaClasses product = ProductClasses.ALL;

    @Test
    void aPackageUsesOnlyThoseInLowerRows() {
        var notBelow = new ArrayList<String>();
        for (List<String> row : ROWS) {
            notBelow.addAll(row);
            for (String user : row) {
                String[] forbidden = notBelow.stream()
                        .filter(name -> !name.equals(user))
                        .map(LayersTest::tree)
                        .toArray(String[]::new);
                noClasses()
                        .that()
                        .resideInAPackage(tree(user))
                        .should()
                        .dependOnClassesThat()
                        .resideInAnyPackage(forbidden)
                        .check(product);
            }
        }
    }

    @Test
    void everyPackageHasARow() {
        assertThat(product.getPackage("dev.klamm").getSubpackages())
                .map(each -> each.getRelativeName())
                .containsExactlyInAnyOrderElementsOf(
                        ROWS.stream().flatMap(List::stream).toList());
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
                .resideOutsideOfPackage(tree("cli"))
                .should()
                .callMethodWhere(target(nameMatching("orTimeout|completeOnTimeout|delayedExecutor")))
                .because("an embedded broker leaves no thread; Vert.x has Future.timeout")
                .check(product);
    }

    private static String tree(String name) {
        return "dev.klamm." + name + "..";
    }
}
