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
    private static Stage stage;

    @BeforeAll
    static void start() {
        stage = new Stage();
    }

    @AfterAll
    static void stop() {
        if (stage != null) stage.close();
    }

    static Stage stage() {
        return stage;
    }

    @Nested
    @Order(1)
    class Data extends DataPages {}

    @Nested
    @Order(2)
    class Operating extends Operations {}

    @Nested
    @Order(3)
    class Navigating extends Navigation {}

    @Nested
    @Order(4)
    class Failing extends Failures {}
}
