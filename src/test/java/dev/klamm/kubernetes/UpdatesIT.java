package dev.klamm.kubernetes;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.klamm.testing.ChildProcess;
import dev.klamm.testing.Clients;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Updates of k8s/base under Kubernetes' own controllers. No pod runs: the test reports their state, as a kubelet would.
 */
@Tag("external")
class UpdatesIT {
    private static final String UPDATED = "{.items[?(@.spec.containers[0].image==\"klamm:next\")].metadata.name}";

    private static KubeApiServer api;
    private static ChildProcess controllers;

    @TempDir
    Path dir;

    private String namespace;

    @BeforeAll
    static void start(@TempDir Path serverDir) throws IOException, GeneralSecurityException {
        api = new KubeApiServer(serverDir);
        api.awaitReady();
        controllers = api.launchControllers("statefulset", "disruption", "serviceaccount");
    }

    @AfterAll
    static void stop() {
        controllers.close();
        api.close();
    }

    /** Shows why the StatefulSet uses the {@code OnDelete} update strategy. */
    @Test
    void theRollingUpdateOfKubernetesTakesASecondBrokerDown() throws IOException {
        install("rolling", manifests().replace("type: OnDelete", "type: RollingUpdate"));
        report("klamm-0", false);
        awaitAvailable(2);

        changeTheImage();

        until(() -> updatedPods().equals(List.of("klamm-2")));
    }

    @Test
    void rollRestartsOneBrokerAtATimeAndFirstTheOneThatIsDown() throws IOException {
        install("one-by-one", manifests());
        report("klamm-1", false);
        awaitAvailable(2);
        changeTheImage();
        assertThat(updatedPods()).isEmpty();

        try (ChildProcess roll = roll(Map.of())) {
            roll.awaitOutput("Restarting klamm-1.");
            roll.awaitOutput("2 of 3 are");
            until(() -> updatedPods().equals(List.of("klamm-1")));
            report("klamm-1", true);
            until(() -> updatedPods().equals(List.of("klamm-0", "klamm-1")));
            report("klamm-0", true);
            until(() -> updatedPods().size() == 3);
            report("klamm-2", true);

            assertThat(roll.awaitExit()).as(roll::output).isZero();
        }
    }

    @Test
    void rollRestartsNoPodWhileTwoAreDown() throws IOException {
        install("two-down", manifests());
        report("klamm-0", false);
        report("klamm-1", false);
        until(() -> get("poddisruptionbudget/klamm", "{.status.currentHealthy}").equals("1"));
        changeTheImage();

        try (ChildProcess roll = roll(Map.of("ROLL_TIMEOUT_SECONDS", "2"))) {
            assertThat(roll.awaitExit()).isEqualTo(1);
            assertThat(roll.output()).contains("disruption budget to spare klamm-0", "Gave up");
        }
        assertThat(updatedPods()).isEmpty();
    }

    private static String manifests() {
        return api.kustomize(Path.of("k8s", "base"));
    }

    private void install(String namespace, String manifests) throws IOException {
        this.namespace = namespace;
        api.kubectl("create", "namespace", namespace);
        Path file = Files.writeString(dir.resolve("rendered.yaml"), manifests);
        api.kubectl("-n", namespace, "apply", "--filename", file.toString());
        until(() -> get("pods", "{.items[*].metadata.name}").equals("klamm-0 klamm-1 klamm-2"));
        List.of("klamm-0", "klamm-1", "klamm-2").forEach(pod -> report(pod, true));
        awaitAvailable(3);
    }

    /** Sets a pod's readiness, backdated by a minute so that no test waits for {@code minReadySeconds}. */
    private void report(String pod, boolean ready) {
        String status = """
                {"status": {"phase": "Running", "conditions": [{"type": "Ready", "status": "%s", "lastTransitionTime": "%s"}]}}
                """.formatted(
                        ready ? "True" : "False", Instant.now().minusSeconds(60).truncatedTo(ChronoUnit.SECONDS));
        api.kubectl("-n", namespace, "patch", "pod", pod, "--subresource=status", "--patch", status);
    }

    private void changeTheImage() {
        api.kubectl("-n", namespace, "set", "image", "statefulset/klamm", "klamm=klamm:next");
        until(() -> get("statefulset/klamm", "{.status.observedGeneration}").equals("2"));
    }

    private ChildProcess roll(Map<String, String> environment) {
        return api.launchScript(Path.of("k8s", "roll"), environment, "--namespace", namespace);
    }

    private List<String> updatedPods() {
        String names = get("pods", UPDATED);
        return names.isEmpty() ? List.of() : List.of(names.split(" ", -1));
    }

    private void awaitAvailable(int count) {
        until(() -> get("statefulset/klamm", "{.status.availableReplicas}").equals(Integer.toString(count)));
    }

    private String get(String what, String path) {
        return api.kubectl("-n", namespace, "get", what, "--output=jsonpath=" + path);
    }

    private static void until(Callable<Boolean> condition) {
        await().atMost(Clients.TIMEOUT).until(condition);
    }
}
