package dev.klamm.browser;

import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.ClassOrderer;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.TestClassOrder;

/** The pages in Chromium, against three brokers under load. */
@Tag("external")
@TestClassOrder(ClassOrderer.OrderAnnotation.class)
@SuppressWarnings("ClassCanBeStatic") // JUnit nests inner classes only.
class DashboardIT {
    private static DashboardFixture fixture;

    @BeforeAll
    static void start() {
        fixture = new DashboardFixture();
    }

    @AfterAll
    static void stop() {
        if (fixture != null) fixture.close();
    }

    static DashboardFixture fixture() {
        return fixture;
    }

    @Nested
    @Order(1)
    class Data extends DataPageTests {}

    @Nested
    @Order(1)
    class Groups extends GroupPageTests {}

    @Nested
    @Order(3)
    class Schemas extends SchemaPageTests {}

    @Nested
    @Order(3)
    class Telemetry extends ClientPageTests {}

    @Nested
    @Order(2)
    class Operating extends OperationTests {}

    @Nested
    @Order(3)
    class Navigating extends NavigationTests {}

    @Nested
    @Order(4)
    class Failing extends BrokerFailureTests {}
}
