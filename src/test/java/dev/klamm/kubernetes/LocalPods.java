package dev.klamm.kubernetes;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.klamm.testing.ChildProcess;
import dev.klamm.testing.ClassArchive;
import dev.klamm.testing.Clients;
import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import java.io.IOException;
import java.net.HttpURLConnection;
import java.net.Proxy;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Stands in for a kubelet: runs a StatefulSet's pods as local processes, with the environment and the arguments that
 * the API server holds. A directory stands in for a pod's volume, an address in 127/8 for its interfaces, and a hosts
 * file for DNS.
 */
final class LocalPods implements AutoCloseable {
    private static final String LAUNCHER =
            Path.of("bin", "klamm").toAbsolutePath().toString();
    private static final Pattern REFERENCE = Pattern.compile("\\$\\((\\w+)\\)");

    private final KubeApiServer api;
    private final Path dir;
    private final String namespace;
    private final JsonObject spec;
    private final JsonObject container;
    private final String subnet = "127." + (1 + new Random().nextInt(250)) + "." + new Random().nextInt(250) + ".";
    private final Map<String, String> dns = new TreeMap<>(Map.of("localhost", "127.0.0.1"));
    private final Map<Integer, ChildProcess> running = new TreeMap<>();
    private int addresses;

    LocalPods(KubeApiServer api, Path dir, String namespace) {
        this.api = api;
        this.dir = dir;
        this.namespace = namespace;
        this.spec = get("statefulset", "klamm").getJsonObject("spec");
        this.container = spec.getJsonObject("template")
                .getJsonObject("spec")
                .getJsonArray("containers")
                .getJsonObject(0);
    }

    int replicas() {
        return spec.getInteger("replicas");
    }

    String hostName(int index) {
        return "klamm-" + index + "." + spec.getString("serviceName") + "." + namespace + ".svc.cluster.local";
    }

    /** Maps a host name to a new address in the hosts file, and returns the address. */
    String publish(String name) throws IOException {
        dns.put(name, subnet + ++addresses);
        String lines = dns.entrySet().stream()
                .map(entry -> entry.getValue() + " " + entry.getKey() + "\n")
                .collect(joining());
        Files.move(
                Files.writeString(dir.resolve("hosts.new"), lines),
                dir.resolve("hosts"),
                StandardCopyOption.ATOMIC_MOVE);
        return dns.get(name);
    }

    /** As in Kubernetes, a pod gets a new address at each start, and its name does not resolve before the first. */
    void start(int index) throws IOException {
        publish(hostName(index));
        Map<String, String> environment = environment(index);
        List<String> command = new ArrayList<>(List.of(LAUNCHER));
        container
                .getJsonArray("args", new JsonArray())
                .forEach(word -> command.add(expand((String) word, environment)));
        running.put(index, ChildProcess.launch(Files.createDirectories(volume(index)), environment, command));
    }

    /** Runs shell commands, in which {@code kubectl exec -i POD -- klamm} runs with the first pod's environment. */
    String shell(String commands) {
        String kubectl = "kubectl() { cat | (cd '%s' && '%s' \"${@:6}\"); }\n".formatted(volume(0), LAUNCHER);
        return ChildProcess.run(dir, environment(0), List.of("bash", "-eo", "pipefail", "-c", kubectl + commands));
    }

    String variable(int index, String name) {
        return environment(index).get(name);
    }

    private Map<String, String> environment(int index) {
        String address = dns.get(hostName(index));
        Map<String, String> environment = new HashMap<>();
        for (JsonObject variable : objects(container.getJsonArray("env"))) {
            String value = variable.containsKey("value")
                    ? expand(variable.getString("value"), environment)
                    : lookUp(variable.getJsonObject("valueFrom"), index);
            environment.put(variable.getString("name"), value.replace("0.0.0.0", address));
        }
        environment.putAll(localJava());
        return environment;
    }

    Path volume(int index) {
        return dir.resolve("klamm-" + index);
    }

