package dev.klamm.cli.tool;

import dev.klamm.protocol.Apis;
import dev.klamm.protocol.Plans;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Cordons a broker or one of its log directories, or undoes that. */
abstract class CordonCommand implements Runnable {
    /** {@code whole} if the broker takes no new replicas at all. */
    record Cordoned(int broker, boolean whole, List<String> directories) {}

    @Command(name = "cordon", description = "Keep new replicas off a broker, or off one of its log directories.")
    static final class On extends CordonCommand {
        On(CommandSession session) {
            super(session, true);
        }
    }

    @Command(name = "uncordon", description = "Let a cordoned or drained broker, or a directory, take replicas again.")
    static final class Off extends CordonCommand {
        Off(CommandSession session) {
            super(session, false);
        }
    }

    @Parameters(paramLabel = "ID")
    int broker;

    @Option(names = "--dir", paramLabel = "PATH", description = "One of the broker's log.dirs. Default: all.")
    @Nullable
    String directory;

    private final CommandSession session;
    private final boolean cordoned;

    private CordonCommand(CommandSession session, boolean cordoned) {
        this.session = session;
        this.cordoned = cordoned;
    }

    static String cordonedNote(int broker) {
        return "Broker " + broker + " is cordoned, and takes no new replicas. To undo that: klamm cluster uncordon "
                + broker;
    }

    @Override
    public void run() {
        Plans.Response response =
                new PlanClient(session).send(Apis.ALTER_CORDON, new Plans.AlterCordon(broker, directory, cordoned));
        Cordoned now = response.cordons().stream()
                .filter(cordon -> cordon.broker() == broker)
                .map(cordon -> new Cordoned(broker, cordon.whole(), cordon.directories()))
                .findAny()
                .orElse(new Cordoned(broker, cordoned && directory == null, List.of()));
        session.done(sentenceFor(now), now);
    }

    private String sentenceFor(Cordoned now) {
        if (now.whole()) {
            return cordonedNote(broker);
        }
        if (!now.directories().isEmpty()) {
            return "Broker " + broker + " takes new replicas, but not in " + String.join(", ", now.directories()) + ".";
        }
        return cordoned
                ? "The directory is cordoned."
                : "Broker " + broker + " takes new replicas again. To give it its share: klamm cluster rebalance";
    }
}
