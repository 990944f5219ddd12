package dev.klamm.cli.tool;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** Runs commands in this process against one cluster. A command line is split at single spaces. */
public record CommandRunner(String servers, String input, boolean tty) {
    public record Result(int status, String out, String err) {}

    public CommandRunner(String servers) {
        this(servers, "", false);
    }

    CommandRunner withInput(String text) {
        return new CommandRunner(servers, text, tty);
    }

    CommandRunner onTerminal() {
        return new CommandRunner(servers, input, true);
    }

    public Result run(String line) {
        List<String> words = new ArrayList<>(List.of(line.split(" ", -1)));
        words.add("--bootstrap-server=" + servers);
        var out = new ByteArrayOutputStream();
        var err = new ByteArrayOutputStream();
        int status = KlammCommand.run(
                words, new Terminal(new ByteArrayInputStream(input.getBytes(UTF_8)), out, err, tty, tty, tty));
        return new Result(status, out.toString(UTF_8), err.toString(UTF_8));
    }

    /** The output of a command that must succeed. */
    public String ok(String line) {
        Result result = run(line);
        assertThat(result.status()).as("%s%n%s", line, result.err()).isZero();
        return result.out();
    }

    /** The standard error of a command that must fail. */
    public String fails(int status, String line) {
        Result result = run(line);
        assertThat(result.status()).as("%s%n%s", line, result.err()).isEqualTo(status);
        assertThat(result.err()).doesNotContain("\tat ", "org.apache.kafka");
        return result.err();
    }

    public JsonObject object(String line) {
        return new JsonObject(ok(line + " --json"));
    }

    List<JsonObject> rows(String line) {
        return rowsOf(new JsonArray(ok(line + " --json")));
    }

    static List<JsonObject> rowsOf(JsonArray array) {
        return IntStream.range(0, array.size()).mapToObj(array::getJsonObject).toList();
    }
}