    /** Stops the broker with SIGTERM, as when a pod is deleted, and returns its output. */
    String stop(int index) {
        ChildProcess pod = running.remove(index);
        pod.terminate();
        return pod.output();
    }

    boolean passes(int index, String probe) {
        JsonObject request = container.getJsonObject(probe).getJsonObject("httpGet");
        return status(index, request.getString("port"), request.getString("path")) == 200;
    }

    /** The HTTP status, or 0 if there is no response. */
    int status(int index, String portName, String path) {
        try {
            var connection =
                    (HttpURLConnection) URI.create("http://" + dns.get(hostName(index)) + ":" + port(portName) + path)
                            .toURL()
                            .openConnection(Proxy.NO_PROXY);
            connection.setReadTimeout((int) Clients.TIMEOUT.toMillis());
            try {
                return connection.getResponseCode();
            } finally {
                connection.disconnect();
            }
        } catch (IOException e) {
            return 0;
        }
    }

    /** Runs a command of the image, as {@code kubectl exec} would. */
    String klamm(int index, String line) {
        List<String> command = new ArrayList<>(List.of(LAUNCHER, "-b", hostName(index) + ":" + port("clients")));
        command.addAll(List.of(line.split(" ", -1)));
        return ChildProcess.run(dir, localJava(), command);
    }

    String outputs() {
        return running.values().stream().map(ChildProcess::output).collect(joining("\n"));
    }

    @Override
    public void close() {
        running.values().forEach(ChildProcess::close);
    }

    /**
     * The environment that is specific to this machine: its JDK, the hosts file, the memory limit and the class
     * archive.
     */
    private Map<String, String> localJava() {
        String memory =
                container.getJsonObject("resources").getJsonObject("limits").getString("memory");
        String archive = ClassArchive.jvmFlags().stream()
                .map(flag -> " \"" + flag + "\"")
                .collect(joining());
        return Map.of(
                "JAVA_HOME", System.getProperty("java.home"),
                "XDG_CACHE_HOME", dir.resolve("hosts").toString(),
                "JAVA_TOOL_OPTIONS",
                        "-Djdk.net.hosts.file=" + dir.resolve("hosts") + " -Dvertx.disableDnsResolver=true"
                                + " -XX:TieredStopAtLevel=1 -XX:MaxRAM=" + memory.replace("i", "")
                                + archive);
    }

    private int port(String name) {
        return objects(container.getJsonArray("ports")).stream()
                .filter(port -> port.getString("name").equals(name))
                .findAny()
                .orElseThrow()
                .getInteger("containerPort");
    }

    private String lookUp(JsonObject source, int index) {
        if (source.containsKey("secretKeyRef")) {
            return new String(Base64.getDecoder().decode(data("secret", source.getJsonObject("secretKeyRef"))), UTF_8);
        }
        if (source.containsKey("configMapKeyRef")) {
            return data("configmap", source.getJsonObject("configMapKeyRef"));
        }
        return Objects.requireNonNull(Map.of(
                        "metadata.name",
                        "klamm-" + index,
                        "metadata.namespace",
                        namespace,
                        "metadata.labels['apps.kubernetes.io/pod-index']",
                        Integer.toString(index))
                .get(source.getJsonObject("fieldRef").getString("fieldPath")));
    }

    private String data(String kind, JsonObject reference) {
        return get(kind, reference.getString("name")).getJsonObject("data").getString(reference.getString("key"));
    }

    private JsonObject get(String kind, String name) {
        return new JsonObject(api.kubectl("get", kind, name, "--namespace", namespace, "--output=json"));
    }

    /** Only the variables that come earlier in the list can be referred to. */
    private static String expand(String text, Map<String, String> earlier) {
        return REFERENCE
                .matcher(text)
                .replaceAll(name -> Matcher.quoteReplacement(Objects.requireNonNull(earlier.get(name.group(1)), text)));
    }

    private static List<JsonObject> objects(JsonArray array) {
        return array.stream().map(JsonObject.class::cast).toList();
    }
}
