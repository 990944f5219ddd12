package dev.klamm.cli.tool;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.klamm.cli.tool.CommandFailure.Kind;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.List;
import org.apache.kafka.clients.admin.Admin;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.ScopeType;

/** Gives each command the admin client, the common options and the terminal. Only results go to standard output. */
final class CommandSession implements AutoCloseable {
    /** The pipe that we write to was closed, as {@code head} does once it has enough. */
    static final class OutputClosed extends RuntimeException {
        private static final long serialVersionUID = 1;
    }

    final Terminal terminal;

    @Mixin
    ConnectionOptions connection = new ConnectionOptions();

    @Option(names = "--json", scope = ScopeType.INHERIT, description = "Print JSON instead of text.")
    boolean json;

    private @Nullable Admin admin;

    CommandSession(Terminal terminal) {
        this.terminal = terminal;
    }

    Admin admin() {
        if (admin == null) {
            admin = Admin.create(connection.clientSettings());
        }
        return admin;
    }

    CommandFailure explain(Throwable thrown) {
        return admin == null ? CommandFailure.of(thrown) : CommandFailure.of(thrown, admin.metrics());
    }

    void print(List<? extends Record> rows, String ifEmpty) {
        if (json) {
            write(OutputFormat.json(rows));
        } else if (rows.isEmpty()) {
            note(ifEmpty);
        } else {
            write(OutputFormat.table(rows));
        }
    }

    void print(Record details) {
        write(json ? OutputFormat.json(details) : OutputFormat.details(details));
    }

    /** Prints what a command has done: a sentence, or with {@code --json} the facts. */
    void done(String sentence, Object facts) {
        write(json ? OutputFormat.json(facts) : Terminal.escape(sentence) + "\n");
    }

    /** Prints a line for the user on standard error. */
    void note(String line) {
        writeError(Terminal.escape(line) + "\n");
    }

    /** Throws unless the user agrees, at the prompt or with {@code --yes}. */
    void confirm(boolean agreed, String question) {
        if (agreed) {
            return;
        }
        if (!terminal.inIsTty()) {
            throw new CommandFailure(Kind.USAGE, question + " Nothing has changed.", "Add --yes to go ahead.");
        }
        writeError(Terminal.escape(question) + " [y/N] ");
        try {
            String answer = new BufferedReader(new InputStreamReader(terminal.in(), UTF_8)).readLine();
            if (answer == null || !answer.strip().matches("(?i)y(es)?")) {
                throw new CommandFailure(Kind.FAILED, "Nothing has changed.", "");
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    void write(String text) {
        write(text.getBytes(UTF_8));
    }

    void write(byte[] bytes) {
        try {
            send(terminal.out(), bytes);
        } catch (IOException e) {
            if ("Broken pipe".equals(e.getMessage())) {
                throw new OutputClosed();
            }
            throw new CommandFailure(Kind.FAILED, "Cannot write the output: " + e.getMessage() + ".", "");
        }
    }

    void writeError(String text) {
        try {
            send(terminal.err(), text.getBytes(UTF_8));
        } catch (IOException nobodyToTell) {
            // The exit code still says how the command went.
        }
    }

    @Override
    public void close() {
        if (admin != null) {
            admin.close(Duration.ZERO);
        }
    }

    private static void send(OutputStream stream, byte[] bytes) throws IOException {
        stream.write(bytes);
        stream.flush();
    }
}
