package dev.klamm.kubernetes;

import static org.awaitility.Awaitility.await;

import dev.klamm.testing.ChildProcess;
import dev.klamm.testing.Clients;
import dev.klamm.testing.Ports;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyPairGenerator;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/** A real kube-apiserver with its etcd, on loopback. It has no nodes, and controllers only on request. */
final class KubeApiServer implements AutoCloseable {
    private static final Path PROGRAMS = Path.of("target", "kubernetes", "bin").toAbsolutePath();
    private static final String KUBECONFIG = """
            apiVersion: v1
            kind: Config
            clusters: [{name: test, cluster: {server: "https://127.0.0.1:%d", certificate-authority: certs/apiserver.crt}}]
            users: [{name: test, user: {token: "%s"}}]
            contexts: [{name: test, context: {cluster: test, user: test}}]
            current-context: test
            """;

    private final Path dir;
    private final ChildProcess etcd;
    private final ChildProcess server;

    KubeApiServer(Path dir) throws IOException, GeneralSecurityException {
        this.dir = dir;
        int port = Ports.free();
        String store = "http://127.0.0.1:" + Ports.free();
        String peer = "http://127.0.0.1:" + Ports.free();
        String token = UUID.randomUUID().toString();
        Files.writeString(dir.resolve("tokens.csv"), token + ",test,test,system:masters\n");
        Files.writeString(dir.resolve("kubeconfig"), KUBECONFIG.formatted(port, token));
        Files.writeString(dir.resolve("accounts.key"), privateKey());
        etcd = launch(
                "etcd",
                "--data-dir=etcd",
                "--listen-client-urls=" + store,
                "--advertise-client-urls=" + store,
                "--listen-peer-urls=" + peer,
                "--initial-advertise-peer-urls=" + peer,
                "--initial-cluster=default=" + peer);
        server = launch(
                "kube-apiserver",
                "--etcd-servers=" + store,
                "--bind-address=127.0.0.1",
                "--advertise-address=127.0.0.1",
                "--endpoint-reconciler-type=none",
                "--secure-port=" + port,
                "--cert-dir=certs",
                "--token-auth-file=tokens.csv",
                "--authorization-mode=RBAC",
                "--service-cluster-ip-range=10.0.0.0/24",
                "--service-account-issuer=test",
                "--service-account-key-file=accounts.key",
                "--service-account-signing-key-file=accounts.key");
    }

    void awaitReady() {
        try {
            await().atMost(Clients.TIMEOUT.multipliedBy(2))
                    .pollInterval(Duration.ofMillis(500))
                    .untilAsserted(() -> kubectl("get", "--raw=/readyz"));
        } catch (RuntimeException e) {
            throw new AssertionError("The API server did not start:\n" + server.output(), e);
        }
    }

    /** Runs kubectl. Warnings count as errors, since the server reports a pod security violation as a warning. */
    String kubectl(String... arguments) {
        List<String> words =
                new ArrayList<>(List.of("--kubeconfig=kubeconfig", "--cache-dir=cache", "--warnings-as-errors"));
        words.addAll(List.of(arguments));
        return ChildProcess.run(dir, Map.of(), command("kubectl", words));
    }

    /** The start of a shell command that calls kubectl from any directory. */
    String kubectlLine() {
        return "'%s' --kubeconfig='%s' --cache-dir='%s'"
                .formatted(PROGRAMS.resolve("kubectl"), dir.resolve("kubeconfig"), dir.resolve("cache"));
    }

    ChildProcess launchControllers(String... names) {
        return launch(
                "kube-controller-manager",
                "--kubeconfig=kubeconfig",
                "--leader-elect=false",
                "--secure-port=0",
                "--controllers=" + String.join(",", names));
    }

    /** For a script that passes its arguments on to kubectl. */
    ChildProcess launchScript(Path script, Map<String, String> environment, String... arguments) {
        List<String> command = new ArrayList<>(
                List.of(script.toAbsolutePath().toString(), "--kubeconfig=kubeconfig", "--cache-dir=cache"));
        command.addAll(List.of(arguments));
        Map<String, String> variables = new HashMap<>(environment);
        variables.put("PATH", PROGRAMS + ":" + System.getenv("PATH"));
        return ChildProcess.launch(dir, variables, command);
    }

    String kustomize(Path directory) {
        return ChildProcess.run(
                dir,
                Map.of(),
                command("kustomize", List.of("build", directory.toAbsolutePath().toString())));
    }

    @Override
    public void close() {
        server.close();
        etcd.close();
    }

    private ChildProcess launch(String program, String... arguments) {
        return ChildProcess.launch(dir, Map.of(), command(program, List.of(arguments)));
    }

    private static List<String> command(String program, List<String> arguments) {
        List<String> command = new ArrayList<>(List.of(PROGRAMS.resolve(program).toString()));
        command.addAll(arguments);
        return command;
    }

    private static String privateKey() throws GeneralSecurityException {
        var generator = KeyPairGenerator.getInstance("RSA");
        generator.initialize(2048);
        String body = Base64.getMimeEncoder()
                .encodeToString(generator.generateKeyPair().getPrivate().getEncoded());
        return "-----BEGIN PRIVATE KEY-----\n" + body + "\n-----END PRIVATE KEY-----\n";
    }
}
